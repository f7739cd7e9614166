"""Argument handling that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.definitions.launching import Launcher
    from scrubgym.pipeline.workers import Workers

PathLike = str | Path


def launcher_for(corpus: PathLike, workers: int | None, cluster: str | None = None) -> "Launcher":
    pool = workers_for(workers, cluster)
    from scrubgym.definitions.launching import Launcher

    return Launcher(Path(corpus).resolve(), pool)


def workers_for(count: int | None, cluster: str | None = None) -> "Workers":
    from scrubgym.pipeline.workers import Workers

    if count is not None and count < 1:
        raise ScrubgymError(f"There must be at least 1 worker, not {count}.")
    if count and cluster:
        raise ScrubgymError("A cluster has its own workers. Give a number of them or a cluster.")
    return Workers(count, cluster)
