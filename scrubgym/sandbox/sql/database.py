"""A database that is open in a worker."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from scrubgym.sandbox.sql import limits
from scrubgym.sandbox.sql.messages import Image, QueryResult, SqlRow
from scrubgym.sandbox.sql.pool import Worker, shared_pool


@dataclass(frozen=True)
class Database:
    """Every method may raise SqlError, after which the database is of no further use."""

    _worker: Worker

    def run(self, sql: str, seed: str = "", seconds: float = limits.SECONDS) -> QueryResult:
        """`seed` decides what `random()` gives."""
        result: QueryResult = self._worker.ask("run", sql, seed, seconds=seconds)
        return result

    def load(self, insert: str, rows: Sequence[SqlRow]) -> None:
        self._worker.ask("load", insert, rows)

    def save(self) -> Image:
        image: Image = self._worker.ask("save")
        return image


@contextmanager
def opened(image: Image | bytes) -> Iterator[Database]:
    """A copy, on a connection of its own. Nothing that is done to it lasts unless it is saved."""
    with shared_pool().borrowed() as worker:
        worker.ask("open", Image(image) if isinstance(image, bytes) else image)
        yield Database(worker)
