"""Scalings and encodings that a brief can request, and how to detect and undo them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from scrubgym.core.reuse import reusable
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.numbers import EXACT
from scrubgym.tables.table import Cell, Cells, Table, cells_of, floats, is_null

ScalingMethod = Literal["zscore", "minmax"]
EncodingMethod = Literal["label", "one_hot"]
Method = Literal[ScalingMethod, EncodingMethod]


@dataclass(frozen=True)
class Scaling:
    """The scaling `(value - centre) / spread`.

    The brief states both numbers, so the result does not depend on the order of the agent's
    repairs.
    """

    column: str
    method: ScalingMethod
    centre: str
    spread: str
    decimals: int
    """The number of decimals, which is enough to undo the scaling exactly."""
    transform: Literal["scaling"] = "scaling"

    @classmethod
    def fitted(cls, column: Column, cells: Cells, method: ScalingMethod) -> "Scaling | None":
        """Fit a scaling to the valid cells, or return None if they do not vary."""
        values = floats(cells[column.admitted(cells)])
        if len(values) == 0:
            return None
        if method == "zscore":
            figures, places = (values.mean(), values.std()), column.places + 2
        else:
            figures, places = (values.min(), np.ptp(values)), column.places
        centre, spread = (numbers.write(Decimal(float(figure)), places) for figure in figures)
        if not Decimal(spread):
            return None
        decimals = max(6, column.places + Decimal(spread).adjusted() + 2)
        return cls(column.name, method, centre, spread, decimals)

    @property
    def outputs(self) -> tuple[str, ...]:
        return (self.column,)

    def applied(self, table: Table) -> Table:
        scale = _scaler(self.centre, self.spread, self.decimals)
        return table.with_cells({self.column: cells_of(map(scale, table[self.column]))})

    def undone(self, table: Table, column: Column) -> Cells:
        unscale = _unscaler(self.centre, self.spread, column.places)
        return cells_of(map(unscale, table[self.column]))

    def is_applied(self, table: Table, column: Column, given: Cells) -> bool:
        """Whether the column is scaled, judged by whether unscaling makes more cells match the
        input.
        """
        now, before = floats(table[self.column]), floats(given)
        near = 0.5 * 10.0**-column.places
        unscaled = now * float(self.spread) + float(self.centre)
        return bool((abs(unscaled - before) < near).sum() > (abs(now - before) < near).sum())

    def describe(self) -> str:
        name = "z-score" if self.method == "zscore" else "min-max"
        return (
            f"Scale `{self.column}` ({name}): (value - {self.centre}) / {self.spread}, "
            f"to at least {self.decimals} decimals"
        ).replace("- -", "+ ")


@reusable
def _scaler(centre: str, spread: str, decimals: int) -> Callable[[Cell], Cell]:
    shift, unit = Decimal(centre), Decimal(spread)
    return _on_numbers(lambda n: EXACT.divide(EXACT.subtract(n, shift), unit), decimals)


@reusable
def _unscaler(centre: str, spread: str, decimals: int) -> Callable[[Cell], Cell]:
    shift, unit = Decimal(centre), Decimal(spread)
    return _on_numbers(lambda n: EXACT.fma(n, unit, shift), decimals)


def _on_numbers(change: Callable[[Decimal], Decimal], decimals: int) -> Callable[[Cell], Cell]:
    """Return a function that changes a cell if it is a number, and works each value out once."""

    @cache
    def changed(cell: Cell) -> Cell:
        value = numbers.exact(cell)
        return cell if value is None else numbers.write(change(value), decimals)

    return changed


@dataclass(frozen=True)
class Encoding:
    column: str
    method: EncodingMethod
    labels: tuple[str, ...]
    transform: Literal["encoding"] = "encoding"

    @property
    def outputs(self) -> tuple[str, ...]:
        if self.method == "label":
            return (self.column,)
        return tuple(f"{self.column}_{label}" for label in self.labels)

    def applied(self, table: Table) -> Table:
        cells = table[self.column]
        if self.method == "label":
            codes = {label: str(code) for code, label in enumerate(self.labels)}
            return table.with_cells({self.column: cells_of(codes.get(c, c) for c in cells)})
        indicators = {
            name: np.where(cells == label, "1", "0").astype(object)
            for name, label in zip(self.outputs, self.labels, strict=True)
        }
        return table.spliced([self.column], indicators)

    def undone(self, table: Table, column: Column) -> Cells:
        if self.method == "label":
            cells = table[self.column]
            labels = dict(enumerate(self.labels))
            return cells_of(map(labels.get, _whole(cells).tolist(), cells))
        columns = (table[name] for name in self.outputs)
        grid = np.array([c == "True" if holds_booleans(c) else _whole(c) for c in columns], float)
        one_hot = ((grid == 1).sum(axis=0) == 1) & ((grid == 0) | (grid == 1)).all(axis=0)
        decoded: Cells = cells_of(self.labels)[(grid == 1).argmax(axis=0)]
        decoded[~one_hot] = None
        return decoded

    def is_applied(self, table: Table, column: Column, given: Cells) -> bool:
        if self.method == "one_hot":
            return True  # The one-hot columns exist, and the input has none of them.
        known = ~is_null(given)
        as_codes = self.undone(table, column) == given
        return bool((as_codes & known).sum() > ((table[self.column] == given) & known).sum())

    def describe(self) -> str:
        if self.method == "label":
            codes = ", ".join(f"{label} = {code}" for code, label in enumerate(self.labels))
            return f"Label-encode `{self.column}` in place: {codes}"
        names = ", ".join(f"`{name}`" for name in self.outputs)
        return f"One-hot encode `{self.column}`: replace it by columns of 0 and 1 named {names}"


def holds_booleans(cells: Cells) -> bool:
    """Whether a column is `True` and `False` throughout, as `pandas.get_dummies` makes it."""
    return len(cells) > 0 and all(cell in ("True", "False") for cell in cells)


def _whole(cells: Cells) -> NDArray[np.float64]:
    return np.floor(floats(cells) + 0.5)


Transform = Annotated[Scaling | Encoding, Field(discriminator="transform")]


def apply_all(transforms: Sequence[Transform], table: Table) -> Table:
    for transform in transforms:
        table = transform.applied(table)
    return table
