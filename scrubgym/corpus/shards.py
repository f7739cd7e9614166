"""Stores bundles as Parquet, with one row for each task and the same columns for every family."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from scrubgym.core.bundle import Expectation, Files, Private, Seed, Task, TaskHeader
from scrubgym.core.ledger import Ledger
from scrubgym.core.serial import from_json, to_json

_FILES = pa.list_(pa.struct([("name", pa.string()), ("data", pa.binary())]))
_LABELS = ("id", "env", "task", "difficulty", "split")
_CONTENT = [("rules", pa.string()), ("files", _FILES)]

_SEEDS = pa.schema(_CONTENT)
_PUBLIC = pa.schema(
    [
        *((name, pa.string()) for name in _LABELS),
        ("max_steps", pa.int32()),
        ("brief", pa.string()),
        *_CONTENT,
        ("certified", pa.bool_()),
        # A new column goes last, since users may read by position. Version 0.1 wrote none of these.
        ("level", pa.int32()),
    ]
)
_PRIVATE = pa.schema(
    [
        ("id", pa.string()),
        *_CONTENT,
        ("ledger", pa.string()),
        ("suite", pa.string()),
        ("reference_steps", pa.int32()),
    ]
)

ShardRow = dict[str, Any]


@dataclass(frozen=True)
class _Suite:
    expectations: tuple[Expectation, ...]


def pack_seeds(seeds: Sequence[Seed]) -> bytes:
    return _parquet([{"rules": seed.rules, "files": _listed(seed.files)} for seed in seeds], _SEEDS)


def read_seeds(data: bytes) -> list[Seed]:
    return [Seed(row["rules"], _named(row["files"])) for row in _rows(data)]


def pack_public(tasks: Sequence[Task]) -> bytes:
    rows = [asdict(task) | {"task": task.name, "files": _listed(task.files)} for task in tasks]
    return _parquet(rows, _PUBLIC)


def read_public(data: bytes) -> list[Task]:
    return list(map(task_in, _rows(data)))


def task_in(row: ShardRow) -> Task:
    return Task(name=row.pop("task"), files=_named(row.pop("files")), **row)


def read_headers(data: bytes) -> list[TaskHeader]:
    rows = _rows(data, [*_LABELS, "level"])
    return [TaskHeader(name=row.pop("task"), **row) for row in rows]


def pack_private(halves: Sequence[tuple[str, Private]]) -> bytes:
    rows = [
        {
            "id": task_id,
            "rules": private.rules,
            "files": _listed(private.files),
            "ledger": to_json(private.ledger),
            "suite": to_json(_Suite(private.suite)),
            "reference_steps": private.reference_steps,
        }
        for task_id, private in halves
    ]
    return _parquet(rows, _PRIVATE)


def read_private(data: bytes) -> list[Private]:
    return list(map(private_in, _rows(data)))


def private_in(row: ShardRow) -> Private:
    return Private(
        row["rules"],
        _named(row["files"]),
        from_json(Ledger, row["ledger"]),
        from_json(_Suite, row["suite"]).expectations,
        row["reference_steps"],
    )


def read_table(data: bytes, columns: list[str] | None = None) -> Any:
    return pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False)


def _listed(files: Files) -> list[ShardRow]:
    return [{"name": name, "data": data} for name, data in files.items()]


def _named(files: list[ShardRow]) -> Files:
    return {file["name"]: file["data"] for file in files}


def _parquet(rows: list[ShardRow], schema: Any) -> bytes:
    sink = pa.BufferOutputStream()
    table = pa.Table.from_pylist(rows, schema)
    pq.write_table(table, sink, compression="zstd", write_statistics=False)
    return bytes(sink.getvalue())


def _rows(data: bytes, columns: list[str] | None = None) -> list[ShardRow]:
    rows: list[ShardRow] = read_table(data, columns).to_pylist()
    return rows


def public_columns() -> dict[str, str]:
    """Return the type of each column of a public shard."""
    return {field.name: str(field.type) for field in _PUBLIC}
