"""A project's inbox: which folders are ready to grade, and the versions that were graded."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from scrubgym.core.results import Evaluation
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import write_whole
from scrubgym.corpus.manifest import StoredFile, checksum, read_stored
from scrubgym.errors import ScrubgymError, suggest

COMPLETE, PROBLEMS = "COMPLETE", "PROBLEMS.txt"
SECONDS_TO_SETTLE = 30
"""How long files that changed after `COMPLETE` must stay the same, since a copy may be going on."""

_NAME = re.compile(r"\w[\w.+-]{0,79}")
_MAX_DEPTH = 5


@dataclass(frozen=True)
class Submission:
    """A folder `inbox/<release>/<name>/`, as it was when it was read."""

    folder: Path
    stamp: str
    """A checksum of its files' names, sizes and times, which changes whenever one of them does."""
    settled_at: float
    """The time from which it can be graded."""

    @classmethod
    def read(cls, folder: Path) -> "Submission":
        stats = {path.name: path.lstat() for path in sorted(folder.iterdir())}
        # Copying tools keep a file's modification time, but cannot keep its change time.
        changed = {name: s.st_ctime_ns for name, s in stats.items()}
        listing = [(name, s.st_size, s.st_mtime_ns, changed[name]) for name, s in stats.items()]
        last = max(changed.values(), default=0)
        wait = 0 if changed.get(COMPLETE) == last else SECONDS_TO_SETTLE
        return cls(folder, checksum(repr(listing).encode())[:16], last / 1e9 + wait)

    @property
    def release(self) -> str:
        return self.folder.parent.name


@dataclass(frozen=True)
class Inbox:
    ready: list[Submission]
    waiting: list[str]
    """A sentence for each folder that is not finished yet."""
    problems: list[str]
    """A sentence for each folder that cannot be graded until someone corrects it."""

    @classmethod
    def read(cls, root: Path, releases: Mapping[str, Path], now: float) -> "Inbox":
        """Sort the folders under `root`. `releases` has the corpus of each published release."""
        inbox = cls([], [], [])
        for folder, complete in _candidates(root):
            shown = repr(folder.relative_to(root.parent).as_posix())
            if not complete:
                inbox.waiting.append(f"{shown} has no file called {COMPLETE} yet.")
                continue
            try:
                _check_place(folder, root, releases)
                if (submission := Submission.read(folder)).settled_at > now:
                    inbox.waiting.append(f"{shown} is still changing.")
                    continue
                check_has_outputs(folder, releases[submission.release])
                inbox.ready.append(submission)
            except FileNotFoundError:
                inbox.waiting.append(f"{shown} is still changing.")
            except (ScrubgymError, OSError) as error:
                inbox.problems.append(f"{shown} is not graded. {error}")
        return inbox

    def write_problems(self, root: Path) -> None:
        """Keep `PROBLEMS.txt` in the inbox for as long as there are problems."""
        path, text = root / PROBLEMS, "".join(f"{p}\n" for p in self.problems).encode()
        with suppress(PermissionError):  # An inbox that is mounted read-only is still graded.
            if not text and path.exists():
                path.unlink()
            elif text and not (path.is_file() and path.read_bytes() == text):
                write_whole(path, text)


def _candidates(root: Path) -> Iterator[tuple[Path, bool]]:
    """Yield each folder that is marked complete, and each in a submission's place that is not."""
    marked = {
        marker.parent
        for depth in range(_MAX_DEPTH)
        for marker in root.glob("*/" * depth + COMPLETE)
    }
    around = {parent for folder in marked for parent in folder.parents}
    for folder in sorted(marked | {path for path in root.glob("*/*") if path.is_dir()}):
        if folder in marked or folder not in around:
            yield folder, folder in marked


def _check_place(folder: Path, root: Path, releases: Mapping[str, Path]) -> None:
    parts = folder.relative_to(root).parts
    if len(parts) != 2:
        how = "deep" if len(parts) > 2 else "shallow"
        raise ScrubgymError(f"It is too {how}: {COMPLETE} belongs in inbox/<release>/<agent>/.")
    release, name = parts
    if release not in releases:
        raise ScrubgymError(f"There is no release {release!r}. {suggest(release, releases)}")
    if not _NAME.fullmatch(name):
        raise ScrubgymError(
            "A name has up to 80 letters, digits and _.+-, and starts with none of .+-"
        )
    if folder.is_symlink():
        raise ScrubgymError("It is a symbolic link, and must be a folder.")


def check_has_outputs(folder: Path, corpus: Path) -> None:
    """Raise if no file is named after a task, since a score of 0 would hide the mistake."""
    ids = _task_ids(corpus)

    def has_outputs(place: Path) -> bool:
        return any(path.stem in ids for path in place.iterdir())

    if has_outputs(folder):
        return
    for inner in sorted(folder.iterdir()):
        if inner.is_dir() and not inner.is_symlink() and has_outputs(inner):
            raise ScrubgymError(
                f"Its outputs are one folder too deep, in {inner.name!r}. "
                f"Move them beside {COMPLETE}."
            )
    raise ScrubgymError(f"None of its files is named after a task, such as {min(ids)}.")


@lru_cache(maxsize=32)  # The sensor asks every few seconds, and a release never changes.
def _task_ids(path: Path) -> frozenset[str]:
    corpus = Corpus.open(path)
    return frozenset(h.id for shard in corpus.manifest.shards for h in corpus.task_headers(shard))


class Version(StoredFile):
    outputs: str
    """A checksum of the outputs that were graded."""
    score: float | None
    graded_at: datetime


class History(StoredFile):
    """Every version of one submission that was graded, oldest first."""

    format: Literal[1] = 1
    stamp: str | None = None
    """The stamp of the folder when it was last graded."""
    versions: tuple[Version, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "History":
        return read_stored(cls, path) if path.exists() else cls()

    def after(self, graded: Evaluation, when: datetime, stamp: str | None = None) -> "History":
        """Add a grading. It is a new version only if its outputs differ from the last one's."""
        outputs = checksum(repr([(r.id, r.checksum) for r in graded.tasks]).encode())
        if self.versions and self.versions[-1].outputs == outputs:
            return History(stamp=stamp, versions=self.versions)
        version = Version(outputs=outputs, score=graded.score, graded_at=when)
        return History(stamp=stamp, versions=(*self.versions, version))
