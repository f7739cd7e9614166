"""Infers the rules between a table's columns: formulas, lookups and the order of dates."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from scrubgym.drafting.headers import identifies
from scrubgym.drafting.labels import MAX_LABELS, MIN_ROWS_PER_LABEL, coded, is_free_text
from scrubgym.drafting.outline import Outline, Profile, ReadingOptions
from scrubgym.tables.rules.kinds.formula import ROUNDING
from scrubgym.tables.table import floats, is_null

Numbers = NDArray[np.float64]

_MIN_ROWS = 10
_TRIAL_ROWS = 40
_MAX_COLUMNS_FOR_TRIPLES = 30
_OPERATORS: dict[str, np.ufunc] = {"sum": np.add, "product": np.multiply}
_BETTER_THAN_GUESSING = 10


def find_dependencies(outline: Outline, reading: ReadingOptions) -> None:
    _find_formulas(outline, reading)
    _find_lookups(outline, reading)
    _find_orders(outline, reading)


def _candidates(outline: Outline, reading: ReadingOptions, *types: str) -> dict[str, Profile]:
    """Return the columns of these types that are full enough to take part in a rule.

    The clean side of a pair has no errors, so there one empty cell rules a column out.
    """
    return {
        name: found
        for name, found in outline.profiles.items()
        if found.type in types
        and ("nullable" not in found.keys if reading.purpose == "pair" else found.is_filled)
    }


def _find_formulas(outline: Outline, reading: ReadingOptions) -> None:
    varying = {
        name: found
        for name, found in _candidates(outline, reading, "int", "float").items()
        if found.keys["min"] < found.keys["max"] and not identifies(name)
    }
    if len(varying) < 3:
        return
    names = list(varying)
    values = np.array([floats(found.valid) for found in varying.values()])
    steps = np.array([10.0 ** -found.keys.get("decimals", 0) for found in varying.values()])
    for result, operator, operands in _likely_formulas(values, steps):
        name, inputs = names[result], [names[operand] for operand in operands]
        if outline.inputs(name) or any(outline.depends(other, name) for other in inputs):
            continue
        if _holds(values[result], operator, values[list(operands)], steps[result], reading):
            varying[name].keys[operator] = inputs
            outline.require(name, *inputs)


def _likely_formulas(values: Numbers, steps: Numbers) -> Iterator[tuple[int, str, tuple[int, ...]]]:
    """Yield the formulas that fit most of the rows with the fewest zeros, since zeros fit any."""
    fullness = np.count_nonzero(np.nan_to_num(values), axis=0)
    trial = values[:, np.argsort(-fullness, kind="stable")[:_TRIAL_ROWS]]
    sizes = (2, 3) if len(values) <= _MAX_COLUMNS_FOR_TRIPLES else (2,)
    for operator, combine in _OPERATORS.items():
        for operands in (c for size in sizes for c in combinations(range(len(values)), size)):
            fits = _fits(trial, combine.reduce(trial[list(operands)]), steps[:, None])
            for result in np.flatnonzero(fits.mean(axis=1) > 0.6).tolist():
                if result not in operands:
                    yield result, operator, operands


def _fits(result: Numbers, expected: Numbers, step: Numbers | float) -> NDArray[np.bool_]:
    return np.abs(result - expected) <= ROUNDING * (step + np.abs(expected) * 1e-12)


def _holds(
    result: Numbers, operator: str, operands: Numbers, step: float, reading: ReadingOptions
) -> bool:
    """Whether the formula holds and each operand affects the result in enough rows.

    Without the second test, a column of zeros would be a term of every sum.
    """
    expected = _OPERATORS[operator].reduce(operands)
    informative = ~np.isnan(result + expected) & ((result != 0) | (expected != 0))
    fits = _fits(result, expected, step)
    counted = (
        informative & (np.abs(row - _OPERATORS[operator].identity) > step / 2) for row in operands
    )
    return bool(
        informative.sum() >= _MIN_ROWS
        and (informative & ~fits).sum() <= reading.misses_allowed(int(informative.sum()))
        and all(rows.sum() >= 3 and fits[rows].mean() >= 0.9 for rows in counted)
    )


def _find_lookups(outline: Outline, reading: ReadingOptions) -> None:
    """Make each label column a lookup of the column with the fewest labels that determines it."""
    columns = {}
    for name, found in _candidates(outline, reading, "choice", "int").items():
        if name not in outline.key and (found.type == "choice" or identifies(name)):
            labels, codes = coded(found.valid)
            if 1 < len(labels) <= min(MAX_LABELS, outline.rows // MIN_ROWS_PER_LABEL):
                columns[name] = labels, codes
    for name in [name for name in reversed(columns) if outline.profiles[name].type == "choice"]:
        results, result_codes = columns[name]
        fitting = []
        for source, (labels, codes) in columns.items():
            both = (codes >= 0) & (result_codes >= 0)
            pairs = np.bincount(
                codes[both] * len(results) + result_codes[both],
                minlength=len(labels) * len(results),
            ).reshape(len(labels), len(results))
            misses, guessed = both.sum() - pairs.max(axis=1).sum(), pairs.sum(axis=0).max()
            if (
                not outline.depends(source, name)
                and not is_free_text(source, labels)
                and pairs.any(axis=1).all()
                and misses <= reading.misses_allowed(int(both.sum()) // 2)
                and max(1, misses) * _BETTER_THAN_GUESSING <= both.sum() - guessed
            ):
                mapping = dict(zip(labels, np.take(results, pairs.argmax(axis=1)), strict=True))
                fitting.append(((misses, len(labels)), source, mapping))
        if fitting:
            _, source, mapping = min(fitting, key=lambda found: found[0])
            _declare_lookup(outline, name, source, {k: str(v) for k, v in sorted(mapping.items())})


def _declare_lookup(outline: Outline, name: str, source: str, mapping: dict[str, str]) -> None:
    if outline.profiles[source].type == "int":
        if outline.profiles[source].spelling:
            return
        retype(outline.profiles[source], type="choice", values=list(mapping))
    retype(outline.profiles[name], type="lookup", of=source, map=mapping)
    outline.require(name, source)
    # Labels that the lookup never gives are no longer valid, so dependent maps lose them too.
    pending = [name]
    for changed in pending:
        labels = set(outline.profiles[changed].keys["map"].values())
        for other, found in outline.profiles.items():
            if found.keys.get("of") == changed:
                found.keys["map"] = {k: v for k, v in found.keys["map"].items() if k in labels}
                pending.append(other)
    if "map" in (keys := outline.profiles[source].keys):
        labels = set(keys["map"].values())
        outline.profiles[name].keys["map"] = {k: v for k, v in mapping.items() if k in labels}


def retype(found: Profile, **keys: object) -> None:
    """Replace the column's declaration, keeping the keys that apply to every type."""
    found.keys = keys | {
        k: v for k, v in found.keys.items() if k in ("trim", "empty_as", "nullable")
    }


def _find_orders(outline: Outline, reading: ReadingOptions) -> None:
    """Declare each date to be `after` the nearest date column that it never precedes."""
    dated = {n: p for n, p in outline.profiles.items() if p.type in ("date", "datetime")}
    if len(dated) < 2:
        return
    moments = {
        name: np.array(found.valid.tolist(), "datetime64[s]") for name, found in dated.items()
    }
    for name, found in dated.items():
        gaps = {}
        for other, start in _candidates(outline, reading, found.type, "datetime").items():
            both = ~(is_null(found.valid) | is_null(start.valid))
            unit = "datetime64[D]" if found.type == "date" else "datetime64[s]"
            gap = (moments[name][both] - moments[other][both].astype(unit)).astype(np.int64)
            if (
                (gap > 0).sum() >= _MIN_ROWS
                and (gap < 0).sum() <= reading.misses_allowed(len(gap))
                and not outline.depends(other, name)
            ):
                gaps[other] = float(np.median(gap))
        if gaps:
            found.keys["after"] = min(gaps, key=gaps.__getitem__)
            outline.require(found.keys["after"])
