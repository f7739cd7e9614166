"""A database that is open in a worker."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from scrubgym.sandbox.sql import limits
from scrubgym.sandbox.sql.messages import Image, QueryResult, SqlRow
from scrubgym.sandbox.sql.pool import PoolName, Worker, shared_pool


@dataclass(frozen=True)
class Database:
    """An open database. Any method may raise SqlError, after which it cannot be used again."""

    _worker: Worker

    def run(self, sql: str, seed: str = "", seconds: float = limits.SECONDS) -> QueryResult:
        """Run the SQL in the worker. `seed` determines the values that `random()` returns."""
        result: QueryResult = self._worker.ask("run", sql, seed, seconds=seconds)
        return result

    def load(self, insert: str, rows: Sequence[SqlRow]) -> None:
        self._worker.ask("load", insert, rows)

    def save(self) -> Image:
        image: Image = self._worker.ask("save")
        return image


@contextmanager
def opened(image: Image | bytes, pool: PoolName = "grading") -> Iterator[Database]:
    """Open a copy of a database on its own connection. Changes are lost unless they are saved."""
    with shared_pool(pool).borrowed() as worker:
        worker.ask("open", Image(image) if isinstance(image, bytes) else image)
        yield Database(worker)
