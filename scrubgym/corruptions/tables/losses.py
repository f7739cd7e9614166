"""Repairs values that cannot be read from their own cell, using a range, a witness or a policy."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from scrubgym.corruptions.tables.view import View, correct_rows
from scrubgym.tables import numbers
from scrubgym.tables.actions import TableAction, act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cell, Mask, is_null
from scrubgym.tables.text import looks_blank

_FACTORS = (Decimal(-1), *(Decimal(10) ** power for power in range(-9, 10) if power))


def has_range(column: Column) -> bool:
    return column.is_number and column.min is not None and column.max is not None


def restoring_factors(value: str, column: Column) -> list[Decimal]:
    """Return each factor, -1 or a power of ten, that brings a number exactly into range."""
    if (number := numbers.exact(value)) is None:
        return []
    low, high = column.bounds
    products = ((factor, numbers.EXACT.multiply(number, factor)) for factor in _FACTORS)
    return [
        factor
        for factor, product in products
        if low <= float(product) <= high
        and product == Decimal(numbers.write(product, column.places))
    ]


def may_be_restored(values: NDArray[np.float64], column: Column) -> Mask:
    """Return a mask of the numbers that are in range or, as floats, can be scaled into it."""
    step = 10.0**-column.places
    low, high = (bound / step for bound in column.bounds)
    steps = np.outer([1.0, *map(float, _FACTORS)], values / step)
    inside = (low - 0.5 <= steps) & (steps <= high + 0.5)
    near = steps[1:][inside[1:]]
    inside[1:][inside[1:]] = np.abs(near - near.round()) <= np.abs(near) * 1e-14
    restorable: Mask = np.logical_or.reduce(inside)
    return restorable


def outside(view: View, column: Column) -> list[str]:
    """Return the well-formed numbers that are outside the column's range, except placeholders."""
    return [v for v in view.suspects(column) if column.is_typed(v) and not looks_blank(v)]


def rescale(view: View, column: Column) -> Iterator[TableAction]:
    """Repair the out-of-range numbers that have a witness or exactly one restoring factor."""
    values = outside(view, column)
    if view.rules.witness(column.name):
        yield from recover(view, column, view.rows_with(column, values))
        return
    by_factor: dict[Decimal, list[str]] = {}
    for value in values:
        if len(factors := restoring_factors(value, column)) == 1:
            by_factor.setdefault(factors[0], []).append(value)
    for factor, scaled in by_factor.items():
        change = f"/ {1 / factor:f}" if 0 < factor < 1 else f"* {factor:f}"
        formula = f"`{column.name}` {change}"
        yield from correct_rows(column, view.rows_with(column, scaled), formula=formula)


def refill(view: View, column: Column, lost: Sequence[Cell]) -> Iterator[TableAction]:
    """Repair the cells that hold one of the values in `lost`, which are placeholders or None."""
    if not view.rows_with(column, lost):
        return
    witness, tokens = view.rules.witness(column.name), list(filter(None, lost))
    if witness in (None, view.stated.derivation(column.name)):
        strategy = "rule" if witness else column.if_lost
        yield act("fix_missing_values", column.name, strategy=strategy, tokens=tokens)
    yield from recover(view, column, view.rows_with(column, lost))


def recover(view: View, column: Column, ids: Sequence[int]) -> Iterator[TableAction]:
    """Work out the cells with these `_row` ids, each from the first rule that gives it a value."""
    left = np.isin(view.table.ids, ids)
    for rule in view.rules.witnesses(column.name):
        if not len(rows := np.flatnonzero(left)):
            return
        solved = rows[~is_null(rule.solve_rows(view.table, column, view.context, rows))]
        left[solved] = False
        yield from correct_rows(column, view.table.ids[solved].tolist(), **rule.repair(column.name))


def rederive(view: View, column: Column) -> Iterator[TableAction]:
    """Recompute a column where its rules blame it, after doing so for all that it depends on."""
    for name in _inputs_first(view.rules, column.name, set()):
        for rule in view.rules.about(name):
            if not (rule.solves(name) and view.is_suspect(result := view.rules[name])):
                continue
            if not (blamed := rule.blamed(view.table, result, view.context)).any():
                continue
            if rule.is_conditional or rule.scope in ("group", "series"):
                yield from correct_rows(result, view.rows(blamed), **rule.repair(name))
            else:
                yield act("correct_values", name, **rule.repair(name))


def _inputs_first(rules: Rules, name: str, seen: set[str]) -> Iterator[str]:
    if name not in seen:
        seen.add(name)
        for source in (source for rule in rules.about(name) for source in rule.inputs):
            yield from _inputs_first(rules, source, seen)
        yield name
