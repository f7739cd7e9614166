"""The SQLite engine inside a worker. It has no files, a fixed clock and seeded randomness."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any, NoReturn

import apsw
import re2

from scrubgym.sandbox.sql import limits
from scrubgym.sandbox.sql.authorizer import READING, SETTINGS, denial_reason
from scrubgym.sandbox.sql.counters import ChangeCounters
from scrubgym.sandbox.sql.messages import Image, QueryResult, SqlRow

_NOW = 2_461_042 * 86_400_000
"""2026-01-01 12:00:00 UTC, as the Julian day number in milliseconds that SQLite uses."""
_HEADER = b"SQLite format 3\0"
_BYTES_OF_A_NUMBER = 8
_LIMIT_ERRORS: dict[type[Exception], str] = {
    MemoryError: limits.OUT_OF_MEMORY,
    apsw.NoMemError: limits.OUT_OF_MEMORY,
    apsw.FullError: limits.DATABASE_FULL,
    apsw.TooBigError: limits.TOO_LONG,
    UnicodeDecodeError: "some text is not valid UTF-8",
    UnicodeEncodeError: "the SQL is not valid Unicode",
}


class StatementError(Exception):
    """The request cannot be carried out. The message is fit for an agent to read."""


class _IsolatedVfs(apsw.VFS):
    """A virtual file system that gives SQLite a fixed time, seeded random bytes and no files."""

    NAME = "scrubgym"

    def __init__(self) -> None:
        super().__init__(self.NAME, "", makedefault=True)
        self._seed = b""

    def reseed(self, seed: str) -> None:
        self._seed = seed.encode()
        apsw.randomness(0)  # Asking for no bytes makes SQLite seed itself from the default VFS.

    def xRandomness(self, numbytes: int) -> bytes:
        return hashlib.shake_256(self._seed).digest(numbytes)

    def xCurrentTimeInt64(self) -> int:
        return _NOW

    def xOpen(self, name: Any, flags: list[int]) -> NoReturn:
        raise apsw.CantOpenError("the sandbox has no files")


class Engine:
    """Holds one connection at a time, which cannot be used again after a StatementError."""

    def __init__(self) -> None:
        apsw.hard_heap_limit(limits.MEMORY)
        self._vfs = _IsolatedVfs()
        self._db = apsw.Connection(":memory:")
        self._denial_reason: str | None = None
        self._actions: set[int] = set()

    def close(self) -> None:
        self._db.close(force=True)

    def open(self, image: Image) -> None:
        if not image.main.startswith(_HEADER):
            raise StatementError("it is not a SQLite database")
        self.close()
        db = self._db = apsw.Connection(":memory:", vfs=_IsolatedVfs.NAME, statementcachesize=0)
        with self._explained():
            db.config(apsw.SQLITE_DBCONFIG_DEFENSIVE, 1)
            db.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0)
            db.drop_modules(None)
            db.create_scalar_function(
                "regexp", _regexp, 2, deterministic=True, flags=apsw.SQLITE_INNOCUOUS
            )
            db.pragma("temp_store", "memory")
            db.pragma("cell_size_check", 1)
            # Bytes 18 and 19 mark WAL mode. They are reset, as an in-memory database has none.
            db.deserialize("main", image.main[:18] + b"\1\1" + image.main[20:])
            db.pragma("max_page_count", limits.DATABASE // db.pragma("page_size"))
            if image.temp:
                self._restore_temp(image.temp)
            for name, value in image.settings:
                db.pragma(name, value)
            self._counters = ChangeCounters(db, image)
            db.set_last_insert_rowid(image.last_rowid)
            db.limit(apsw.SQLITE_LIMIT_LENGTH, limits.VALUE)
            self._check_size()
        db.authorizer = self._authorize

    def run(self, sql: str, seed: str) -> QueryResult:
        """Run every statement. SQL errors and exceeded limits are raised as StatementError."""
        if len(sql) > limits.VALUE:
            raise StatementError(limits.TOO_LONG)
        if "\0" in sql:
            raise StatementError("the SQL holds a NUL character")
        self._vfs.reseed(seed)
        started, changes = time.process_time(), self._db.total_changes()
        self._actions.clear()
        with self._explained():
            columns, rows = self._last_result(sql)
            if not (only_read := self._actions <= READING):
                self._check_size()
        changes = self._db.total_changes() - changes
        seconds = time.process_time() - started
        return QueryResult(columns, rows, changes, self._db.in_transaction, seconds, only_read)

    def load(self, insert: str, rows: Sequence[SqlRow]) -> None:
        with self._explained(), self._db:
            self._db.executemany(insert, rows)

    def save(self) -> Image:
        """Serialize the database.

        An open transaction is committed first, or rolled back if a deferred key forbids that.
        """
        db = self._db
        with self._explained():
            if db.in_transaction:
                try:
                    db.execute("COMMIT")
                except apsw.ConstraintError:
                    db.execute("ROLLBACK")
            has_temp = db.execute("SELECT count(*) FROM temp.sqlite_schema").get
            main, temp = db.serialize("main"), db.serialize("temp") if has_temp else b""
            settings = tuple((name, db.pragma(name)) for name in SETTINGS)
            counts = self._counters.changes(), self._counters.total_changes()
            return Image(main, temp, settings, db.last_insert_rowid(), *counts)

    def _restore_temp(self, temp: bytes) -> None:
        """Restore `temp` through the backup API, since SQLite cannot deserialize into it."""
        with closing(apsw.Connection(":memory:")) as source:
            source.deserialize("main", temp)
            with self._db.backup("temp", source, "main") as backup:
                backup.step()

    def _last_result(self, sql: str) -> tuple[tuple[str, ...], list[SqlRow]]:
        columns: tuple[str, ...] = ()
        rows: list[SqlRow] = []
        size = 0

        def before_statement(cursor: apsw.Cursor, *_: object) -> bool:
            nonlocal columns, rows, size
            if described := cursor.get_description():
                columns, rows, size = tuple(name for name, _ in described), [], 0
            return True

        cursor = self._db.cursor()
        cursor.exec_trace = before_statement
        for row in cursor.execute(sql):
            rows.append(row)
            size += _size_of(row)
            if len(rows) > limits.RESULT_ROWS:
                raise StatementError(limits.TOO_MANY_ROWS)
            if size > limits.RESULT_BYTES:
                raise StatementError(limits.TOO_MANY_BYTES)
        return columns, rows

    def _check_size(self) -> None:
        """Check the total size, since `max_page_count` stops growth early but ignores `temp`."""
        pragma = self._db.pragma
        sizes = (
            pragma("page_count", schema=schema) * pragma("page_size", schema=schema)
            for schema in ("main", "temp")
        )
        if sum(sizes) > limits.DATABASE:
            raise StatementError(limits.DATABASE_FULL)

    def _authorize(self, action: int, first: str | None, second: str | None, *_: object) -> int:
        self._actions.add(action)
        if reason := denial_reason(action, first, second):
            self._denial_reason = reason
        return apsw.SQLITE_DENY if reason else apsw.SQLITE_OK

    @contextmanager
    def _explained(self) -> Iterator[None]:
        self._denial_reason = None
        try:
            yield
        except (apsw.Error, MemoryError, UnicodeError) as error:
            raise StatementError(
                self._denial_reason or _LIMIT_ERRORS.get(type(error), str(error))
            ) from None


def _size_of(row: SqlRow) -> int:
    size = _BYTES_OF_A_NUMBER * len(row)
    for value in row:
        if type(value) is str:
            size += len(value.encode())
        elif type(value) is bytes:
            size += len(value)
    return size


def _regexp(*arguments: Any) -> bool | None:
    if None in arguments:
        return None
    pattern, text = (a.decode(errors="replace") if type(a) is bytes else str(a) for a in arguments)
    return _compiled(pattern).search(text) is not None


@lru_cache(maxsize=16)
def _compiled(pattern: str) -> Any:
    """Compile with RE2, which takes linear time where backtracking could use up the time limit."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        (cause,) = error.args
        raise StatementError(f"REGEXP takes RE2 syntax: {cause.decode(errors='replace')}") from None
