"""Grading outputs. Every count here is read from a Great Expectations validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import Shard, checksum
from scrubgym.corpus.outputs import Outputs, output_name
from scrubgym.errors import UnreadableError
from scrubgym.expectations.lineup import Lineup
from scrubgym.expectations.score import tally
from scrubgym.factory.family import family_of
from scrubgym.model.bundle import Bundle, Private, Task
from scrubgym.model.results import Evaluation, Result, Status
from scrubgym.pipeline.workers import Workers

if TYPE_CHECKING:
    from scrubgym.expectations.stacks import Validation

_SHARDS_IN_A_STACK = 5


@dataclass(frozen=True)
class _Stack:
    shards: Sequence[Shard]

    @property
    def tasks(self) -> int:
        return sum(shard.tasks for shard in self.shards)


def evaluate(corpus: Corpus, outputs: Outputs, workers: Workers) -> Evaluation:
    corpus.require_private("grading")
    shards = corpus.manifest.shards
    starts = range(0, len(shards), _SHARDS_IN_A_STACK)
    stacks = [_Stack(shards[start : start + _SHARDS_IN_A_STACK]) for start in starts]
    work, label = partial(_grade_stack, corpus, outputs), f"Grading {outputs.agent}"
    graded = workers.map(work, stacks, label, folders=[corpus.path, outputs.path])
    return Evaluation(
        agent=outputs.agent,
        corpus=corpus.manifest.fingerprint,
        self_reported=outputs.submitted,
        tasks=tuple(result for stack in graded for result in stack),
    )


def _grade_stack(corpus: Corpus, outputs: Outputs, stack: _Stack) -> list[Result]:
    members = [(bundle, shard.anchor) for shard in stack.shards for bundle in corpus.bundles(shard)]
    graded = grade_outputs([bundle for bundle, _ in members], lambda b: outputs.read(b.task))
    errored, results = outputs.run.errored if outputs.run else {}, []
    for (bundle, anchor), result in zip(members, graded, strict=True):
        if result.id in errored:
            result = _result(bundle.task, "errored", None, reason=errored[result.id])
        results.append(result.model_copy(update={"anchor": anchor}))
    return results


def grade_outputs(
    bundles: Sequence[Bundle], output_of: Callable[[Bundle], bytes | None]
) -> list[Result]:
    """An output that is missing or unreadable scores 0, and never stops the others."""
    results: dict[str, Result] = {}
    checksums: dict[str, str] = {}
    readable: list[tuple[Task, Private, Lineup]] = []
    for bundle in bundles:
        task, private = bundle.task, bundle.private
        assert private is not None
        try:
            if (output := output_of(bundle)) is None:
                results[task.id] = _result(task, "missing", 0, reason=f"no {output_name(task)}")
            else:
                checksums[task.id] = checksum(output)
                readable.append((task, private, family_of(task.env).line_up(task, private, output)))
        except UnreadableError as error:
            results[task.id] = _result(
                task, "unreadable", 0, reason=f"{output_name(task)}: {error}"
            )

    if readable:
        from scrubgym.expectations.stacks import validate_all  # Great Expectations loads here.

        validations = validate_all([(private.suite, lineup) for _, private, lineup in readable])
        for (task, private, lineup), validation in zip(readable, validations, strict=True):
            results[task.id] = _graded(task, private, lineup, validation)
    ids = [bundle.task.id for bundle in bundles]
    return [results[id_].model_copy(update={"checksum": checksums.get(id_)}) for id_ in ids]


def _graded(task: Task, private: Private, lineup: Lineup, validation: "Validation") -> Result:
    counted = tally(lineup, validation.verdicts)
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
        rows_lost=lineup.rows_lost,
        precision=counted.precision,
        recall=counted.recall,
        f1=counted.f1,
        lineup=lineup,
    )


def _result(
    task: Task, status: Status, score: float | None, lineup: Lineup | None = None, **details: Any
) -> Result:
    return Result(
        id=task.id,
        env=task.env,
        task=task.name,
        difficulty=task.difficulty,
        split=task.split,
        certified=task.certified,
        status=status,
        score=score,
        rubric=None if score is None else family_of(task.env).rubric(lineup),
        **details,
    )
