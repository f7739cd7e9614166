"""Runs the garbage collector less often during work that makes many objects and few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLDS = (50_000, 100, 100)
"""At Python's own, up to a seventh of the time goes into looking for cycles among rows."""


@contextmanager
def collecting_less_often() -> Iterator[None]:
    """Raise the collector's thresholds until the block ends. It suits work of bounded size.

    Only a block that raised them puts them back, so blocks may overlap on several threads.
    """
    before = gc.get_threshold()
    if not 0 < before[0] < _THRESHOLDS[0]:
        yield
        return
    gc.set_threshold(*_THRESHOLDS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
