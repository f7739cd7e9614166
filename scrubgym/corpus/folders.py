"""Writes files and folders atomically, and never replaces files that scrubgym did not write."""

import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from filelock import FileLock, Timeout

from scrubgym.errors import ScrubgymError

ListFiles = Callable[[Path], Collection[str]]
"""Lists the files that scrubgym wrote in a folder, by relative path. It may find none."""

_LOCK = "lock"
_OS_METADATA_FILES = (".DS_Store", "Thumbs.db")


def is_inside(name: str) -> bool:
    """Whether a path that was read from a file stays within the folder it is joined to."""
    path = PurePath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\\" not in name


def write_whole(path: Path, data: bytes, scratch: Path | None = None) -> None:
    """Write a file atomically.

    If the process is killed, a partial file can remain in `scratch`, or else beside the path.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = (scratch or path.parent) / f".{path.name}.{os.getpid()}.partial"
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def staging_of(target: Path) -> Path:
    """Return the staging folder.

    It is beside the target, so that no rename crosses file systems.
    """
    return target.with_name(f".{target.name}.staging")


@contextmanager
def claimed(target: Path) -> Iterator[None]:
    """Lock the target against other writers. The lock is released even if the process is killed."""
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
        if not path.is_dir() and name not in known and path.name not in _OS_METADATA_FILES:
            raise ScrubgymError(
                f"{target} holds {name}, which is not as scrubgym wrote it, so it is left alone. "
                "Give a new or empty folder for --out."
            )


def publish(finished: Path, target: Path, ours: ListFiles) -> None:
    """Replace the target with `finished`, which must be inside the target's staging folder."""
    check_replaceable(target, ours)
    replaced = staging_of(target) / "replaced"
    shutil.rmtree(replaced, ignore_errors=True)
    if target.exists():
        target.rename(replaced)
    finished.rename(target)
    clear_staging(target)


@contextmanager
def staged(target: Path, ours: ListFiles) -> Iterator[Path]:
    """Yield a new folder to fill, which replaces the target unless the block raises."""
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
