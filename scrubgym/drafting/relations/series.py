"""Finds the rules that run down the rows: running balances, and gapless or ordered series."""

from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np

from scrubgym.drafting.headers import identifies
from scrubgym.drafting.labels import coded
from scrubgym.drafting.outline import DraftedRule, Outline, ReadingOptions
from scrubgym.drafting.relations.candidates import MIN_ROWS, NEARLY, adopt, candidates
from scrubgym.drafting.text import SpecKeys
from scrubgym.tables.arithmetic import Floats, instants
from scrubgym.tables.rules.groups import Series
from scrubgym.tables.table import floats

_MAX_COLUMNS = 30
_MAX_GROUPINGS = 8
_TRIAL_ROWS = 2000
_SECONDS_IN_A_DAY = 86_400


def find_series(outlines: Mapping[str, Outline], outline: Outline, reading: ReadingOptions) -> None:
    """A file is often sorted, so an order counts only beside a balance or within groups alone."""
    columns = dict(list(_quantities(outline, reading))[:_MAX_COLUMNS])
    whole = Series(np.zeros(outline.rows, np.int64))
    groupings = {(): whole} | {(n,): s for n, s in list(_groupings(outline, reading))}
    for within, series in groupings.items():
        steps = {n: v - series.before(v) for n, v in columns.items() if n not in within}
        has_balance = _find_balances(outlines, outline, reading, within, columns, steps)
        for name, step in steps.items():
            step = step[~np.isnan(step)]
            is_sorted = not (np.diff(columns[name]) < 0).any()
            if outline.is_derived(name) or (step > 0).sum() < MIN_ROWS or (step < 0).any():
                continue
            if (within and not is_sorted) or (has_balance and _is_date(outline, name)):
                keys = _rising(outline, name, step, columns[name][series.previous < 0])
                if keys and adopt(outlines, outline, _rule(keys, within), 0):
                    outline.require(*within)


def _is_date(outline: Outline, name: str) -> bool:
    return outline.profiles[name].type in ("date", "datetime")


def _quantities(outline: Outline, reading: ReadingOptions) -> Iterator[tuple[str, Floats]]:
    for name, found in candidates(outline, reading, "int", "float", "date", "datetime").items():
        unit = _SECONDS_IN_A_DAY if found.type == "date" else 1
        yield name, instants(found.valid) / unit if _is_date(outline, name) else floats(found.valid)


def _groupings(outline: Outline, reading: ReadingOptions) -> Iterator[tuple[str, Series]]:
    """Yield the columns that may divide the rows into series, such as accounts or stations."""
    kinds = candidates(outline, reading, "choice", "ref", "text", "int")
    names = [
        name
        for name, found in kinds.items()
        if found.type in ("choice", "ref") or identifies(name) or name in outline.key[:-1]
    ]
    for name in names[:_MAX_GROUPINGS]:
        values, codes = coded(kinds[name].valid)
        if 1 < len(values) <= outline.rows * 2 // 3:
            yield name, Series(codes + 1)


def _rule(keys: SpecKeys, within: tuple[str, ...], *inputs: str) -> DraftedRule:
    return DraftedRule(keys | ({"within": within[0]} if within else {}), (*within, *inputs))


def _rising(outline: Outline, name: str, steps: Floats, firsts: Floats) -> SpecKeys | None:
    is_whole = outline.profiles[name].type != "float"
    if is_whole and steps.min() == steps.max():
        keys: SpecKeys = {"rule": "gapless", "column": name}
        if outline.profiles[name].type == "int" and firsts.min() == firsts.max():
            keys["start"] = int(firsts[0])
        return keys | ({"step": int(steps[0])} if steps[0] != 1 else {})
    return {"rule": "ordered", "column": name} if _is_date(outline, name) else None


def _find_balances(
    outlines: Mapping[str, Outline],
    outline: Outline,
    reading: ReadingOptions,
    within: tuple[str, ...],
    columns: Mapping[str, Floats],
    steps: Mapping[str, Floats],
) -> bool:
    """Declare the columns that change by another's value in each row. Return whether any does."""
    found = False
    for name, amount in permutations([n for n in steps if not _is_date(outline, n)], 2):
        places = [outline.profiles[n].keys.get("decimals", 0) for n in (name, amount)]
        if outline.is_derived(name) or places[0] < places[1]:
            continue
        half = 0.5 * 10.0 ** -places[0]
        trial = np.abs(steps[name][:_TRIAL_ROWS] - columns[amount][:_TRIAL_ROWS]) < half
        if len(np.unique(columns[amount][:_TRIAL_ROWS][trial])) < MIN_ROWS:
            continue
        errors = np.abs(steps[name] - columns[amount])[columns[amount] != 0]
        holds, rows = int((errors < half).sum()), int((~np.isnan(errors)).sum())
        rule = _rule({"rule": "running_balance", "column": name, "of": amount}, within, amount)
        if adopt(outlines, outline, rule, reading.misses_allowed(rows)):
            outline.require(amount, *within)
            found = True
        elif holds >= NEARLY * rows:
            each = "".join(f" for each `{group}`" for group in within)
            outline.note_near_miss(
                f"`{name}` is a running balance of `{amount}`{each}", holds, rows
            )
    return found
