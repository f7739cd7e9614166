"""Random access to the bundles of a corpus, in bounded memory."""

from sys import intern
from typing import Any, NamedTuple

from scrubgym.core.bundle import Bundle
from scrubgym.core.cache import SizedCache
from scrubgym.corpus import shards
from scrubgym.corpus.corpus import PRIVATE, PUBLIC, Corpus

MAX_BYTES = 256 << 20
_MAX_BUILT_BYTES = 32 << 20
_BYTES_BESIDE_FILES = 32 << 10
"""About what a small task's brief, rules, ledger and suite take."""


class BundleLocation(NamedTuple):
    shard: str
    row: int
    name: str


class BundleCache:
    """An LRU cache of shards as Arrow tables, which builds objects only for the requested row.

    The most recent bundles are kept too, since a trainer asks for each several times over.
    It is safe to use from any number of threads.
    """

    def __init__(self, corpus: Corpus, split: str | None, max_bytes: int = MAX_BYTES) -> None:
        self._corpus = corpus
        self._halves = (PUBLIC, PRIVATE) if corpus.has_private else (PUBLIC,)
        self._open: SizedCache[list[Any]] = SizedCache(max_bytes)
        self._built: SizedCache[Bundle] = SizedCache(_MAX_BUILT_BYTES)
        self.places = {
            task_header.id: BundleLocation(shard.name, row, intern(task_header.name))
            for shard in corpus.manifest.shards
            if split in (None, shard.split)
            for row, task_header in enumerate(corpus.task_headers(shard))
        }
        """The location of each bundle, by its id."""
        self.named: dict[str, list[BundleLocation]] = {}
        for place in self.places.values():
            self.named.setdefault(place.name, []).append(place)

    def is_open(self, place: BundleLocation) -> bool:
        """Whether the bundle's shard is cached, so that `bundle` would read no file."""
        return place.shard in self._open

    def bundle(self, place: BundleLocation) -> Bundle:
        return self._built.get_or_make(place, lambda: self._build(place), _built_size)

    def _build(self, place: BundleLocation) -> Bundle:
        tables = self._open.get_or_make(place.shard, lambda: self._read(place.shard), _size)
        public, *private = (table.slice(place.row, 1).to_pylist()[0] for table in tables)
        return Bundle(shards.task_in(public), shards.private_in(*private) if private else None)

    def _read(self, shard: str) -> list[Any]:
        return [shards.read_table(self._corpus.read(f"{half}/{shard}")) for half in self._halves]


def _size(tables: list[Any]) -> int:
    return sum(table.get_total_buffer_size() for table in tables)


def _built_size(bundle: Bundle) -> int:
    """The files count twice, since the ledger grows with them."""
    private = bundle.private.files.values() if bundle.private else ()
    return _BYTES_BESIDE_FILES + 2 * sum(map(len, [*bundle.task.files.values(), *private]))
