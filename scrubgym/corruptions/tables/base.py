"""Base classes for table corruptions, which say where they apply and how to corrupt and repair."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum, auto
from functools import cache
from typing import ClassVar, Literal, Self

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.corruptions.registry import Corruption, kinds_of
from scrubgym.corruptions.tables.damage import Changes, Damage, Mark
from scrubgym.corruptions.tables.view import View
from scrubgym.tables.actions import ActionType, TableAction
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rule, Rules
from scrubgym.tables.table import Cells, Indices, cells_of, factorized, is_null

Topic = Literal[
    "missing", "format", "type", "outlier", "duplicate", "spelling", "consistency", "structure"
]
Mending = Iterator[TableAction]
"""The actions that `mend` yields. Each is applied to the table before the next is requested."""

_SPELLINGS = 40
"""The number of corrupted variants of one value. Beyond that they repeat, as in real data."""


class Stage(IntEnum):
    """The order of repairs. Each stage may assume that the earlier ones are complete."""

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
    """The rows into which faults may be injected, in the order in which to try them."""

    def __init__(self, runs: Iterator[Indices]) -> None:
        self._runs, self._ready = runs, next(runs)

    def take(self, count: int) -> Indices:
        """Return the next `count` rows, or fewer if there are no more."""
        while len(self._ready) < count and (run := next(self._runs, None)) is not None:
            self._ready = np.concatenate([self._ready, run])
        taken, self._ready = self._ready[:count], self._ready[count:]
        return taken


class TableCorruption(Corruption):
    family = "tabular"

    stage: ClassVar[Stage]
    topic: ClassVar[Topic]
    """The category of the fault, which decides the difficulties that draw it."""
    operations: ClassVar[tuple[ActionType, ...]]
    """The operations that the rubric counts as suitable for repairing its faults."""
    routine: ClassVar[bool] = False
    """Whether an operation's defaults repair it. Medium and hard tasks draw few such kinds."""
    share: ClassVar[float] = 1
    """Its number of faults in a drawn mix, relative to other kinds."""

    @abstractmethod
    def sites(self, rules: Rules) -> list[str | None]:
        """Return the columns in which its faults have a witness, or `[None]` if it adds rows."""

    @abstractmethod
    def inject(
        self, damage: Damage, at: str | None, rows: Candidates, count: int, rng: Stream
    ) -> int:
        """Inject up to `count` faults, trying `rows` in order, and return their number."""

    @abstractmethod
    def mend_all(self, view: View) -> Mending:
        """Find this kind's faults from public data alone, and yield the actions that repair them.

        The caller updates `view` after each action.
        """

    def stated_rules(self, column: Column) -> tuple[Rule, ...]:
        """Return any rules that the brief must add for a column that a recipe names in `at`.

        Raises ValueError if the corruption's options do not suit the column.
        """
        return ()

    def mark(self) -> Mark:
        """Return the description that is recorded with each fault of this kind."""
        return Mark(
            self.kind,
            self.operations,
            destroys=self.stage >= Stage.MAGNITUDE,
            bears_stacking=Stage.ENCODING <= self.stage <= Stage.TYPOS,
        )


class ColumnCorruption(TableCorruption):
    """A corruption that changes the cells of one column, a batch of rows at a time."""

    stacks: ClassVar[bool] = False
    """Whether it can be applied on top of another fault, with `where: stacked`."""

    @abstractmethod
    def fits(self, column: Column, rules: Rules) -> bool:
        """Whether a fault in this column could be repaired from the public half."""

    @abstractmethod
    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        """Corrupt the column in those of `rows` where that is possible, and return their number."""

    @abstractmethod
    def mend(self, view: View, column: Column) -> Mending:
        """Yield the actions that repair this kind of fault in the column, using only `view`."""

    def settled(self, column: Column, rules: Rules, rng: Stream) -> Self:
        """Return a copy with its unset options drawn, so that one column gets one style."""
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
    """A corruption that rewrites each cell on its own so that it breaks the column's rules."""

    @abstractmethod
    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        """Return the corrupted value, or None if the corruption does not apply to this value."""

    def damage(self, damage: Damage, column: Column, rows: Indices, rng: Stream) -> int:
        values = damage.cells(column, rows)
        distinct, places = factorized(values)
        if len(values) > _SPELLINGS * len(distinct):
            spellings = self._corrupted(np.tile(distinct, _SPELLINGS), column, rng)
            chosen = rng.numpy.integers(_SPELLINGS, size=len(values))
            corrupted = spellings.reshape(_SPELLINGS, -1)[chosen, places]
        else:
            corrupted = self._corrupted(values, column, rng)
        visible = ~is_null(corrupted)
        return damage.write(self.mark(), column, Changes(rows[visible], corrupted[visible]))

    def _corrupted(self, values: Iterable[str], column: Column, rng: Stream) -> Cells:
        """Corrupt each value, giving None where that fails or the result still passes the rules."""
        corrupted = (self.spoil(value, column, rng) for value in values)
        return cells_of(None if column.admits(value) else value for value in corrupted)


class RowCorruption(TableCorruption):
    """A corruption that adds rows which do not belong in the table."""

    @abstractmethod
    def fits(self, rules: Rules) -> bool: ...

    @abstractmethod
    def add(self, damage: Damage, row: int, rng: Stream) -> None:
        """Add one row. `row` is the position of a clean row that may be copied."""

    def sites(self, rules: Rules) -> list[str | None]:
        return [None] if self.fits(rules) else []

    def inject(
        self, damage: Damage, at: str | None, rows: Candidates, count: int, rng: Stream
    ) -> int:
        taken = rows.take(count).tolist()
        for row in taken:
            self.add(damage, row, rng)
        return len(taken)


@cache
def table_corruptions() -> Mapping[str, type[TableCorruption]]:
    return kinds_of(TableCorruption)  # type: ignore[type-abstract]
