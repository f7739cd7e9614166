"""Runs the garbage collector less often during work that makes many objects and few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's 700, up to a seventh of the time goes into looking for cycles among rows."""


@contextmanager
def collecting_less_often() -> Iterator[None]:
    """Raise the collector's threshold until the block ends.

    Only a block that raised it puts it back, so blocks may overlap on several threads.
    """
    before = gc.get_threshold()[0]
    if not 0 < before < _OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(before)
