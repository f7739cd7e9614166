"""Caches for what `functools.lru_cache` does not suit: values of any size, and very cheap ones."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """The results of a function by argument, which are all dropped when there are `limit`.

    A hit takes half as long as in an `lru_cache`, which matters for a call on every cell.
    """

    def __init__(self, function: Callable[[K], V], limit: float = math.inf) -> None:
        self._function, self._limit = function, limit

    def __missing__(self, key: K) -> V:
        if len(self) >= self._limit:
            self.clear()
        value = self[key] = self._function(key)
        return value


class SizedCache(Generic[V]):
    """Drops the least recently used values once they add up to more than `max_bytes`.

    The newest value stays however large it is: it is about to be used again, and making it anew
    each time would take the same memory and far longer. Any number of threads can share the cache.
    """

    def __init__(self, max_bytes: int) -> None:
        self._free = max_bytes
        self._entries: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable) -> V | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def get_or_make(self, key: Hashable, make: Callable[[], V], size_of: Callable[[V], int]) -> V:
        if (value := self.get(key)) is None:
            value = make()
            self.put(key, value, size_of(value))
        return value

    def put(self, key: Hashable, value: V, size: int) -> None:
        with self._lock:
            if key in self._entries:
                self._free += self._entries.pop(key)[1]
            self._entries[key] = value, size
            self._free -= size
            while self._free < 0 and len(self._entries) > 1:
                _, (_, freed) = self._entries.popitem(last=False)
                self._free += freed
