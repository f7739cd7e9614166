"""Samples of a corpus's faults for its maintainer, in tables narrow enough for a laptop."""

import csv
import io
from itertools import takewhile

from scrubgym.core.bundle import Bundle
from scrubgym.core.ledger import Fault
from scrubgym.corpus.corpus import Corpus
from scrubgym.tables.task import ANSWER, INPUT

_MAX_CHARS = 18
_CHARS_BEFORE_A_DIFFERENCE = 6


def fault_preview(corpus: Corpus) -> list[dict[str, str]]:
    """Return one fault of each kind in the first shard, with its dirty and clean values."""
    rows: dict[str, dict[str, str]] = {}
    for bundle in _first_shard(corpus):
        for fault in _faults(bundle):
            if fault.kind not in rows:
                added = fault.at is None and isinstance(fault.place, int)
                dirty, clean = ("(an added row)", "") if added else _pair(fault.dirty, fault.clean)
                place = f"row {fault.place}" if isinstance(fault.place, int) else fault.place
                where = " ".join(_cut(part) for part in (bundle.task.id, fault.at, place) if part)
                rows[fault.kind] = {
                    "corruption": fault.kind,
                    "dirty": dirty,
                    "clean": clean,
                    "where": where,
                }
    return list(rows.values())


def row_preview(corpus: Corpus) -> list[dict[str, str]]:
    """Return the row of a table task that has the most kinds of fault, with a line for each cell.

    A damaged cell is marked with its corruption, and is shown beside the answer's value.
    """
    for_each_row: dict[tuple[str, str], dict[str, str]] = {}
    bundles = {b.task.id: b for b in _first_shard(corpus) if INPUT in b.task.files}
    for task_id, bundle in bundles.items():
        for fault in _faults(bundle):
            if fault.at:
                for_each_row.setdefault((task_id, str(fault.place)), {})[fault.at] = fault.kind
    most_varied = sorted(for_each_row.items(), key=lambda item: -len(set(item[1].values())))
    for (task_id, row), kinds in most_varied:
        task, private = bundles[task_id].task, bundles[task_id].private
        assert private is not None
        given, answer = _row(task.files[INPUT], row), _row(private.files[ANSWER], row)
        if given and answer:
            return [_cell(name, given[name], answer.get(name), kinds.get(name)) for name in given]
    return []


def _cell(column: str, given: str, answer: str | None, kind: str | None) -> dict[str, str]:
    dirty, clean = _pair(given or None, answer or None)
    return {
        "column": _cut(column),
        "dirty": dirty,
        "clean": clean if kind or given != answer else "",
        "damage": f"✗ {kind}" if kind else "",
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
    return list(bundle.private.ledger.faults()) if bundle.private else []


def _first_shard(corpus: Corpus) -> list[Bundle]:
    return [bundle for shard in corpus.manifest.shards[:1] for bundle in corpus.bundles(shard)]
