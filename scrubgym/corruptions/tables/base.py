"""What a table corruption declares: where it fits, its damage, and how it is mended."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum, auto
from typing import ClassVar, Literal, Self

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.registry import Corruption, kinds_of
from scrubgym.corruptions.tables.damage import Changes, Damage, Mark
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.actions import ActionType, TableAction
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cells, Indices, cells_of, factorized, is_null

Topic = Literal[
    "missing", "format", "type", "outlier", "duplicate", "spelling", "consistency", "structure"
]
Mending = Iterator[TableAction]

_SPELLINGS = 40
"""A value that is damaged more often than this repeats its faults, as it would in real data."""


class Stage(IntEnum):
    """The order of mending. Each stage may rely on the ones before it being done."""

    STRAY_ROWS = auto()
    LAYOUT = auto()
    COPIES = auto()
    SPACING = auto()
    ENCODING = auto()
    FORMAT = auto()
    SHORTENING = auto()
    TYPOS = auto()
    MAGNITUDE = auto()
    LOSS = auto()
    LOOKUPS = auto()
    FORMULAS = auto()


class Candidates:
    """The rows in which faults may land, in the order in which to try them."""

    def __init__(self, runs: Iterator[Indices]) -> None:
        self._runs, self._ready = runs, next(runs)

    def take(self, count: int) -> Indices:
        """The next rows. There are fewer than `count` only at the end."""
        while len(self._ready) < count and (run := next(self._runs, None)) is not None:
            self._ready = np.concatenate([self._ready, run])
        taken, self._ready = self._ready[:count], self._ready[count:]
        return taken


class TableCorruption(Corruption):
    family = "tabular"

    stage: ClassVar[Stage]
    topic: ClassVar[Topic]
    """Decides which difficulties draw it."""
    operations: ClassVar[tuple[ActionType, ...]]
    """The operations that suit its faults, for the rubric."""
    routine: ClassVar[bool] = False
    """An operation on its defaults mends it. Medium and hard tasks draw few of these."""
    share: ClassVar[float] = 1
    """Its number of faults in a drawn mix, relative to other kinds."""

    @abstractmethod
    def sites(self, rules: Rules) -> list[str | None]:
        """The columns in which its faults have a witness; `[None]` if it adds whole rows."""

    @abstractmethod
    def inject(
        self, damage: Damage, at: str | None, rows: Candidates, count: int, rng: Stream
    ) -> int:
        """Leave up to `count` faults, trying `rows` in order. Returns how many it left."""

    @abstractmethod
    def mend_all(self, view: View) -> Mending:
        """Find its faults from public data alone, and mend them. `view` follows each action."""

    def mark(self) -> Mark:
        return Mark(
            self.kind,
            self.operations,
            destroys=self.stage >= Stage.MAGNITUDE,
            bears_stacking=Stage.ENCODING <= self.stage <= Stage.TYPOS,
        )


class ColumnCorruption(TableCorruption):
    """Damages the cells of one column, a batch of rows at a time."""

    stacks: ClassVar[bool] = False
    """It can land on top of another fault, with `where: stacked`."""

    @abstractmethod
    def fits(self, column: Column, rules: Rules) -> bool: ...

    @abstractmethod
    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        """Damage those of these rows that can take it, and return how many those were."""

    @abstractmethod
    def mend(self, view: View, column: Column) -> Mending: ...

    def settled(self, column: Column, rules: Rules, rng: Stream) -> Self:
        """This corruption with its open options drawn, so that one column gets one habit."""
        return self

    def sites(self, rules: Rules) -> list[str | None]:
        return [column.name for column in rules.columns if self.fits(column, rules)]

    def inject(
        self, damage: Damage, at: str | None, rows: Candidates, count: int, rng: Stream
    ) -> int:
        column = damage.rules[str(at)]
        settled = self.settled(column, damage.rules, rng)
        done = 0
        while len(batch := rows.take(count - done)):
            done += settled.damage(damage, column, batch, rng)
        return done

    def mend_all(self, view: View) -> Mending:
        for column in view.columns():
            if view.is_suspect(column) and self.fits(column, view.rules):
                yield from self.mend(view, column)


class CellCorruption(ColumnCorruption):
    """Rewrites each cell on its own, into a value that breaks the column's rules."""

    @abstractmethod
    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        """The damaged value, or None if this one cannot take the fault."""

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        values = damage.cells(column, rows)
        distinct, places = factorized(values)
        if len(values) > _SPELLINGS * len(distinct):
            spellings = self._spoilt(np.tile(distinct, _SPELLINGS), column, rng)
            chosen = rng.numpy.integers(_SPELLINGS, size=len(values))
            spoilt = spellings.reshape(_SPELLINGS, -1)[chosen, places]
        else:
            spoilt = self._spoilt(values, column, rng)
        visible = ~is_null(spoilt)
        return damage.write(self.mark(), column, Changes(rows[visible], spoilt[visible]))

    def _spoilt(self, values: Iterable[str], column: Column, rng: Stream) -> Cells:
        """None for each value that did not take the fault, or that does not show it."""
        spoilt = (self.spoil(value, column, rng) for value in values)
        return cells_of(None if column.admits(value) else value for value in spoilt)


class RowCorruption(TableCorruption):
    """Adds rows that do not belong."""

    @abstractmethod
    def fits(self, rules: Rules) -> bool: ...

    @abstractmethod
    def add(self, damage: Damage, row: int, rng: Stream) -> None:
        """Add one row. `row` is an undamaged one that it may copy."""

    def sites(self, rules: Rules) -> list[str | None]:
        return [None] if self.fits(rules) else []

    def inject(
        self, damage: Damage, at: str | None, rows: Candidates, count: int, rng: Stream
    ) -> int:
        taken = rows.take(count).tolist()
        for row in taken:
            self.add(damage, row, rng)
        return len(taken)


def table_corruptions() -> Mapping[str, type[TableCorruption]]:
    return kinds_of(TableCorruption)  # type: ignore[type-abstract]
