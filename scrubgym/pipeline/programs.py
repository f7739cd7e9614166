"""Running any program as an agent, in an unpacked task's folder, with a sandbox or without."""

import math
import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import IO

from scrubgym.core.agent import Attempt, Refused, without_keys
from scrubgym.core.bundle import Task
from scrubgym.core.task_folder import max_output_bytes, output_file, public_files
from scrubgym.core.transcripts import EpisodeRecord
from scrubgym.corpus.folders import is_inside
from scrubgym.corpus.outputs import read_output
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.sandbox.code import Sandbox, Workspace

_LOG_CHARS = 20_000
_LOG_BYTES = 8 * _LOG_CHARS
"""More is read than is kept, so that no key is cut in two before redaction."""
_NOT_STARTED = (126, 127)
"""A shell's codes for a program that it cannot run, or cannot find."""

_Read = Callable[[str], bytes | None]


@dataclass(frozen=True)
class _Ended:
    code: int | None
    """None if the command was stopped."""
    log: str
    why_stopped: str


@dataclass(frozen=True)
class Command:
    """A shell command, as an agent for `scrubgym.run`.

    `line` runs once for each task, in a temporary folder of the task's public files, with no
    sandbox unless `run` is given one. It reads the file at `$SCRUBGYM_INPUT`, and either writes
    `$SCRUBGYM_OUTPUT` or edits the input in place.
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
        code = _exit_code(command, folder, _variables(task, folder), printed, stop)
        ended = _Ended(code, _tail(printed), f"was stopped after {command.timeout:g} s")
        return _attempt(task, ended, lambda name: read_output(folder / name, task))


def play_sandboxed(command: Command, sandbox: Sandbox, task: Task, stop: Event) -> Attempt:
    """Run the command on one task as `play_program` does, but inside the sandbox."""
    limits = replace(sandbox.limits, seconds=command.timeout, output_bytes=2 * _LOG_BYTES)
    with Workspace(public_files(task), replace(sandbox, limits=limits)) as workspace:
        variables = _variables(task, Path(workspace.folder))
        ran = workspace.shell(command.line, variables=variables, stop=stop)
        reason = limits.passed(ran.limit).removeprefix("The step ")[:-1] if ran.limit else None
        ended = _Ended(
            None if ran.limit else ran.exit_code, _log(ran.output), reason or "was stopped"
        )
        advice = "Give full paths, and share them with --sandbox-read."
        return _attempt(task, ended, lambda n: workspace.read(n, max_output_bytes(task)), advice)


def _attempt(task: Task, ended: _Ended, read: _Read, advice: str = "Give full paths.") -> Attempt:
    try:
        output, trouble = _handed_in(task, read), f"wrote no {output_file(task)}"
    except UnreadableError as error:
        output, trouble = None, f"left an output that was refused, as {error}"
    code, log = ended.code, ended.log
    last = f" Its last line: {log.splitlines()[-1][:200]!r}" if log else ""
    if code in _NOT_STARTED and output is None:
        raise Refused(f"The command cannot be run from a task's folder. {advice}{last}")
    if code != 0:
        trouble = f"exited with {code}" if code else ended.why_stopped
    failed = f"The command {trouble}.{last}" if code != 0 or output is None else None
    return Attempt(output, EpisodeRecord(failed=failed, log=log))


def _input_file(task: Task) -> str | None:
    """A task that is made of several equal files has no single input."""
    return next((name for name in task.files if name.startswith("input.")), None)


def _variables(task: Task, folder: Path) -> dict[str, str]:
    given, wanted = folder / (_input_file(task) or ""), folder / output_file(task)
    return {"SCRUBGYM_INPUT": str(given), "SCRUBGYM_OUTPUT": str(wanted)}


def _unpacked(task: Task, folder: Path) -> Path:
    for name, data in public_files(task).items():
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


def _handed_in(task: Task, read: _Read) -> bytes | None:
    """Return the output file, or else the input file if the program edited it in place."""
    if (output := read(output_file(task))) is not None or (given := _input_file(task)) is None:
        return output
    mended = read(given)
    return None if mended == task.files[given] else mended


def _tail(printed: IO[bytes]) -> str:
    printed.seek(max(0, printed.seek(0, os.SEEK_END) - _LOG_BYTES))
    return _log(printed.read().decode(errors="replace"))


def _log(printed: str) -> str:
    return without_keys(printed)[-_LOG_CHARS:].strip()
