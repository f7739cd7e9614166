"""Single bundles of a corpus, in any order and in bounded memory."""

import threading
from collections import OrderedDict
from sys import intern
from typing import Any, NamedTuple

from scrubgym.core.bundle import Bundle
from scrubgym.corpus import shards
from scrubgym.corpus.corpus import PRIVATE, PUBLIC, Corpus

MAX_BYTES = 256 << 20


class BundleLocation(NamedTuple):
    shard: str
    row: int
    name: str


class BundleCache:
    """Keeps the shards last used as Arrow tables, and makes objects only of the row asked for.

    Any number of threads can take from it.
    """

    def __init__(self, corpus: Corpus, split: str | None, max_bytes: int = MAX_BYTES) -> None:
        self._corpus, self._room = corpus, max_bytes
        self._halves = (PUBLIC, PRIVATE) if corpus.has_private else (PUBLIC,)
        self._open: OrderedDict[str, list[Any]] = OrderedDict()
        self._lock = threading.Lock()
        self.places = {
            task_header.id: BundleLocation(shard.name, row, intern(task_header.name))
            for shard in corpus.manifest.shards
            if split in (None, shard.split)
            for row, task_header in enumerate(corpus.task_headers(shard))
        }
        """By the bundle's id."""
        self.named: dict[str, list[BundleLocation]] = {}
        for place in self.places.values():
            self.named.setdefault(place.name, []).append(place)

    def is_open(self, place: BundleLocation) -> bool:
        """Whether `bundle` would read no file."""
        return place.shard in self._open

    def bundle(self, place: BundleLocation) -> Bundle:
        tables = self._tables(place.shard)
        public, *private = (table.slice(place.row, 1).to_pylist()[0] for table in tables)
        return Bundle(shards.task_in(public), shards.private_in(*private) if private else None)

    def _tables(self, shard: str) -> list[Any]:
        with self._lock:
            if shard in self._open:
                self._open.move_to_end(shard)
                return self._open[shard]
        tables = [shards.read_table(self._corpus.read(f"{half}/{shard}")) for half in self._halves]
        with self._lock:
            if self._open.setdefault(shard, tables) is tables:
                self._room -= _size(tables)
            while self._room < 0 and len(self._open) > 1:
                self._room += _size(self._open.popitem(last=False)[1])
        return tables


def _size(tables: list[Any]) -> int:
    return sum(table.get_total_buffer_size() for table in tables)
