"""Saving each episode of a run as it finishes, so that a resumed run does not repeat it."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scrubgym.core.bundle import Task
from scrubgym.core.results import Steps, Tokens
from scrubgym.core.transcripts import Transcript
from scrubgym.corpus.folders import staging_of, write_whole
from scrubgym.corpus.manifest import checksum, read_stored
from scrubgym.corpus.outputs import TRANSCRIPTS, Outputs, episode_name, output_name, transcript_name
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.assignments import Assignment


@dataclass(frozen=True)
class JournalEntry:
    """What `run.json` needs of one episode. Whole transcripts would not fit in memory."""

    checksums: dict[str, str]
    errored: str | None
    failed: str | None
    tokens: Tokens | None
    steps: Steps | None


class _OutputFile(NamedTuple):
    name: str
    """The path within a folder of outputs."""
    data: bytes


class Journal:
    """A run's saved episodes. Its folder is staged, and replaces `out` when the run ends."""

    def __init__(self, out: Path, corpus: str, assignment: Assignment) -> None:
        """Adopt the episodes of an earlier run. Raises if a finished one would be lost."""
        self.folder = _folder(out)
        self.entries: dict[str, JournalEntry] = {}
        check_nothing_is_lost(out, corpus, assignment)
        earlier = None if assignment.restart else _earlier(out)
        # A new folder is filled and then renamed, so that a kill never leaves a partial journal.
        shutil.rmtree(fresh := self.folder.with_name("adopted"), ignore_errors=True)
        fresh.mkdir()
        ids = set(assignment.ids)
        for transcript, output in _episodes(earlier):
            if _belongs(transcript, corpus, assignment, ids):
                self._write(fresh, transcript, output)
        if self.folder.exists():
            shutil.rmtree(old := self.folder.with_name("superseded"), ignore_errors=True)
            self.folder.rename(old)
        fresh.rename(self.folder)

    def add(self, task: Task, transcript: Transcript, output: bytes | None) -> None:
        name = output_name(task, transcript.repeat)
        self._write(self.folder, transcript, None if output is None else _OutputFile(name, output))

    @property
    def finished(self) -> int:
        return sum(entry.errored is None for entry in self.entries.values())

    def _write(self, folder: Path, transcript: Transcript, output: _OutputFile | None) -> None:
        """Save an episode.

        The transcript is written last, because it marks the episode as saved.
        """
        files = {} if output is None else {output.name: output.data}
        files[transcript_name(transcript.id, transcript.repeat)] = transcript.to_bytes()
        for name, data in files.items():
            write_whole(folder / name, data, scratch=folder.parent)
        self.entries[episode_name(transcript.id, transcript.repeat)] = JournalEntry(
            {name: checksum(data) for name, data in files.items()},
            transcript.errored,
            transcript.failed,
            transcript.tokens,
            transcript.step_counts,
        )


def check_nothing_is_lost(out: Path, corpus: str, assignment: Assignment) -> None:
    ids = set(assignment.ids)
    for transcript, _ in _episodes(None if assignment.restart else _earlier(out)):
        if not transcript.errored and not _belongs(transcript, corpus, assignment, ids):
            raise ScrubgymError(
                f"{out} has finished episodes that this run would throw away, since "
                f"{_difference(transcript, corpus, assignment)}. "
                "Give another --out, or --restart to throw them away."
            )


def _folder(out: Path) -> Path:
    return staging_of(out) / "episodes"


def _earlier(out: Path) -> Path | None:
    """Return the folder of an earlier run to resume, if any.

    A complete run of a function or a command is not resumed, since its code may have changed.
    """
    if _folder(out).is_dir():
        return _folder(out)
    run = Outputs.open(out).run if out.is_dir() else None
    return out if run and (run.errored or "model" in run.settings) else None


def _episodes(folder: Path | None) -> Iterator[tuple[Transcript, _OutputFile | None]]:
    """Yield the saved episodes. One whose output is missing or changed is skipped, and so rerun."""
    if folder is None:
        return
    # An output's suffix depends on its task, which a transcript does not hold.
    by_episode = defaultdict(list)
    for path in filter(Path.is_file, folder.rglob("*")):
        by_episode[path.with_suffix("")].append(path)
    for path in sorted(folder.glob(f"**/{TRANSCRIPTS}/*.json")):
        transcript = read_stored(Transcript, path)
        if transcript.output is None:
            yield transcript, None
            continue
        for file in sorted(by_episode[folder / episode_name(transcript.id, transcript.repeat)]):
            if checksum(data := file.read_bytes()) == transcript.output:
                yield transcript, _OutputFile(file.relative_to(folder).as_posix(), data)
                break


def _belongs(transcript: Transcript, corpus: str, assignment: Assignment, ids: set[str]) -> bool:
    return (
        (transcript.corpus, transcript.settings) == (corpus, assignment.settings)
        and transcript.id in ids
        and transcript.repeat < assignment.repeats
    )


def _difference(transcript: Transcript, corpus: str, assignment: Assignment) -> str:
    theirs, ours = transcript.settings, assignment.settings
    if transcript.corpus != corpus:
        return "they are of another corpus"
    if theirs.keys() != ours.keys():
        return "they are another agent's"
    for name, value in theirs.items():
        if value != ours[name]:
            return "their command differs" if name == "command" else f"their {name} is {value}"
    return "its --limit, --split or --repeats leaves them out"
