"""A folder of outputs: a file for each task, and `run.json` if `scrubgym run` wrote it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from scrubgym.core.bundle import Task
from scrubgym.core.families import output_suffix
from scrubgym.core.results import Selection, Steps, Tokens
from scrubgym.core.task_folder import max_output_bytes
from scrubgym.corpus.manifest import StoredFile, checksum, read_stored
from scrubgym.errors import ScrubgymError, UnreadableError

RUN, TRANSCRIPTS = "run.json", "transcripts"
MAX_REPEATS = 1000


class Run(StoredFile):
    format: Literal[1] = 1
    agent: str
    corpus: str
    """The fingerprint of the corpus that was run."""
    checksums: dict[str, str]
    errored: dict[str, str]
    """The episodes for which the agent could not be reached, each with the reason."""
    failed: dict[str, str] = Field(default_factory=dict)
    """The episodes in which the agent itself crashed or ran out of time."""
    tokens: dict[str, Tokens] = Field(default_factory=dict)
    steps: dict[str, Steps] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)
    repeats: int = Field(1, ge=1, le=MAX_REPEATS)
    selection: Selection | None = None
    tasks: tuple[str, ...] | None = None
    """The ids of the selected tasks, or None if the whole corpus was run."""

    @property
    def outputs(self) -> int:
        return sum(Path(name).parent.name != TRANSCRIPTS for name in self.checksums)


def episode_name(task_id: str, repeat: int) -> str:
    """Return an episode's path.

    The first repeat is at the top level, so that a run with repeats is also an ordinary folder of
    outputs.
    """
    return f"repeat-{repeat}/{task_id}" if repeat else task_id


def output_name(task: Task, repeat: int = 0) -> str:
    return episode_name(task.id, repeat) + output_suffix(task)


def transcript_name(task_id: str, repeat: int) -> str:
    return episode_name(f"{TRANSCRIPTS}/{task_id}.json", repeat)


def run_contents(folder: Path) -> list[str]:
    """List the files that the run wrote, except any that someone has edited since."""
    if (run := Outputs.open(folder).run) is None:
        return []
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    ours = (name for name in files if name in run.checksums and files[name].is_file())
    return [RUN, *(n for n in ours if checksum(files[n].read_bytes()) == run.checksums[n])]


def check_size(size: int, task: Task) -> None:
    if size > (max_bytes := max_output_bytes(task)):
        raise UnreadableError(f"it is larger than the limit of {max_bytes >> 20} MB")


def read_output(path: Path, task: Task) -> bytes | None:
    """Read an output, or return None if it is missing. An oversized file is refused unread."""
    if not path.exists():
        return None
    if not path.is_file():
        raise UnreadableError("it is not a file")
    check_size(path.stat().st_size, task)
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(str(error.strerror)) from None


@dataclass(frozen=True)
class Outputs:
    path: Path
    run: Run | None
    submitted: bool = False

    @classmethod
    def open(cls, path: str | Path) -> "Outputs":
        folder = Path(path).resolve()
        if not folder.is_dir():
            raise ScrubgymError(f"{path} is not a folder of outputs. `scrubgym run` makes one.")
        return cls(folder, read_stored(Run, folder / RUN) if (folder / RUN).is_file() else None)

    @classmethod
    def submission(cls, path: Path) -> "Outputs":
        """Open an untrusted folder, ignoring its `run.json`, which could fake a name or error."""
        return cls(path, None, submitted=True)

    @property
    def agent(self) -> str:
        return self.run.agent if self.run else self.path.name

    def read(self, task: Task, repeat: int = 0) -> bytes | None:
        """Read a task's output, or return None if it is missing.

        Raise UnreadableError if the file is refused.
        """
        path = self.path / output_name(task, repeat)
        if self.submitted and path.is_symlink():
            raise UnreadableError("it is not a file")
        return read_output(path, task)
