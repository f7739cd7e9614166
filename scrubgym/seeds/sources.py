"""Seeds that are rows of a user's file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scrubgym.errors import ScrubgymError, UnreadableError, suggest
from scrubgym.model.streams import Stream
from scrubgym.model.tables import dates, numbers
from scrubgym.model.tables.checking import Checker
from scrubgym.model.tables.reading import Sheet, read_sheet
from scrubgym.model.tables.relations import Reference
from scrubgym.model.tables.table import Cell, Cells, Table, cells_of
from scrubgym.model.tables.text import tidy
from scrubgym.recipes.columns import AnyColumn, DateSpec, NumberSpec
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.tables import FEWEST_ROWS

MOST_BYTES = 500 << 20


@dataclass(frozen=True)
class Portion:
    """The part of every source file that one split may use, so that no row is in two splits."""

    start: float = 0
    end: float = 1

    @classmethod
    def of(cls, splits: Mapping[str, float], split: str) -> "Portion":
        shares = list(splits.values())[: list(splits).index(split) + 1]
        return cls(sum(shares[:-1]), sum(shares))


@dataclass(frozen=True)
class SourceRows:
    path: Path
    usable: Table
    """The distinct rows that satisfy every rule. Their ids are their lines in the file."""
    left_out: Mapping[str, list[int]]
    """The lines of the other rows, by the reason."""

    @cached_property
    def places(self) -> NDArray[np.float64]:
        """Each row's place from 0 to 1, by a hash of its content."""
        digests = [hashlib.sha256(repr(row).encode()).digest() for row in self.usable.tuples()]
        ranks = np.argsort(sorted(range(len(digests)), key=digests.__getitem__))
        return (ranks + 0.5) / len(digests)

    def notes(self) -> list[str]:
        return [
            f"{self.path.name}: {len(lines)} rows are left out because {reason} "
            f"(line {', '.join(map(str, lines[:5]))}{', ...' * (len(lines) > 5)})."
            for reason, lines in self.left_out.items()
        ]


def read_source(path: Path) -> Sheet:
    """A user's CSV file, with its header names tidied."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UnreadableError(f"it is larger than {MOST_BYTES >> 20} MB")
        sheet = read_sheet(path.read_bytes())
    except OSError as error:
        raise ScrubgymError(f"Cannot read {path}: {error.strerror}.") from None
    except UnreadableError as error:
        raise ScrubgymError(f"Cannot read {path}: {error}.") from None
    header = [
        tidy(name).replace("`", "'").removeprefix("_") or f"column {position}"
        for position, name in enumerate(sheet.header, 1)
    ]
    if len(set(header)) < len(header):
        raise ScrubgymError(f"Cannot read {path}: two column names differ only in whitespace.")
    return Sheet(header, sheet.rows, sheet.lines)


_loaded: dict[tuple[Path, int, str], SourceRows] = {}


def source_rows(dataset: Dataset, name: str) -> SourceRows:
    """Read once for each process, and again if the file or its declaration changes."""
    spec = dataset.tables[name]
    path = Path(spec.source or "")
    key = (path, path.stat().st_mtime_ns, repr(spec))
    if key not in _loaded:
        _loaded[key] = _load(dataset, name, path)
    return _loaded[key]


def sample_source(dataset: Dataset, name: str, size: int, portion: Portion, rng: Stream) -> Table:
    """Up to `size` rows, in random order."""
    source = source_rows(dataset, name)
    rows = np.flatnonzero((portion.start <= source.places) & (source.places < portion.end))
    if len(rows) < FEWEST_ROWS:
        raise ScrubgymError(
            f"A split has only {len(rows)} of the usable rows of {source.path.name}, and a task "
            f"needs {FEWEST_ROWS}. Use fewer splits, or a larger file. {' '.join(source.notes())}"
        )
    return source.usable.take(rng.numpy.choice(rows, min(size, len(rows)), replace=False))


def _load(dataset: Dataset, name: str, path: Path) -> SourceRows:
    spec, rules, sheet = dataset.tables[name], dataset.rules[name], read_source(path)
    read = Table.from_rows(sheet.header, sheet.rows)
    for column in spec.columns:
        if column not in read.columns:
            raise ScrubgymError(f"{path} has no column {column!r}. {suggest(column, sheet.header)}")
    columns = {
        column: _as_declared(read[column], declared) for column, declared in spec.columns.items()
    }
    table = Table(columns, np.array(sheet.lines, np.int64))

    left_out: dict[str, list[int]] = {}
    firsts = {row: position for position, row in reversed(list(enumerate(table.tuples())))}
    keep = np.isin(np.arange(len(table)), list(firsts.values()))
    if not keep.all():
        left_out["they repeat an earlier row"] = table.ids[~keep].tolist()
    table = table.take(keep)

    parents = [rule.table for rule in rules.relations if isinstance(rule, Reference)]
    if drawn := [parent for parent in parents if not dataset.tables[parent].source]:
        raise ScrubgymError(f"{name!r} has a `source`, so {drawn[0]!r}, its parent, needs one too.")
    context = {parent: source_rows(dataset, parent).usable for parent in parents}
    keep = np.ones(len(table), np.bool_)
    for breach in Checker(rules, context).breaches(table):
        left_out[f"they break the rule that {breach.rule}"] = table.ids[breach.rows].tolist()
        keep &= ~breach.rows
    return SourceRows(path, table.take(keep), left_out)


def _as_declared(cells: Cells, spec: AnyColumn) -> Cells:
    """Dates and numbers in their plain form, where the recipe says how the file writes them."""
    if not isinstance(spec, DateSpec | NumberSpec):
        return cells

    def plain(cell: str) -> Cell:
        written = spec.written_as
        if isinstance(spec, NumberSpec):
            return numbers.undress(cell, decimal=written[-2]) if written else numbers.expanded(cell)
        moment = dates.read(cell, written) if written else None
        return dates.write(moment, dates.ISO_FORMATS[spec.type]) if moment else None

    return cells_of(cell and (plain(cell) or cell) for cell in cells.tolist())
