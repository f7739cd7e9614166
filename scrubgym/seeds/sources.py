"""Samples seeds from the rows of a user's file."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.cache import SizedCache
from scrubgym.core.limits import MIN_ROWS
from scrubgym.core.streams import Stream
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.recipes.columns import AnyColumn, TextSpec
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.tables import TableSpec
from scrubgym.seeds.source_files import read_source
from scrubgym.seeds.spellings import plain_cells
from scrubgym.seeds.substitutes import Substitutes
from scrubgym.tables.checking import Breach, Checker
from scrubgym.tables.files.base import MAX_CACHED_BYTES
from scrubgym.tables.rules import Rules
from scrubgym.tables.rules.kinds.reference import Reference
from scrubgym.tables.table import Cell, Cells, Context, Indices, Mask, Table, is_null

_MAX_LINES_IN_A_NOTE = 5
_LOADERS: "SizedCache[_Loader]" = SizedCache(MAX_CACHED_BYTES)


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
    label: str
    rows: Table
    """Every row in plain form, with its line number in the file as its id."""
    dirt: tuple[Breach, ...]
    """The rule violations that the file already had. No task gets these rows."""
    usable: Table
    parents: tuple[tuple[Reference, "SourceRows"], ...]
    """The parent tables that are divided among the splits, each with its reference."""
    personal: bool
    is_ordered: bool
    """A rule is about the order of the rows, so a split takes a stretch of the file."""

    def shown(self, breach: Breach, row: int) -> Cell:
        """Return a dirty cell for quoting, or None if the table has personal columns.

        Such a cell may hold a name that slipped into the wrong column.
        """
        return self.rows[breach.column][row] if breach.column and not self.personal else None

    @cached_property
    def places(self) -> NDArray[np.float64]:
        """The lowest and the highest split position of each usable row, from 0 to 1.

        A row's position comes from a hash of its content. A parent's row goes into its children's
        tasks, so a child takes its parents' positions, and is in a split only if they all are.
        """
        places = np.full((2, len(self.usable)), np.nan)
        for rule, parent in self.parents:
            rows = positions_in(parent.usable[rule.key], self.usable[rule.column])
            low, high = np.append(parent.places, [[np.nan], [np.nan]], axis=1)[:, rows]
            places = np.array([np.fmin(places[0], low), np.fmax(places[1], high)])
        if self.is_ordered:
            in_order = (np.arange(len(self.usable)) + 0.5) / max(1, len(self.usable))
            places = np.where(np.isnan(places), in_order, places)
        if np.isnan(places).any():
            digests = [hashlib.sha256(repr(row).encode()).digest() for row in self.usable.tuples()]
            ranks = np.argsort(sorted(range(len(digests)), key=digests.__getitem__))
            places = np.where(np.isnan(places), (ranks + 0.5) / len(digests), places)
        return places

    def within(self, portion: Portion) -> Indices:
        low, high = self.places
        return np.flatnonzero((portion.start <= low) & (high < portion.end))

    def notes(self) -> Iterator[str]:
        for breach in self.dirt:
            lines = self.rows.ids[breach.rows][:_MAX_LINES_IN_A_NOTE].tolist()
            first = self.shown(breach, int(breach.rows.argmax()))
            rule = short(breach.rule)
            yield (
                f"{self.label}: {breach.count:,} of {len(self.rows):,} rows are left out for "
                f"breaking the rule that {rule[0].lower()}{rule[1:]}"
                f"{f', as {first[:40]!r} does' if first else ''} "
                f"(line {', '.join(map(str, lines))}{', ...' * (breach.count > len(lines))})."
            )


def short(rule: str) -> str:
    """Return a rule's wording without a lookup's map."""
    return rule.partition(": {")[0]


def positions_in(keys: Cells, cells: Cells) -> Indices:
    """Return the index of each cell in `keys`, or -1 where it is not there."""
    rows = {key: row for row, key in enumerate(keys.tolist())}
    return np.fromiter((rows.get(cell, -1) for cell in cells.tolist()), np.int64, len(cells))


def version_of(dataset: Dataset) -> str:
    """A cache key for a dataset's files. It changes when a file or a declaration does."""
    stamps = [
        (name, spec.model_dump(exclude={"rows"}), about.st_mtime_ns, about.st_size)
        for name, spec in dataset.tables.items()
        for about in (path.stat() for path in (spec.source, spec.dirty) if path)
    ]
    return repr(stamps)


def source_rows(dataset: Dataset, name: str) -> SourceRows:
    """The tables of a dataset are cached together, since a task may need all of them."""
    version = version_of(dataset)
    loader = _LOADERS.get(version) or _Loader(dataset)
    rows = loader.loaded(name)
    _LOADERS.put(version, loader, loader.nbytes)
    return rows


def sample_source(dataset: Dataset, name: str, size: int, portion: Portion, rng: Stream) -> Table:
    """Draw up to `size` usable rows from the portion: at random, or a run if they are ordered."""
    source = source_rows(dataset, name)
    if len(rows := source.within(portion)) < MIN_ROWS:
        advice = "Mark small parent tables `shared`" if source.parents else "Use a larger file"
        raise ScrubgymError(
            f"A split has only {len(rows)} of the {len(source.usable):,} usable rows of "
            f"{source.label}, and a task needs {MIN_ROWS}. {advice}, or use fewer splits."
        )
    if source.is_ordered:
        start = rng.randint(0, max(0, len(rows) - size))
        return source.usable.take(rows[start : start + size])
    return source.usable.take(rng.numpy.choice(rows, min(size, len(rows)), replace=False))


def referred_to(rules: Rules, table: Table, context: Context) -> Context:
    """Keep only the context rows that the rules read, since others may be another split's."""
    wanted = {name: np.zeros(len(other), np.bool_) for name, other in context.items()}
    for rule in rules.relations:
        for name, rows in rule.rows_read(table, context).items():
            wanted[name] |= rows
    return {name: other.take(wanted[name]) for name, other in context.items()}


def stored_columns(spec: TableSpec, path: Path) -> Table:
    """Read the declared columns, exactly as they are in the file."""
    stored = read_source(spec, path).table
    for column in spec.columns:
        if column not in stored.columns:
            hint = suggest(column, stored.columns)
            raise ScrubgymError(f"{path} has no column {column!r}. {hint}")
    return Table({column: stored[column] for column in spec.columns}, stored.ids)


def origin(dataset: Dataset, table: str, column: str) -> AnyColumn:
    """Return the declaration that gives a column's format, which is its own or its parent's."""
    for rule in dataset.rules[table].about(column):
        if source := rule.copied_from:
            return origin(dataset, source.table, source.column)
    return dataset.tables[table].columns[column]


def in_plain_form(dataset: Dataset, name: str, stored: Table) -> Table:
    columns = {}
    for column, cells in stored.columns.items():
        own, inherited = dataset.tables[name].columns[column], origin(dataset, name, column)
        plain = plain_cells(cells, own)
        columns[column] = plain if inherited is own else plain_cells(plain, inherited)
    return Table(columns, stored.ids)


class _Loader:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._loaded: dict[str, SourceRows] = {}
        self._tables: dict[str, Table] = {}
        self.nbytes = 0

    def loaded(self, name: str) -> SourceRows:
        if name not in self._loaded:
            self._loaded[name] = rows = self._load(name)
            self.nbytes += rows.rows.nbytes
        return self._loaded[name]

    def _load(self, name: str) -> SourceRows:
        spec, rules = self._dataset.tables[name], self._dataset.rules[name]
        table, personal = self._substituted(name), self._personal(name)
        parents = [(r, self.loaded(r.table)) for r in rules.references]
        context = {other: self._substituted(other) for other in rules.context_tables}
        dirt = _dirt(rules, table, context)
        dirt += tuple(filter(None, (_orphans(table, *parent) for parent in parents)))
        dirty = np.logical_or.reduce([np.zeros(len(table), np.bool_), *(b.rows for b in dirt)])
        divided = [(rule, p) for rule, p in parents if not self._dataset.tables[rule.table].shared]
        label = spec.source_table or Path(spec.source or "").name
        return SourceRows(
            label, table, dirt, table.take(~dirty), tuple(divided), bool(personal), rules.is_ordered
        )

    def _substituted(self, name: str) -> Table:
        if name not in self._tables:
            table = self._read(name)
            for column, provider in self._personal(name).items():
                replaced = self._substitutes.replaced(table[column], provider)
                table = table.with_cells({column: replaced})
            self._tables[name] = table
        return self._tables[name]

    def _read(self, name: str) -> Table:
        spec = self._dataset.tables[name]
        return in_plain_form(self._dataset, name, stored_columns(spec, Path(spec.source or "")))

    def _personal(self, name: str) -> dict[str, str]:
        specs = {c: origin(self._dataset, name, c) for c in self._dataset.tables[name].columns}
        return {c: s.fake for c, s in specs.items() if isinstance(s, TextSpec) and s.fake}

    @cached_property
    def _substitutes(self) -> Substitutes:
        real: dict[str, set[str]] = {}
        for name, spec in self._dataset.tables.items():
            if spec.source and (personal := self._personal(name)):
                table = self._read(name)
                for column, provider in personal.items():
                    real.setdefault(provider, set()).update(filter(None, table[column].tolist()))
        return Substitutes(real)


def firsts(table: Table) -> Mask:
    """Return a mask of the rows that repeat no earlier row."""
    seen: dict[object, int] = {}
    earliest = (seen.setdefault(row, position) for position, row in enumerate(table.tuples()))
    first: Mask = np.fromiter(earliest, np.int64, len(table)) == np.arange(len(table))
    return first


def _orphans(table: Table, rule: Reference, parent: SourceRows) -> Breach | None:
    """Return a violation for the rows whose parent rows are left out, if there are any."""
    known, usable = (
        positions_in(rows[rule.key], table[rule.column]) >= 0
        for rows in (parent.rows, parent.usable)
    )
    orphans = known & ~usable & ~is_null(table[rule.column])
    wording = f"`{rule.column}` refers to a clean row of `{rule.table}`"
    return (
        Breach(None, "inconsistent", wording, orphans, int(orphans.sum()))
        if orphans.any()
        else None
    )


def _dirt(rules: Rules, table: Table, context: Context) -> tuple[Breach, ...]:
    """Find the table's rule violations. Of identical rows, only the later ones are duplicates."""
    first, found = firsts(table), []
    for breach in Checker(rules, context).breaches(table.take(first)):
        rows = np.zeros(len(table), np.bool_)
        rows[first] = breach.rows
        found.append(replace(breach, rows=rows))
    if copies := int((~first).sum()):
        found.append(Breach(None, "repeated", "no row repeats an earlier one", ~first, copies))
    return tuple(found)
