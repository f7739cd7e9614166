"""A table that is being corrupted. It records each fault, and protects the faults' witnesses."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scrubgym.core.ledger import Ledger, LedgerEntry, Repair
from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.damaged import Damaged
from scrubgym.corruptions.tables.evidence import Evidence
from scrubgym.corruptions.tables.guessing import EvenOdds
from scrubgym.corruptions.tables.witnesses import Witnesses
from scrubgym.tables.columns import Column, FillPolicy
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Cells, Indices, Mask, Table, cells_of, is_null
from scrubgym.tables.task import TableSeed


@dataclass(frozen=True)
class Mark:
    """What the ledger and the guards need to know about the corruption behind a change."""

    kind: str
    operations: tuple[str, ...]
    destroys: bool
    """Whether the clean value cannot be read from the cell, so that its witnesses must be kept."""
    bears_stacking: bool
    fills_gaps: bool = False
    """Whether it writes into the cells that are empty in the clean table, and into no others."""


@dataclass(frozen=True)
class Changes:
    """New values for some rows of one column."""

    rows: Indices
    values: Cells

    @classmethod
    def of(cls, dirty: "Changes | Mapping[int, Cell]") -> "Changes":
        if isinstance(dirty, Changes):
            return dirty
        return cls(np.fromiter(dirty, np.int64), cells_of(dirty.values()))

    def where(self, kept: Mask | Sequence[bool]) -> "Changes":
        mask = np.asarray(kept, np.bool_)
        return self if mask.all() else Changes(self.rows[mask], self.values[mask])

    def items(self) -> Iterator[tuple[int, Cell]]:
        return zip(self.rows.tolist(), self.values.tolist(), strict=True)


@dataclass
class _Faults:
    """A ledger entry under construction. Rows are positions in the seed, then in the added rows."""

    rows: list[Indices] = field(default_factory=list)
    clean: list[Cell] = field(default_factory=list)
    dirty: list[Cell] = field(default_factory=list)


def can_lose(column: Column, rules: Rules) -> bool:
    """Whether a value can be destroyed and still leave one right answer."""
    if column.name in rules.key:
        return False
    if rules.witness(column.name):
        return True
    if column.if_lost == "drop" and rules.compares_rows:
        return False
    if column.if_lost in ("empty", "drop"):
        return rules.linked(column.name) == [column.name]
    return column.if_lost is not None and rules.is_free(column.name)


class Damage:
    def __init__(self, seed: TableSeed, stated: Rules, knowable: Rules) -> None:
        """Start from a clean seed.

        `knowable` is `stated` plus the rules that can be inferred from the seed. No other rule can
        be a witness.
        """
        self.rules = knowable
        self.clean, self.context = seed.table, seed.context
        self.witnesses = Witnesses(knowable, seed.table, seed.context)
        self._seed, self._stated = seed, stated
        self._evidence = Evidence(seed.table, stated, knowable)
        self._cells = {name: cells.copy() for name, cells in seed.table.columns.items()}
        self._added: list[Sequence[Cell]] = []
        self._between: list[tuple[int, int]] = []  # The seed's rows between which each is inserted.
        self._odds: dict[str, EvenOdds] = {}
        self._faults: dict[tuple[Mark, str | None, Repair], _Faults] = {}

        def masks() -> dict[str, Mask]:
            return {name: np.zeros(len(seed.table), np.bool_) for name in self._cells}

        self._hit, self._stackable = masks(), masks()
        self._reserved = np.zeros(len(seed.table), np.bool_)
        for decoy in seed.decoys:
            self._hit[decoy.at][int(decoy.place)] = True

    def open_rows(self, mark: Mark, at: str | None) -> Mask:
        """Return a mask of the rows that this corruption may still change."""
        if at is None:
            return self._untouched()
        taken = self._hit[at] | self._reserved
        if self.rules[at].nullable:
            taken |= is_null(self._cells[at]) != mark.fills_gaps
        return ~(taken | self.witnesses.needed[at]) if mark.destroys else ~taken

    def stackable_rows(self, at: str) -> Mask:
        return self._stackable[at]

    def guessable_share(self, mark: Mark, at: str | None) -> float:
        """Return the share of such faults that the column's commonest value would repair."""
        if at is None:
            return 0
        column, cells = self.rules[at], self.clean[at]
        ((commonest, copies),) = Counter(cells.tolist()).most_common(1)
        policy = column.if_lost if mark.destroys and not self.rules.witness(at) else None
        filler = column.statistic(policy, cells) if policy in ("median", "mean", "mode") else None
        return 1 if filler and filler == column.canonical(commonest) else copies / len(cells)

    def cells(self, column: Column, rows: Indices) -> Cells:
        return self._cells[column.name][rows]

    def values(self, column: Column, rows: Indices) -> Iterator[tuple[int, str]]:
        return zip(rows.tolist(), self.cells(column, rows).tolist(), strict=True)

    def write(
        self,
        mark: Mark,
        column: Column,
        dirty: Changes | Mapping[int, Cell],
        repair: Repair = "restore",
    ) -> int:
        """Change cells by row and return how many changed. Cells needed as evidence are skipped."""
        changes, name = Changes.of(dirty), column.name
        changes = changes.where(changes.values != self.cells(column, changes.rows))
        if mark.destroys:
            changes = changes.where(self.witnesses.isolated(name, changes.rows))
        if self._evidence.has_budget(name):
            spend = self._evidence.spend
            changes = changes.where([spend(row, {name: value}) for row, value in changes.items()])
        self._put(mark, name, changes, repair)
        return len(changes.rows)

    def write_together(self, mark: Mark, row: int, dirty: Mapping[str, Cell]) -> bool:
        """Change several cells of one row, either all or none, and return whether they changed."""
        if any(self._hit[name][row] for name in dirty) or not self._evidence.spend(row, dirty):
            return False
        for name, value in dirty.items():
            self._put(mark, name, Changes.of({row: value}), "restore")
        return True

    def exchange(self, mark: Mark, column: Column, first: int, second: int) -> bool:
        """Give two rows each other's value in one column, unless either cell is not open."""
        name, rows = column.name, np.array([first, second])
        changes = Changes(rows, self.cells(column, rows)[::-1])
        taken = self._hit[name][rows] | self._reserved[rows] | self.witnesses.needed[name][rows]
        if taken.any() or len({column.canonical(v) for v in changes.values} - {None}) < 2:
            return False
        if not all(self._evidence.spend(row, {name: value}) for row, value in changes.items()):
            return False
        self._put(mark, name, changes, "restore")
        return True

    def destroy(
        self,
        mark: Mark,
        column: Column,
        dirty: Changes | Mapping[int, Cell],
        policy: FillPolicy | None = None,
    ) -> int:
        """Overwrite values for good. The answer follows their witness, or else a policy.

        That is the column's own, unless `policy` gives another.
        """
        changes, policy = Changes.of(dirty), policy or column.if_lost
        changes = changes.where(self.witnesses.isolated(column.name, changes.rows))
        if not len(changes.rows):
            return 0
        if self.rules.witness(column.name):
            changes = changes.where(self.witnesses.restorable(column, changes.rows, changes.values))
            operations = tuple(dict.fromkeys((*mark.operations, "correct_values")))
            return self.write(replace(mark, operations=operations), column, changes)
        if policy == "drop":
            changes = changes.where(self._untouched()[changes.rows])
        if column.name not in self._odds:
            self._odds[column.name] = EvenOdds(column, self.clean[column.name])
        changes = changes.where(self._odds[column.name].allowed(changes.rows))
        if policy == "drop":
            self._reserved[changes.rows] = True
        return self.write(mark, column, changes, policy or "restore")

    def add_row(
        self,
        mark: Mark,
        cells: Sequence[Cell],
        copy_of: int | None = None,
        *,
        before: bool | None = None,
    ) -> None:
        """Add a surplus row. `before` puts a copy before its original, or else after it."""
        between = -1, len(self.clean)
        if copy_of is not None and before is not None:
            between = (-1, copy_of) if before else (copy_of, len(self.clean))
        if copy_of is not None and self.rules.is_ordered:  # Either copy may be the one that stays.
            between = (copy_of - 1, copy_of) if before else (copy_of, copy_of + 1)
        self._between.append(between)
        faults = self._faults.setdefault((mark, None, "drop"), _Faults())
        faults.rows.append(np.array([len(self.clean) + len(self._added)]))
        faults.clean.append(None if copy_of is None else str(copy_of))
        faults.dirty.append(None)
        self._added.append(cells)
        if copy_of is not None:
            self._reserved[copy_of] = True

    def units_by_kind(self) -> dict[str, int]:
        units: dict[str, int] = {}
        for (mark, _, _), faults in self._faults.items():
            units[mark.kind] = units.get(mark.kind, 0) + len(faults.dirty)
        return units

    def finish(self, rng: Stream, *, own_mix: bool) -> Damaged:
        """Insert the added rows at random among the seed's shuffled rows, and number them all."""
        ids, columns = self._ids(rng), self._cells
        if self._added:
            order, added = np.argsort(ids), map(cells_of, zip(*self._added, strict=True))
            columns = {
                name: np.concatenate([cells, more])[order]
                for (name, cells), more in zip(columns.items(), added, strict=True)
            }
        dirty = Table.numbered(columns)
        entries = tuple(_entry(*key, faults, ids) for key, faults in self._faults.items())
        decoys = tuple(replace(d, place=int(ids[int(d.place)])) for d in self._seed.decoys)
        return Damaged(dirty, Ledger(entries, decoys, own_mix), self.clean, ids, self._stated)

    def _untouched(self) -> Mask:
        untouched: Mask = ~np.logical_or.reduce([self._reserved, *self._hit.values()])
        return untouched

    def _put(self, mark: Mark, name: str, changes: Changes, repair: Repair) -> None:
        if not len(rows := changes.rows):
            return
        faults = self._faults.setdefault((mark, name, repair), _Faults())
        faults.rows.append(rows)
        faults.clean += self._cells[name][rows].tolist()
        faults.dirty += changes.values.tolist()
        self._cells[name][rows] = changes.values
        self._hit[name][rows] = True
        self._stackable[name][rows] = mark.bears_stacking
        if mark.destroys:
            self.witnesses.keep(name, rows)

    def _ids(self, rng: Stream) -> Indices:
        if not self._added:
            return np.arange(1, len(self.clean) + 1)
        added = rng.numpy.uniform(*np.transpose(self._between))
        order = np.argsort(np.concatenate([np.arange(len(self.clean)), added]), kind="stable")
        ids = np.empty(len(order), np.int64)
        ids[order] = np.arange(1, len(order) + 1)
        return ids


def _entry(
    mark: Mark, at: str | None, repair: Repair, faults: _Faults, ids: Indices
) -> LedgerEntry:
    clean = faults.clean if at else [row and str(ids[int(row)]) for row in faults.clean]
    places = tuple(ids[np.concatenate(faults.rows)].tolist())
    return LedgerEntry(
        mark.kind, at, repair, mark.operations, places, tuple(clean), tuple(faults.dirty)
    )
