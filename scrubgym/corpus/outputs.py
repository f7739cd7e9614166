"""A folder of outputs: a file for each task, and `run.json` if `scrubgym run` wrote it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scrubgym.corpus.manifest import Stored, checksum, read_stored
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.model.bundle import OUTPUT_SUFFIXES, Heading, Task

RUN = "run.json"
_ALWAYS_ALLOWED = 10 << 20
_TIMES_THE_INPUT = 20


class Run(Stored):
    format: Literal[1] = 1
    agent: str
    corpus: str
    """The corpus's fingerprint."""
    checksums: dict[str, str]
    errored: dict[str, str]
    """The tasks that the agent could not be reached for, each with the reason."""


def output_name(task: Heading) -> str:
    return task.id + OUTPUT_SUFFIXES[task.env]


def run_contents(folder: Path) -> list[str]:
    """An output that someone has edited since the run is theirs, and no longer ours."""
    if (run := Outputs.open(folder).run) is None:
        return []
    present = (path for path in folder.iterdir() if path.name in run.checksums)
    return [RUN, *(p.name for p in present if checksum(p.read_bytes()) == run.checksums[p.name])]


@dataclass(frozen=True)
class Outputs:
    path: Path
    run: Run | None

    @classmethod
    def open(cls, path: str | Path) -> "Outputs":
        folder = Path(path).resolve()
        if not folder.is_dir():
            raise ScrubgymError(f"{path} is not a folder of outputs. `scrubgym run` makes one.")
        return cls(folder, read_stored(Run, folder / RUN) if (folder / RUN).is_file() else None)

    @property
    def agent(self) -> str:
        return self.run.agent if self.run else self.path.name

    def read(self, task: Task) -> bytes | None:
        """None if there is no such file. One past the size limit is refused without reading it."""
        path = self.path / output_name(task)
        if not path.exists():
            return None
        most = max(_ALWAYS_ALLOWED, _TIMES_THE_INPUT * sum(map(len, task.files.values())))
        if not path.is_file():
            raise UnreadableError("it is not a file")
        if path.stat().st_size > most:
            raise UnreadableError(f"it is larger than the limit of {most >> 20} MB")
        try:
            return path.read_bytes()
        except OSError as error:
            raise UnreadableError(str(error.strerror)) from None
