"""Grading outputs. Every count here is read from a Great Expectations validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from scrubgym.core.bundle import Bundle, Expectation, Private, Task
from scrubgym.core.results import Evaluation, Result, Status
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import Shard, checksum
from scrubgym.corpus.outputs import Outputs, Run, episode_name, output_name
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.expectations.alignment import Alignment
from scrubgym.generation.family import family_of
from scrubgym.pipeline.workers import Workers

if TYPE_CHECKING:
    from scrubgym.expectations.direct import Validation

Suites = Sequence[tuple[Sequence[Expectation], Alignment]]

_SHARDS_IN_A_STACK = 10


@dataclass(frozen=True)
class _Stack:
    shards: Sequence[Shard]

    @property
    def tasks(self) -> int:
        return sum(shard.tasks for shard in self.shards)


def evaluate(corpus: Corpus, outputs: Outputs, workers: Workers) -> Evaluation:
    """Grade each episode that the run was asked to play, or each task if there is no run record."""
    corpus.require_private("grading")
    run, shards = outputs.run, corpus.manifest.shards
    if run and run.tasks is not None:
        shards = _shards_with(set(run.tasks), corpus, outputs)
    starts = range(0, len(shards), _SHARDS_IN_A_STACK)
    stacks = [_Stack(shards[start : start + _SHARDS_IN_A_STACK]) for start in starts]
    work, label = partial(_grade_stack, corpus, outputs), f"Grading {outputs.agent}"
    graded = workers.map(work, stacks, label, folders=[corpus.path, outputs.path])
    return Evaluation(
        agent=outputs.agent,
        corpus=corpus.manifest.fingerprint,
        self_reported=outputs.submitted,
        selection=run.selection if run else None,
        tasks=tuple(result for stack in graded for result in stack),
    )


def _shards_with(ids: set[str], corpus: Corpus, outputs: Outputs) -> tuple[Shard, ...]:
    """Return the shards that hold these tasks, each counting only those tasks for the
    progress bar.
    """
    counted = [
        shard.model_copy(update={"tasks": sum(h.id in ids for h in corpus.task_headers(shard))})
        for shard in corpus.manifest.shards
    ]
    if sum(shard.tasks for shard in counted) < len(ids):
        raise ScrubgymError(f"{outputs.path} is a run on tasks that {corpus.path} does not have.")
    return tuple(shard for shard in counted if shard.tasks)


def _grade_stack(corpus: Corpus, outputs: Outputs, stack: _Stack) -> list[Result]:
    run = outputs.run
    members = [(bundle, shard.anchor) for shard in stack.shards for bundle in corpus.bundles(shard)]
    if run and run.tasks is not None:
        asked = set(run.tasks)
        members = [(bundle, anchor) for bundle, anchor in members if bundle.task.id in asked]
    bundles = [bundle for bundle, _ in members]

    def graded(repeat: int) -> list[Result]:
        return grade_outputs(bundles, lambda bundle: outputs.read(bundle.task, repeat), repeat)

    by_repeat = map(graded, range(run.repeats if run else 1))
    return [
        _as_run(result, bundle.task, run).model_copy(update={"anchor": anchor})
        for (bundle, anchor), *tries in zip(members, *by_repeat, strict=True)
        for result in tries
    ]


def _as_run(result: Result, task: Task, run: Run | None) -> Result:
    """Add what the run recorded about the episode: its error, its failure, tokens and steps."""
    if run is None:
        return result
    episode = episode_name(task.id, result.repeat)
    if episode in run.errored:
        result = _result(task, "errored", None, repeat=result.repeat, reason=run.errored[episode])
    elif episode in run.failed:
        reason = ". ".join(filter(None, [result.reason, run.failed[episode]]))
        result = result.model_copy(update={"reason": reason})
    usage = {"tokens": run.tokens.get(episode), "steps": run.steps.get(episode)}
    return result.model_copy(update=usage)


def validate_in_batches(tasks: Suites) -> "list[Validation]":
    from scrubgym.expectations.batching import validate_all  # Great Expectations loads here.

    return validate_all(tasks)


def grade_outputs(
    bundles: Sequence[Bundle],
    output_of: Callable[[Bundle], bytes | None],
    repeat: int = 0,
    validate: "Callable[[Suites], list[Validation]]" = validate_in_batches,
) -> list[Result]:
    """Grade each bundle's output. A missing or unreadable one scores 0, and the others go on."""
    results: dict[str, Result] = {}
    checksums: dict[str, str] = {}
    readable: list[tuple[Task, Private, Alignment]] = []
    for bundle in bundles:
        task, private = bundle.task, bundle.private
        assert private is not None
        name = output_name(task, repeat)
        try:
            if (output := output_of(bundle)) is None:
                results[task.id] = _ungraded(task, private, "missing", f"no {name}")
            else:
                checksums[task.id] = checksum(output)
                readable.append((task, private, family_of(task.env).align(task, private, output)))
        except UnreadableError as error:
            results[task.id] = _ungraded(task, private, "unreadable", f"{name}: {error}")

    if readable:
        validations = validate([(private.suite, alignment) for _, private, alignment in readable])
        for (task, private, alignment), validation in zip(readable, validations, strict=True):
            results[task.id] = _graded(task, private, alignment, validation)
    return [
        results[id_].model_copy(update={"repeat": repeat, "checksum": checksums.get(id_)})
        for id_ in (bundle.task.id for bundle in bundles)
    ]


def _ungraded(task: Task, private: Private, status: Status, reason: str) -> Result:
    by_kind = family_of(task.env).none_fixed(task, private)
    return _result(task, status, 0, reason=reason, by_kind=by_kind)


def _graded(task: Task, private: Private, alignment: Alignment, validation: "Validation") -> Result:
    counted = family_of(task.env).tally(private, alignment, validation.verdicts)
    return _result(
        task,
        "graded",
        counted.score,
        passed=not validation.failed,
        failed=validation.failed,
        wrong_before=counted.wrong_before,
        wrong_after=counted.wrong_after,
        by_kind=counted.by_kind(private.ledger),
        spoilt=counted.spoilt,
        rows_lost=alignment.rows_lost,
        precision=counted.precision,
        recall=counted.recall,
        f1=counted.f1,
        alignment=alignment,
    )


def _result(
    task: Task,
    status: Status,
    score: float | None,
    alignment: Alignment | None = None,
    **details: Any,
) -> Result:
    return Result(
        id=task.id,
        env=task.env,
        task=task.name,
        difficulty=task.difficulty,
        level=task.level,
        split=task.split,
        certified=task.certified,
        status=status,
        score=score,
        rubric=None if score is None else family_of(task.env).rubric(alignment),
        **details,
    )
