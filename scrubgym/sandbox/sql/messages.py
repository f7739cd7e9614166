"""What passes between a worker and its parent."""

import io
import pickle
from typing import Any, NamedTuple

SqlValue = int | float | str | bytes | None
SqlRow = tuple[SqlValue, ...]


class Image(NamedTuple):
    """All that a connection remembers between two transactions."""

    main: bytes
    temp: bytes = b""
    settings: tuple[tuple[str, int], ...] = ()
    last_rowid: int = 0


class QueryResult(NamedTuple):
    columns: tuple[str, ...]
    """Of the last statement that returns rows. Empty if there is none."""
    rows: list[SqlRow]
    changes: int
    in_transaction: bool
    seconds: float


class FailureReply(NamedTuple):
    reason: str


class TableLayout(NamedTuple):
    """One table's columns and constraints."""

    name: str
    types: dict[str, str]
    key: tuple[str, ...]
    not_null: tuple[str, ...]
    unique: tuple[str, ...]
    references: tuple[tuple[str, str, str], ...]
    """A column, and the table and column that it refers to."""


class _ReplyReader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        for reply in (Image, QueryResult, FailureReply):
            if (module, name) == (__name__, reply.__name__):
                return reply
        raise pickle.UnpicklingError(f"{module}.{name} is not a reply")


def read_reply(data: bytes) -> Any:
    """A worker handles hostile input, so its reply can name no class but the ones above."""
    return _ReplyReader(io.BytesIO(data)).load()
