"""Running any program as an agent, in an unpacked task's folder. The program is not sandboxed."""

import math
import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import IO

from scrubgym.core.agent import Attempt, Refused, without_keys
from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.families import output_suffix
from scrubgym.core.transcripts import EpisodeRecord
from scrubgym.corpus.folders import is_inside
from scrubgym.corpus.outputs import read_output
from scrubgym.corpus.unpacking import files_of
from scrubgym.errors import ScrubgymError, UnreadableError

_LOG_CHARS = 20_000
_NOT_STARTED = (126, 127)
"""A shell's codes for a program that it cannot run, or cannot find."""


@dataclass(frozen=True)
class Command:
    """A shell command, as an agent for `scrubgym.run`.

    `line` runs once for each task, in a temporary folder of the task's public files, with no
    sandbox. It reads the file at `$SCRUBGYM_INPUT`, and either writes `$SCRUBGYM_OUTPUT` or edits
    the input in place.
    """

    line: str
    timeout: float = 300
    """The time limit for one task, in seconds."""

    def __post_init__(self) -> None:
        if not self.line.strip():
            raise ScrubgymError("The agent's command is empty.")
        if not 0 < self.timeout < math.inf:
            raise ScrubgymError(f"timeout must be a number above 0, not {self.timeout}.")


def play_program(command: Command, task: Task, stop: Event) -> Attempt:
    """Run the command on one task. Its output is kept even if it then fails or times out."""
    with (
        TemporaryDirectory(prefix="scrubgym-", ignore_cleanup_errors=True) as scratch,
        TemporaryFile() as printed,
    ):
        folder = _unpacked(task, Path(scratch))
        given = next(folder / name for name in task.files if name.startswith("input."))
        wanted = folder / f"output{output_suffix(task)}"
        variables = {"SCRUBGYM_INPUT": str(given), "SCRUBGYM_OUTPUT": str(wanted)}
        code = _exit_code(command, folder, variables, printed, stop)
        log = _tail(printed)
        try:
            output, trouble = _handed_in(task, given, wanted), f"wrote no {wanted.name}"
        except UnreadableError as error:
            output, trouble = None, f"left an output that was refused, as {error}"

    last = f" Its last line: {log.splitlines()[-1][:200]!r}" if log else ""
    if code in _NOT_STARTED and output is None:
        raise Refused(f"The command cannot be run from a task's folder. Give full paths.{last}")
    if code != 0:
        trouble = f"exited with {code}" if code else f"was stopped after {command.timeout:g} s"
    failed = f"The command {trouble}.{last}" if code != 0 or output is None else None
    return Attempt(output, EpisodeRecord(failed=failed, log=log))


def _unpacked(task: Task, folder: Path) -> Path:
    for name, data in files_of(Bundle(task, None)):
        if not is_inside(name):
            raise ScrubgymError(f"The task {task.id} names {name}, which is outside its folder.")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def _exit_code(
    command: Command, folder: Path, variables: dict[str, str], printed: IO[bytes], stop: Event
) -> int | None:
    """Return the exit code, or None if the command was stopped.

    Its process group is always killed.
    """
    process = subprocess.Popen(
        command.line,
        shell=True,
        cwd=folder,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=printed,
        stderr=printed,
        start_new_session=True,
    )
    deadline = time.monotonic() + command.timeout
    try:
        while time.monotonic() < deadline and not stop.is_set():
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.05)
        return None
    finally:
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _handed_in(task: Task, given: Path, wanted: Path) -> bytes | None:
    """Return the output file, or else the input file if the program edited it in place."""
    if (output := read_output(wanted, task)) is not None:
        return output
    mended = read_output(given, task)
    return None if mended == task.files[given.name] else mended


def _tail(printed: IO[bytes]) -> str:
    """Return the end of the log.

    Extra text is read so that no key is cut in two before redaction.
    """
    printed.seek(max(0, printed.seek(0, os.SEEK_END) - 8 * _LOG_CHARS))
    return without_keys(printed.read().decode(errors="replace"))[-_LOG_CHARS:].strip()
