"""Samples of a corpus's faults for its maintainer, in tables narrow enough for a laptop."""

import csv
import io
from itertools import takewhile

from scrubgym.core.bundle import Bundle
from scrubgym.core.ledger import Fault
from scrubgym.corpus.corpus import Corpus
from scrubgym.tables.task import INPUT

_MAX_CHARS = 18
_CHARS_BEFORE_A_DIFFERENCE = 6


def fault_preview(corpus: Corpus) -> list[dict[str, str]]:
    """Return one fault of each kind in the first shard, with its dirty and clean values."""
    examples: dict[str, Fault] = {}
    for bundle in first_shard(corpus):
        for fault in _faults(bundle):
            examples.setdefault(fault.kind, fault)
    return [_example(fault) for fault in examples.values()]


def row_preview(corpus: Corpus) -> list[dict[str, str]]:
    """Return the table row that has the most kinds of fault, with a line for each of its cells.

    A damaged cell is marked with its corruptions, and is shown beside its clean value.
    """
    tables = {b.task.id: b for b in first_shard(corpus) if INPUT in b.task.files}
    by_row: dict[tuple[str, str], list[Fault]] = {}
    for task_id, bundle in tables.items():
        for fault in _faults(bundle):
            if fault.at:
                by_row.setdefault((task_id, str(fault.place)), []).append(fault)
    most_varied = sorted(by_row.items(), key=lambda item: -len({f.kind for f in item[1]}))
    for (task_id, row_id), faults in most_varied:
        if row := _row(tables[task_id].task.files[INPUT], row_id):
            return [_cell(name, row[name], [f for f in faults if f.at == name]) for name in row]
    return []


def _example(fault: Fault) -> dict[str, str]:
    added = fault.at is None and isinstance(fault.place, int)
    dirty, clean = ("(an added row)", "") if added else _pair(fault.dirty, fault.clean)
    return {"corruption": fault.kind, "dirty": dirty, "clean": clean, "in": _cut(fault.at or "")}


def _cell(column: str, value: str, faults: list[Fault]) -> dict[str, str]:
    dirty, clean = _pair(value or None, faults[0].clean if faults else value or None)
    return {
        "column": _cut(column),
        "dirty": dirty,
        "clean": clean if faults else "",
        "damage": " ".join(f"✗{fault.kind}" for fault in faults),
    }


def _pair(dirty: str | None, clean: str | None) -> tuple[str, str]:
    """Quote two values, so that spaces show. Long ones are cut around their first difference."""
    start = 0
    if dirty != clean and max(len(dirty or ""), len(clean or "")) > _MAX_CHARS:
        pairs = zip(dirty or "", clean or "", strict=False)
        same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        start = max(0, same - _CHARS_BEFORE_A_DIFFERENCE)
    first, second = ("null" if text is None else repr(_cut(text, start)) for text in (dirty, clean))
    return first, second


def _cut(text: str, start: int = 0) -> str:
    end = start + _MAX_CHARS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _row(table: bytes, row_id: str) -> dict[str, str] | None:
    rows = csv.DictReader(io.StringIO(table.decode(), newline=""))
    return next((row for row in rows if row["_row"] == row_id), None)


def _faults(bundle: Bundle) -> list[Fault]:
    """Return a task's faults in the order they were made, without requested transforms."""
    if bundle.private is None:
        return []
    kinds = bundle.private.ledger.kinds
    return [fault for fault in bundle.private.ledger.faults() if fault.kind in kinds]


def first_shard(corpus: Corpus) -> list[Bundle]:
    return [bundle for shard in corpus.manifest.shards[:1] for bundle in corpus.bundles(shard)]
