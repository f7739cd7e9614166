"""Carries SQL's `changes()` and `total_changes()` over from one connection to the next."""

import apsw

from scrubgym.sandbox.sql.messages import Image

_MARKER = "ATTACH ':memory:' AS m; CREATE TABLE m.t (n); INSERT INTO m.t VALUES (0); DETACH m"


class ChangeCounters:
    """SQLite cannot set these counters, so its two functions are replaced.

    One row is first written to a scratch database. As long as SQLite's own counters still show just
    that row, no statement has written, not even one that matched no row.
    """

    def __init__(self, db: apsw.Connection, image: Image) -> None:
        self._db, self._carried = db, image.changes
        if image.changes:
            db.execute(_MARKER)
        self._start = db.changes(), db.total_changes()
        self._offset = image.total_changes - db.total_changes()
        if image.total_changes:
            for function in (self.changes, self.total_changes):
                db.create_scalar_function(
                    function.__name__, function, 0, flags=apsw.SQLITE_INNOCUOUS
                )

    def changes(self, *_: object) -> int:
        unchanged = (self._db.changes(), self._db.total_changes()) == self._start
        return self._carried if unchanged else self._db.changes()

    def total_changes(self, *_: object) -> int:
        return self._db.total_changes() + self._offset
