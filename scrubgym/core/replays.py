"""Keeps what the start of an episode parses, for later episodes on the same task.

A trainer plays each task several times over, in a group of rollouts and again in each epoch.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import repeat
from typing import Any, TypeVar

from scrubgym.core.bundle import Private, Task
from scrubgym.core.cache import SizedCache
from scrubgym.core.ledger import Ledger

MAX_TASK_BYTES = 256 << 10
"""A task whose files are larger is not kept, since it would displace many others."""
MAX_EPISODES = 100
"""A task is parsed again after this many, because its columns remember each value they check."""
_MAX_BYTES = 64 << 20
_PARSED_BYTES_PER_BYTE = 16

T = TypeVar("T")

_kept: SizedCache[tuple[Ledger, Iterator[Any]]] = SizedCache(_MAX_BYTES)


def kept_for_replays(parse: Callable[[Task, Private], T]) -> Callable[[Task, Private], T]:
    """Mark a pure function of a task's rules, files, ledger and reference steps.

    Episodes on any number of threads will share its result.
    """

    @wraps(parse)
    def kept(task: Task, private: Private) -> T:
        files = (*task.files.items(), *private.files.items())
        size = sum(len(data) for _, data in files)
        if size > MAX_TASK_BYTES:
            return parse(task, private)
        # The ledger is compared apart from the key, since it is slow to hash.
        key = (parse, task.rules, private.rules, files, private.reference_steps)
        ledger, copies = _kept.get(key) or (None, iter(()))
        parsed: T | None = next(copies, None) if ledger == private.ledger else None
        if parsed is None:
            parsed = parse(task, private)
            copies = repeat(parsed, MAX_EPISODES - 1)
            _kept.put(key, (private.ledger, copies), size * _PARSED_BYTES_PER_BYTE)
        return parsed

    return kept
