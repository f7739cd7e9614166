"""One database across many queries, each of which is atomic.

The state is kept here and not in a worker, so a worker can be killed at any moment without loss.
"""

from dataclasses import dataclass

from scrubgym.sandbox.sql import limits
from scrubgym.sandbox.sql.database import Database, opened
from scrubgym.sandbox.sql.messages import Image, QueryResult
from scrubgym.sandbox.sql.pool import PoolName, SqlError

_SCHEMA = """
    SELECT type || ' ' || name, sql FROM main.sqlite_schema WHERE sql NOT NULL UNION ALL
    SELECT 'temporary ' || type || ' ' || name, '/* temporary */ ' || sql
    FROM temp.sqlite_schema WHERE sql NOT NULL
"""


@dataclass(frozen=True)
class _Query:
    sql: str
    seed: str
    seconds: float


class SqlSession:
    def __init__(self, database: bytes, seed: str, pool: PoolName = "agents") -> None:
        self._pool = pool
        self._seed, self._queries = seed, 0
        self._current = self._committed = Image(database)
        self._uncommitted: list[_Query] = []
        with opened(database, pool) as db:
            self.schema = _schema_of(db)
            """The CREATE statement of each object, by its type and name."""

    @property
    def database(self) -> bytes:
        """The current database file, as it would be after ending any open transaction."""
        return self._current.main

    def run(self, sql: str) -> QueryResult:
        """Run the SQL. If this raises SqlError, the database is unchanged."""
        seed = f"{self._seed} {self._queries}"
        with opened(self._committed, self._pool) as db:
            # An open transaction cannot be serialized, so its queries are replayed with their
            # seeds.
            for query in self._uncommitted:
                db.run(query.sql, query.seed, seconds=3 * limits.SECONDS)
            result = db.run(sql, seed)
            uncommitted = [*self._uncommitted, _Query(sql, seed, result.seconds)]
            if result.in_transaction and sum(q.seconds for q in uncommitted) > limits.SECONDS:
                raise SqlError(f"{limits.TOO_SLOW}, counting the rest of its open transaction")
            if not result.only_read:
                self.schema, self._current = _schema_of(db), db.save()

        self._queries += 1
        if result.in_transaction:
            self._uncommitted = uncommitted
        else:
            self._committed, self._uncommitted = self._current, []
        return result


def _schema_of(db: Database) -> dict[str, str]:
    return {str(name): str(sql) for name, sql in db.run(_SCHEMA).rows}
