"""Computes a value once for the length of one piece of work, and keeps nothing afterwards.

Certifying a task plays it and grades several outputs, and a reset then opens it for an episode.
Each of those parses the same files.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

Args = TypeVarTuple("Args")
T = TypeVar("T")

_results: ContextVar[dict[Hashable, tuple[Any, object]] | None] = ContextVar("reuse", default=None)


@contextmanager
def reusing() -> Iterator[None]:
    """Keep the results of `reusable` functions that this thread calls, until the block ends.

    A block within another leaves its results to the outer one, unless it raises.
    """
    outer = _results.get()
    token = _results.set(results := dict(outer or {}))
    try:
        yield
        if outer is not None:
            outer |= results
    finally:
        _results.reset(token)


def reusable(function: Callable[[*Args], T]) -> Callable[[*Args], T]:
    """Mark a pure function, whose arguments and result nobody changes.

    Inside `reusing`, it runs once for the same arguments. Text and bytes are the same if they are
    equal, and anything else only if it is the same object.
    """

    @wraps(function)
    def reused(*args: *Args) -> T:
        if (results := _results.get()) is None:
            return function(*args)
        key = (function, *(arg if isinstance(arg, str | bytes) else id(arg) for arg in args))
        if key not in results:
            # The arguments are kept too, so that no other object can get one of their ids.
            results[key] = function(*args), args
        result: T = results[key][0]
        return result

    return reused
