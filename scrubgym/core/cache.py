"""A cache whose limit is memory, for values that differ in size by orders of magnitude."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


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
