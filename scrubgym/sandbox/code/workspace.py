"""A working folder that lasts from one run of code to the next."""

import io
import os
import secrets
import shutil
import signal
import sys
import tarfile
import tempfile
import time
import weakref
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event, Lock
from typing import IO, Self

from scrubgym.core.bundle import Files
from scrubgym.corpus.folders import is_inside
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.sandbox.code import bubblewrap, supervision
from scrubgym.sandbox.code.limits import MB, LimitName, Limits
from scrubgym.sandbox.code.settings import Sandbox, SandboxError, as_sandbox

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
        """Run Python source in the folder. Raises SandboxError if the sandbox cannot start.

        Code that names pandas finds it already imported, where the sandbox can be forked.
        """
        program = sys.executable if self._scratch else f"{bubblewrap.PROGRAMS}/python"
        forked = "pandas" in code and bubblewrap.can_fork(self.sandbox)
        return self._run(program, "step.py", code, {}, stop, forked=forked)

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
        return file

    def _run(
        self,
        program: str,
        name: str,
        script: str,
        variables: Mapping[str, str],
        stop: Event | None,
        *,
        forked: bool = False,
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
                "writable": bubblewrap.writable(self.sandbox.limits),
                "user": bubblewrap.USER,
            }
            stops = [self._closed, stop or self._closed]
            step = supervision.Step(self.sandbox, request, (before, after), stops)
            reply = supervision.run_forked(step) if forked else supervision.run(step)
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
