"""Running an agent over a corpus. The agent is given the public half alone."""

import logging
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from scrubgym.core.agent import Refused, Unreachable
from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.transcripts import Transcript
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import check_replaceable, claimed, clear_staging, publish, staged
from scrubgym.corpus.manifest import checksum
from scrubgym.corpus.outputs import RUN, Run, episode_name, output_name, run_contents
from scrubgym.generation.family import family_of
from scrubgym.pipeline.assignments import Assignment, ShardSlice
from scrubgym.pipeline.episodes import play_all
from scrubgym.pipeline.external_agents import ExternalAgent
from scrubgym.pipeline.journal import Journal, check_nothing_is_lost
from scrubgym.pipeline.workers import Workers

MAX_ERRORED_IN_A_ROW = 10

_log = logging.getLogger(__name__)


def run_agent(corpus: Corpus, assignment: Assignment, out: Path, workers: Workers) -> Run:
    if isinstance(external := assignment.agent, ExternalAgent):
        return _run_external(corpus, assignment, external, out, workers.count or external.at_once)
    check_nothing_is_lost(out, corpus.manifest.fingerprint, assignment)
    with staged(out, run_contents) as folder:
        work = partial(_run_slice, corpus, external, assignment.repeats, folder)
        label = f"Running {assignment.name}"
        written = workers.map(work, assignment.slices, label, folders=[corpus.path, folder])
        return _write_run(folder, corpus, assignment, checksums=_merged(written), errored={})


def _run_slice(
    corpus: Corpus, name: str, repeats: int, folder: Path, shard_slice: ShardSlice
) -> dict[str, str]:
    """Run a built-in agent on part of a shard. It writes no output for a family that lacks it."""
    checksums = {}
    for task in corpus.tasks(shard_slice.shard)[: shard_slice.tasks]:
        agent = family_of(task.env).agent(name)
        for repeat in range(repeats):
            if agent and (output := agent.solve(task)) is not None:
                (folder / (file := output_name(task, repeat))).parent.mkdir(exist_ok=True)
                (folder / file).write_bytes(output)
                checksums[file] = checksum(output)
    return checksums


def _run_external(
    corpus: Corpus, assignment: Assignment, external: ExternalAgent, out: Path, at_once: int
) -> Run:
    check_replaceable(out, run_contents)
    with claimed(out):
        journal = Journal(out, corpus.manifest.fingerprint, assignment)
        if journal.finished:
            _log.warning(
                f"Keeping {journal.finished} finished episodes. --restart plays them anew."
            )
        halt: Refused | Unreachable | None = None
        try:
            _play(corpus, assignment, external, journal, at_once)
        except (Refused, Unreachable) as error:
            halt = error
        if isinstance(halt, Refused) and not journal.finished:
            clear_staging(out)
            raise halt
        run = _write_run(journal.folder, corpus, assignment, **_summary(journal, assignment, halt))
        publish(journal.folder, out, run_contents)
    if isinstance(halt, Refused):
        raise Refused(
            f"{halt} {journal.finished} finished episodes are kept, and the rest count as errored "
            "until the same command plays them."
        )
    return run


def _play(
    corpus: Corpus, assignment: Assignment, external: ExternalAgent, journal: Journal, at_once: int
) -> None:
    total, errored, in_a_row = len(assignment.ids) * assignment.repeats, 0, 0
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(
        *columns,
        TextColumn("{task.fields[errored]} errored"),
        console=Console(stderr=True),
        redirect_stdout=False,
    )
    label = f"{escape(f'Running {assignment.name}'):<22}"
    bar = progress.add_task(label, total=total, completed=journal.finished, errored=0)

    def keep(task: Task, transcript: Transcript, output: bytes | None) -> None:
        nonlocal errored, in_a_row
        journal.add(task, transcript, output)
        errored += bool(transcript.errored)
        in_a_row = in_a_row + 1 if transcript.errored else 0
        progress.update(bar, advance=1, errored=errored)
        if in_a_row == MAX_ERRORED_IN_A_ROW:
            raise Unreachable(f"{in_a_row} episodes in a row had errored.")

    tried = {name: bool(entry.errored) for name, entry in journal.entries.items()}
    episodes, threads = _unfinished(corpus, assignment, tried), min(at_once, total)
    with progress:
        play_all(external, corpus.manifest.fingerprint, episodes, threads, keep)


def _unfinished(
    corpus: Corpus, assignment: Assignment, errored: Mapping[str, bool]
) -> Iterator[tuple[Bundle, int]]:
    """Yield the episodes left to run.

    Those that errored before come last, so that a few that always error cannot block the rest.
    """
    for state in (None, True):
        for shard_slice in assignment.slices:
            due = [
                (row, repeat)
                for row, task_id in enumerate(shard_slice.ids)
                for repeat in range(assignment.repeats)
                if errored.get(episode_name(task_id, repeat)) is state
            ]
            bundles = corpus.bundles(shard_slice.shard) if due else []
            yield from ((bundles[row], repeat) for row, repeat in due)


def _summary(journal: Journal, assignment: Assignment, halt: Exception | None) -> dict[str, Any]:
    names = [episode_name(i, r) for i in assignment.ids for r in range(assignment.repeats)]
    entries = {name: journal.entries[name] for name in names if name in journal.entries}
    unplayed = {name: f"Not played: {halt}" for name in names if name not in entries}
    return {
        "checksums": _merged([entry.checksums for entry in entries.values()]),
        "errored": {name: e.errored for name, e in entries.items() if e.errored} | unplayed,
        "failed": {name: e.failed for name, e in entries.items() if e.failed},
        "tokens": {name: e.tokens for name, e in entries.items() if e.tokens},
        "steps": {name: e.steps for name, e in entries.items() if e.steps},
    }


def _write_run(folder: Path, corpus: Corpus, assignment: Assignment, **episodes: Any) -> Run:
    run = Run(
        agent=assignment.name,
        corpus=corpus.manifest.fingerprint,
        settings=assignment.settings,
        selection=assignment.selection,
        tasks=tuple(assignment.ids) if assignment.selection else None,
        repeats=assignment.repeats,
        **episodes,
    )
    (folder / RUN).write_text(run.model_dump_json(indent=2) + "\n", "utf-8")
    return run


def _merged(parts: list[dict[str, str]]) -> dict[str, str]:
    return {name: digest for part in parts for name, digest in part.items()}
