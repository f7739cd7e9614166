"""Files and folders that appear whole or not at all, and never on top of someone else's."""

import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from filelock import FileLock, Timeout

from scrubgym.errors import ScrubgymError

ListFiles = Callable[[Path], Collection[str]]
"""The files that we wrote in a folder, by their paths within it. Empty if it is not ours."""

_LOCK = "lock"
_CLUTTER = (".DS_Store", "Thumbs.db")


def is_inside(name: str) -> bool:
    """Whether a path that was read from a file stays within the folder it is joined to."""
    path = PurePath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\\" not in name


def write_whole(path: Path, data: bytes, scratch: Path | None = None) -> None:
    """A kill can leave a partial file behind: in `scratch`, or else beside the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = (scratch or path.parent) / f".{path.name}.{os.getpid()}.partial"
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def staging_of(target: Path) -> Path:
    """Beside the target, so that a rename never crosses file systems."""
    return target.with_name(f".{target.name}.staging")


@contextmanager
def claimed(target: Path) -> Iterator[None]:
    """One writer at a time. The lock dies with its process, so a kill never leaves it held."""
    staging = staging_of(target)
    staging.mkdir(parents=True, exist_ok=True)
    lock = FileLock(staging / _LOCK, timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise ScrubgymError(f"Another process is writing {target}. Let it finish.") from None
    try:
        yield
    finally:
        if staging.is_dir() and [path.name for path in staging.iterdir()] == [_LOCK]:
            shutil.rmtree(staging, ignore_errors=True)
        lock.release()


def clear_staging(target: Path) -> None:
    for path in staging_of(target).glob("*"):
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != _LOCK:
            path.unlink()


def check_replaceable(target: Path, ours: ListFiles) -> None:
    """Raise unless the target is absent, empty, or holds only what we wrote there."""
    if not target.exists():
        return
    if not target.is_dir():
        raise ScrubgymError(f"{target} is a file. Give a folder for --out.")
    if Path.cwd().is_relative_to(target):
        raise ScrubgymError(
            f"{target} would be replaced while you are in it. Give a folder inside."
        )
    known = set(ours(target))
    for path in target.rglob("*"):
        name = path.relative_to(target).as_posix()
        if not path.is_dir() and name not in known and path.name not in _CLUTTER:
            raise ScrubgymError(
                f"{target} holds {name}, which is not as scrubgym wrote it, so it is left alone. "
                "Give a new or empty folder for --out."
            )


def publish(finished: Path, target: Path, ours: ListFiles) -> None:
    """Put a finished folder in the target's place. `finished` is within the target's staging."""
    check_replaceable(target, ours)
    replaced = staging_of(target) / "replaced"
    shutil.rmtree(replaced, ignore_errors=True)
    if target.exists():
        target.rename(replaced)
    finished.rename(target)
    clear_staging(target)


@contextmanager
def staged(target: Path, ours: ListFiles) -> Iterator[Path]:
    """A new folder to fill, which becomes the target if the block ends well."""
    check_replaceable(target, ours)
    with claimed(target):
        clear_staging(target)
        (folder := staging_of(target) / "new").mkdir()
        try:
            yield folder
        except BaseException:
            clear_staging(target)
            raise
        publish(folder, target, ours)
