"""The program that runs one step: it unpacks the files, holds the limits, and packs them again.

Under bubblewrap it is the sandbox's first process, which the step can neither signal nor trace.
It runs as a script, without scrubgym, so it imports only the standard library.

Its standard streams are one socket. The caller sends a byte that carries two archives, and then the
request, as a line of JSON. The end of its input means that the caller has gone. It prints one line
when the step starts, and then the reply, as JSON.
"""

import ctypes
import json
import os
import resource
import select
import signal
import socket
import stat
import sys
import tarfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

_MB = 1 << 20
_TICK = 0.02
"""The seconds between two checks of the limits."""
_PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER = 4, 36
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)

Request = dict[str, Any]


class Printed:
    """The start and the end of what a step prints."""

    def __init__(self, pipe: int, limit: int) -> None:
        self.pipe, self._limit = pipe, limit
        self._kept, self.dropped = bytearray(), 0

    def read(self) -> bool:
        """Take in what is waiting. Return false once every writer has closed the pipe."""
        self._kept += (chunk := os.read(self.pipe, _MB))
        if (excess := len(self._kept) - self._limit) > 0:
            del self._kept[self._limit // 2 : self._limit // 2 + excess]
            self.dropped += excess
        return bool(chunk)

    def text(self) -> str:
        notice = f"\n[{self.dropped:,} bytes cut]\n".encode() if self.dropped else b""
        half = self._limit // 2
        return (self._kept[:half] + notice + self._kept[half:]).decode(errors="replace")


def main() -> None:
    request = receive()
    if scratch := request["scratch"]:
        Path(scratch).mkdir(mode=0o700)
    try:
        if scratch:  # It ends the PATH, for a system that has only a `python3`.
            Path(scratch, "python").symlink_to(sys.executable)
        if supervise(request):
            execute(request)
    finally:
        if scratch:
            _remove(scratch)


def receive() -> Request:
    with socket.socket(fileno=os.dup(0)) as caller, caller.makefile("rb") as lines:
        before, after = socket.recv_fds(caller, 1, 2)[1]
        return {**json.loads(lines.readline()), "before": before, "after": after}


def supervise(request: Request) -> bool:
    """Run a step and print the reply. Like `fork`, it returns twice: true in the step's process."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A first process gets only signals it handles.
    _prctl(_PR_SET_DUMPABLE, 0)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    _unpack(request)
    print("started", flush=True)

    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        _become_the_step(request, writing)
        return True
    os.close(writing)
    printed = Printed(reading, request["limits"]["output_bytes"])
    try:
        code, passed = _watch(child, printed, request)
    finally:
        _kill_everything()
    while printed.read():
        pass
    saved = passed != "disk" and _save(request)
    reply = {
        "output": printed.text(),
        "cut": bool(printed.dropped),
        "exit_code": code,
        "limit": passed if saved else "disk",
    }
    print(json.dumps(reply), flush=True)
    return False


def execute(request: Request) -> NoReturn:
    """Replace the step's process with the program that the request names."""
    try:
        for ignored in _IGNORED_BY_PYTHON:
            signal.signal(ignored, signal.SIG_DFL)
        os.execvpe(request["argv"][0], request["argv"], request["variables"])
    except OSError as error:
        os.write(2, f"{request['argv'][0]}: {error.strerror}\n".encode())
    finally:
        os._exit(127)


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _unpack(request: Request) -> None:
    for name in ("folder", "temporary"):
        Path(request[name]).mkdir(exist_ok=True)
    with os.fdopen(request["before"], "rb") as file, tarfile.open(None, "r:", file) as archive:
        archive.extraction_filter = lambda member, _: member
        archive.extractall(request["folder"])
    Path(request["argv"][-1]).write_bytes(request["script"].encode(errors="backslashreplace"))


def _become_the_step(request: Request, output: int) -> None:
    """Give up all that is the supervisor's, and take on the limits."""
    limits = request["limits"]
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.closerange(3, max(int(path.name) for path in Path("/proc/self/fd").iterdir()) + 1)
        os.chdir(request["folder"])
        _reset_signals()
        _prctl(_PR_SET_DUMPABLE, 1)
        # The kernel holds these for each process, between two checks of the totals.
        _lower(resource.RLIMIT_FSIZE, (limits["disk_mb"] + 1) * _MB)
        _lower(resource.RLIMIT_NOFILE, 1024)
        _lower(resource.RLIMIT_CORE, 0)
        if os.getpid() == 2 and _counts_processes_by_namespace():
            _lower(resource.RLIMIT_NPROC, 2 * limits["processes"] + 1)
        _lower(resource.RLIMIT_DATA, limits["memory_mb"] * _MB)
    except BaseException as error:
        os.write(2, f"The step cannot start: {error}\n".encode())
        os._exit(127)


def _reset_signals() -> None:
    """Leave them as a new Python has them, whichever the caller ignores or blocks."""
    for number in signal.valid_signals():
        if signal.getsignal(number) == signal.SIG_IGN and number not in _IGNORED_BY_PYTHON:
            signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def _lower(which: int, limit: int) -> None:
    if (hard := resource.getrlimit(which)[1]) != resource.RLIM_INFINITY:
        limit = min(limit, hard)
    resource.setrlimit(which, (limit, limit))


def _counts_processes_by_namespace() -> bool:
    """Before Linux 5.14, all of the user's processes outside the sandbox would count too."""
    major, minor = os.uname().release.replace("-", ".").split(".")[:2]
    return (int(major), int(minor)) >= (5, 14)


def _watch(child: int, printed: Printed, request: Request) -> tuple[int | None, str | None]:
    """Wait for the step. Return its exit code if it ended, and the limit if it passed one."""
    deadline = time.monotonic() + request["limits"]["seconds"]
    poller, next_check = select.poll(), 0.0
    poller.register(0, select.POLLIN)
    poller.register(printed.pipe, select.POLLIN)
    pause = _TICK
    while True:
        for ready, _ in poller.poll(pause * 1000):
            if ready == 0:
                raise SystemExit("The caller has gone.")
            if not printed.read():  # The step is most likely about to exit.
                poller.unregister(printed.pipe)
                pause = _TICK / 64
        pause = min(_TICK, pause * 2)
        code = _reap(child)
        if code is not None or time.monotonic() >= next_check:
            passed = _passed(request)
            if passed or code is not None:
                return code, passed
            if time.monotonic() >= deadline:
                return None, "time"
            next_check = time.monotonic() + _TICK


def _reap(child: int) -> int | None:
    """Collect the processes that have ended, and return the exit code if `child` is one."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == child:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _passed(request: Request) -> str | None:
    limits, processes = request["limits"], _descendants()
    if sum(int(fields[17]) for fields in processes.values()) > limits["processes"]:
        return "processes"
    memory = limits["memory_mb"] * _MB
    resident = sum(int(fields[21]) for fields in processes.values()) * resource.getpagesize()
    # Resident sizes count shared pages many times, but are much quicker to read.
    if resident > memory and sum(map(_proportional_size, processes)) > memory:
        return "memory"
    with suppress(OSError):  # The files are changing. `_save` has the last word.
        if _too_large(request):
            return "disk"
    return None


def _descendants() -> dict[int, list[bytes]]:
    """Return the fields of /proc/PID/stat after the name, for every process below this one."""
    children: dict[int, dict[int, list[bytes]]] = {}
    for path in Path("/proc").iterdir():
        if path.name.isdigit():
            with suppress(FileNotFoundError, ProcessLookupError, PermissionError):
                fields = (path / "stat").read_bytes().rpartition(b")")[2].split()
                children.setdefault(int(fields[1]), {})[int(path.name)] = fields
    found, parents = {}, [os.getpid()]
    while parents:
        below = children.pop(parents.pop(), {})
        found.update(below)
        parents.extend(below)
    return found


def _proportional_size(process: int) -> int:
    try:
        sizes = Path(f"/proc/{process}/smaps_rollup").read_text()
    except PermissionError:  # The process has hidden its map, so it pays for all that it shares.
        return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * resource.getpagesize()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return sum(int(line.split()[1]) * 1024 for line in sizes.splitlines() if line[:4] == "Pss:")


def _kill_everything() -> None:
    with suppress(ChildProcessError):
        while True:
            # For a namespace's first process, -1 means all the others in it, at one stroke.
            for process in [-1] if os.getpid() == 1 else _descendants():
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _walk(top: str, *, unlock: bool = False) -> Iterator[tuple[str, os.stat_result]]:
    """Yield all that is below a folder, parents first, without following links or mounts.

    `unlock` gives back the permissions that a step took from its own files.
    """
    device, folders = os.lstat(top).st_dev, [top]
    while folders:
        folder = Path(folders.pop())
        if unlock:
            folder.chmod(0o700)
        for path in folder.iterdir():
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                if status.st_dev != device:
                    continue
                folders.append(str(path))
            elif unlock and stat.S_ISREG(status.st_mode) and not status.st_mode & stat.S_IRUSR:
                path.chmod(status.st_mode | stat.S_IRUSR)
            yield str(path), status


def _too_large(request: Request, *, unlock: bool = False) -> bool:
    room, files = request["limits"]["disk_mb"] * _MB, request["limits"]["files"]
    for top in (request["folder"], request["temporary"]):
        for path, status in _walk(top, unlock=unlock):
            if path not in request["bound"]:
                room, files = room - status.st_size, files - 1
            if room < 0 or files < 0:
                return True
    return False


def _save(request: Request) -> bool:
    """Pack the working folder, unless it is too large or nested too deeply to be read."""
    try:
        if _too_large(request, unlock=True):
            return False
        with os.fdopen(request["after"], "wb") as file, tarfile.open(None, "w:", file) as archive:
            for path, _ in _walk(request["folder"]):
                archive.inodes.clear()  # type: ignore[attr-defined]  # A hard link becomes a copy.
                archive.add(path, os.path.relpath(path, request["folder"]), recursive=False)
    except OSError:
        return False
    return True


def _remove(folder: str) -> None:
    """These two programs handle any depth and any permissions, which `shutil.rmtree` does not."""
    for program in (["chmod", "-R", "u+rwX", folder], ["rm", "-rf", folder]):
        os.waitpid(os.posix_spawnp(program[0], program, {}), 0)


if __name__ == "__main__":
    main()
