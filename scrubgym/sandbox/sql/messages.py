"""The messages that pass between a worker and its parent."""

import io
import pickle
from typing import Any, NamedTuple

SqlValue = int | float | str | bytes | None
SqlRow = tuple[SqlValue, ...]


class Image(NamedTuple):
    """A snapshot of all the state that a connection keeps between two transactions."""

    main: bytes
    temp: bytes = b""
    settings: tuple[tuple[str, int], ...] = ()
    last_rowid: int = 0
    changes: int = 0
    total_changes: int = 0


class QueryResult(NamedTuple):
    columns: tuple[str, ...]
    """The columns of the last statement that returns rows. It is empty if there is none."""
    rows: list[SqlRow]
    changes: int
    in_transaction: bool
    seconds: float
    only_read: bool
    """Whether it did nothing but select, so that the connection's state is as it was."""


class FailureReply(NamedTuple):
    reason: str


class TableLayout(NamedTuple):
    """One table's columns and constraints."""

    name: str
    types: tuple[tuple[str, str], ...]
    key: tuple[str, ...]
    not_null: tuple[str, ...]
    unique: tuple[str, ...]
    references: tuple[tuple[str, str, str], ...]
    """Each foreign key, as a column and the table and column that it refers to."""


class _ReplyReader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        for reply in (Image, QueryResult, FailureReply):
            if (module, name) == (__name__, reply.__name__):
                return reply
        raise pickle.UnpicklingError(f"{module}.{name} is not a reply")


def read_reply(data: bytes) -> Any:
    """Unpickle a reply, allowing only the reply classes, since a worker handles hostile input."""
    return _ReplyReader(io.BytesIO(data)).load()
