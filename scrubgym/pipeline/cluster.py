"""Running shards on a `dask.distributed` cluster.

Only paths and small reports cross the network.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.plan import library_versions

ClusterJob = TypeVar("ClusterJob")
R = TypeVar("R")

_TIMEOUT_SECONDS = 10


def run_on_cluster(
    address: str,
    work: Callable[[ClusterJob], R],
    jobs: Sequence[ClusterJob],
    folders: Sequence[Path],
) -> Iterator[tuple[int, R]]:
    """Yield each job's position and result. Dask reruns a lost worker's jobs on another worker."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise ScrubgymError(
            "A cluster needs the `cluster` extra: pip install distributed"
        ) from None

    try:
        client: Any = Client(address, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ScrubgymError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        _check_workers(client, address, folders)
        futures = client.map(work, jobs, pure=False, key="shard")
        positions = {future.key: position for position, future in enumerate(futures)}
        try:
            for future in as_completed(futures, loop=client.loop):
                yield positions[future.key], future.result()
        except KilledWorker as error:
            raise ScrubgymError(f"One shard killed every worker that ran it: {error}") from None


def _check_workers(client: Any, address: str, folders: Sequence[Path]) -> None:
    try:
        client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
    except TimeoutError:
        raise ScrubgymError(f"The Dask scheduler at {address} has no workers.") from None
    for folder in folders:
        # A folder of the same name on a worker's own disk would hold other files.
        probe = min(folder.iterdir(), default=folder)
        for worker, seen in client.run(os.path.exists, str(probe), on_error="ignore").items():
            if not seen:
                raise ScrubgymError(
                    f"The worker {worker} cannot see {folder}. Workers must share a file system "
                    "with this machine, at the same paths."
                )
    ours = library_versions()
    for worker, theirs in client.run(library_versions, on_error="return").items():
        if theirs != ours and not isinstance(theirs, OSError):
            raise ScrubgymError(f"The worker {worker} has {theirs}, where this machine has {ours}.")
