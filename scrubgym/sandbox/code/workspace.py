"""A working folder that lasts from one run of code to the next."""

import io
import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event, Lock
from typing import IO, Any, Self

from scrubgym.core.bundle import Files
from scrubgym.corpus.folders import is_inside
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.sandbox.code import bubblewrap
from scrubgym.sandbox.code.limits import MB, LimitName, Limits
from scrubgym.sandbox.code.settings import Sandbox, SandboxError, as_sandbox

_GRACE_SECONDS = 60
"""How long after the time limit a supervisor that has not replied is killed."""
_KEPT_IN_MEMORY = MB
"""A smaller archive holds no file descriptor, since a trainer may have thousands of them."""
_SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
_UNDONE = "Its changes to the files were undone."


@dataclass(frozen=True)
class Execution:
    """What came of one run of code."""

    output: str
    """Standard output and standard error together. It says where it was cut."""
    error: str | None
    """Why the run failed, or that its output was cut, in a sentence."""
    exit_code: int | None = None
    """None if the run was stopped."""
    limit: LimitName | None = None
    """The limit that it passed, if any."""

    @property
    def ok(self) -> bool:
        """Whether the code ran to its end and succeeded, however much it printed."""
        return self.exit_code == 0 and self.limit is None


class Workspace:
    """A folder of files, and a sandbox to run code on them.

    Each run starts a new sandbox, and every process in it ends when the run does. Between runs
    the folder is an archive, in memory or in a temporary file that has no name. So an idle
    workspace holds no process, a killed caller leaves nothing behind, and no link that the code
    makes is ever followed on this machine.
    """

    def __init__(self, files: Files, sandbox: Sandbox | str | None = None) -> None:
        self.sandbox = as_sandbox(sandbox)
        disk = self.sandbox.limits.disk_mb
        if sum(map(len, files.values())) > disk * MB:
            raise ScrubgymError(f"The files do not fit in the sandbox's {disk:,} MB of disk.")
        self._lock, self._closed = Lock(), Event()
        self._scratch = None
        if self.sandbox.kind == "none":
            self._scratch = f"{tempfile.gettempdir()}/scrubgym-{secrets.token_hex(8)}"
        with _packed(files) as archive:
            self._hold(archive)

    @property
    def folder(self) -> str:
        """The path of the working folder, as the code sees it."""
        return f"{self._scratch}/task" if self._scratch else bubblewrap.FOLDER

    def python(self, code: str, *, stop: Event | None = None) -> Execution:
        """Run Python source in the folder. Raises SandboxError if the sandbox cannot start."""
        program = sys.executable if self._scratch else "python"
        return self._run(program, "step.py", code, {}, stop)

    def shell(
        self, command: str, *, variables: Mapping[str, str] | None = None, stop: Event | None = None
    ) -> Execution:
        """Run a Bash command in the folder, such as `python clean.py`."""
        return self._run("bash", "step.sh", command, variables or {}, stop)

    def read(self, name: str, max_bytes: int) -> bytes | None:
        """Return a file of the folder, or None if there is none of this name.

        Raises UnreadableError if it is not a regular file, or has more than `max_bytes`.
        """
        with self._lock, tarfile.open(None, "r:", self._rewound()) as archive:
            member = next((each for each in archive if each.name == name), None)
            if member is None:
                return None
            if not member.isreg():
                kind = "link" if member.issym() else "folder" if member.isdir() else "pipe"
                raise UnreadableError(f"it is a {kind}, and not a regular file")
            if member.size > max_bytes:
                raise UnreadableError(
                    f"it has {member.size:,} bytes, and the limit is {max_bytes:,}"
                )
            file = archive.extractfile(member)
            assert file is not None
            return file.read()

    def close(self) -> None:
        """Stop any run, and delete the files. Garbage collection deletes them too."""
        self._closed.set()
        with self._lock:
            self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _hold(self, archive: IO[bytes]) -> None:
        self._archive: IO[bytes]
        if archive.seek(0, os.SEEK_END) <= _KEPT_IN_MEMORY:
            archive.seek(0)
            self._archive = io.BytesIO(archive.read())
        else:
            self._archive = os.fdopen(os.dup(archive.fileno()), "rb", buffering=0)
        self._release = weakref.finalize(self, self._archive.close)

    def _rewound(self) -> IO[bytes]:
        if self._closed.is_set():
            raise ScrubgymError("The workspace is closed.")
        self._archive.seek(0)
        return self._archive

    def _as_file(self) -> IO[bytes]:
        if not isinstance(archive := self._rewound(), io.BytesIO):
            return os.fdopen(os.dup(archive.fileno()), "rb", buffering=0)
        shutil.copyfileobj(archive, file := _temporary_file())
        file.seek(0)
        return file

    def _run(
        self, program: str, name: str, script: str, variables: Mapping[str, str], stop: Event | None
    ) -> Execution:
        temporary = f"{self._scratch or ''}/tmp"
        with self._lock, self._as_file() as before, _temporary_file() as after:
            request = {
                "argv": [program, f"{temporary}/{name}"],
                "script": script,
                "variables": {**self._variables(temporary), **variables},
                "limits": asdict(self.sandbox.limits),
                "scratch": self._scratch,
                "folder": self.folder,
                "temporary": temporary,
                "bound": [str(path) for path in self.sandbox.read_only],
                "before": before.fileno(),
                "after": after.fileno(),
            }
            reply = _supervise(self.sandbox, request, [self._closed, stop or self._closed])
            if reply is None:
                return Execution("", f"The step was stopped before it ended. {_UNDONE}")
            if reply["limit"] != "disk":
                self._release()
                self._hold(after)
            return _execution(self.sandbox.limits, **reply)

    def _variables(self, temporary: str) -> dict[str, str]:
        if self._scratch:
            inherited = os.environ.get("PATH", _SYSTEM_PATH)
            programs = f"{Path(sys.executable).parent}:{inherited}:{self._scratch}"
            packages = os.environ.get("PYTHONPATH")
        else:
            programs, packages = f"{bubblewrap.PROGRAMS}:{_SYSTEM_PATH}", bubblewrap.PACKAGES
        return {
            "PATH": programs,
            "HOME": temporary,
            "TMPDIR": temporary,
            "USER": "agent",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "PYTHONPATH": ":".join(filter(None, [packages, self.folder])),
            "PYTHONUNBUFFERED": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            **{name: os.environ[name] for name in self.sandbox.variables},
        }


def check_sandbox(sandbox: Sandbox | str | None = None) -> None:
    """Start the sandbox once. Raises SandboxError, which says what to install, if it cannot."""
    with Workspace({}, sandbox) as workspace:
        if not (ran := workspace.shell("true")).ok:
            raise SandboxError(f"The sandbox cannot run a command. {ran.error} {ran.output}")


def _temporary_file() -> IO[bytes]:
    """It is unbuffered, because a supervisor moves the same position in it."""
    return tempfile.TemporaryFile(buffering=0)


def _packed(files: Files) -> IO[bytes]:
    if outside := [name for name in files if not is_inside(name)]:
        raise ScrubgymError(f"The file {outside[0]} would be outside the working folder.")
    file = _temporary_file()
    with tarfile.open(None, "w:", file) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(data), int(time.time())
            archive.addfile(member, io.BytesIO(data))
    return file


def _supervise(sandbox: Sandbox, request: dict[str, Any], stops: list[Event]) -> Any:
    """Return the supervisor's reply, or None if it was stopped after the step had started."""
    if sys.platform != "linux":
        raise SandboxError(f"This is not Linux. {bubblewrap.HOW_TO_INSTALL}")
    if sandbox.kind == "bubblewrap":
        command = bubblewrap.command(sandbox)
    else:
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py"))]
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as lifeline:
        try:
            process = subprocess.Popen(
                command,
                stdin=reading,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=(request["before"], request["after"]),
                env={},
                start_new_session=True,
            )
        except OSError as error:
            raise SandboxError(f"The sandbox cannot start: {error}.") from None
        finally:
            os.close(reading)
        try:
            with suppress(BrokenPipeError):  # The reason is on its standard error.
                lifeline.write(json.dumps(request).encode() + b"\n")
                lifeline.flush()
            printed = _wait(process, sandbox.limits.seconds + _GRACE_SECONDS, stops)
        finally:
            with suppress(BrokenPipeError):
                lifeline.close()
            _end(process)
    if printed is None:
        return None
    started, _, reply = printed[0].partition(b"\n")
    if not started:
        reason = printed[1].decode(errors="replace").strip().rpartition("\n")[2]
        advice = f" {bubblewrap.HOW_TO_INSTALL}" if sandbox.kind == "bubblewrap" else ""
        raise SandboxError(f"The sandbox cannot start: {reason.rstrip('.')}.{advice}")
    return json.loads(reply) if process.returncode == 0 else None


def _wait(
    process: subprocess.Popen[bytes], seconds: float, stops: list[Event]
) -> tuple[bytes, bytes] | None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not any(stop.is_set() for stop in stops):
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=0.05)
    return None


def _end(process: subprocess.Popen[bytes]) -> None:
    """Wait while a supervisor whose input has closed clears up, and kill it if it does not."""
    if process.returncode is None:
        try:
            process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()


def _execution(
    limits: Limits, output: str, cut: bool, exit_code: int | None, limit: LimitName | None
) -> Execution:
    if exit_code and not limit and "MemoryError" in output.rstrip().rpartition("\n")[2]:
        limit = "memory"  # The kernel refused an allocation.
    errors = []
    if limit:
        errors += [limits.passed(limit), *([_UNDONE] if limit == "disk" else [])]
    elif exit_code and exit_code < 0:
        errors.append(f"The step was ended by signal {-exit_code}: {signal.strsignal(-exit_code)}.")
    elif exit_code:
        errors.append(f"The step exited with code {exit_code}.")
    if cut:
        errors.append(limits.cut)
    return Execution(output, " ".join(errors) or None, exit_code, limit)
