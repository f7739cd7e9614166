"""Finds the values that come from other tables: totals of child rows, and values as of a date."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from scrubgym.drafting.headers import identifies, words_of
from scrubgym.drafting.outline import DraftedRule, Outline, ReadingOptions
from scrubgym.drafting.relations.candidates import MIN_ROWS, NEARLY, adopt, candidates
from scrubgym.drafting.writing import ancestors
from scrubgym.seeds.sources import positions_in
from scrubgym.tables.table import floats

_MIN_SHARE_KNOWN = 0.9


def find_totals(outlines: Mapping[str, Outline], parent: Outline, reading: ReadingOptions) -> None:
    links = [
        (c, via) for c in outlines.values() for via, to in c.parents.items() if to == parent.name
    ]
    for child, via in links:
        rows = positions_in(parent.profiles[parent.key[0]].valid, child.profiles[via].valid)
        amounts = {name: floats(child.profiles[name].valid) for name in _amounts(child, reading)}
        sums = {
            of: np.bincount(rows + 1, np.nan_to_num(values), parent.rows + 1)[1:]
            for of, values in {**amounts, "": np.ones(child.rows)}.items()
        }
        for name, (of, total) in product(_amounts(parent, reading), sums.items()):
            found = parent.profiles[name]
            fits = np.abs(floats(found.valid) - total) < 0.5 * 10.0 ** -found.keys.get(
                "decimals", 0
            )
            # A parent with one child fits a copied value just as well.
            shown = fits & (sums[""] > 1)
            if (
                parent.is_derived(name)
                or shown.sum() < MIN_ROWS
                or len(np.unique(total[shown])) < 2
            ):
                continue
            keys = {"rule": "total", "column": name, "table": child.name, "of": of, "via": via}
            rule = DraftedRule({key: value for key, value in keys.items() if value}, parent.key)
            allowed = reading.misses_allowed(parent.rows)
            if fits.mean() >= NEARLY and not adopt(outlines, parent, rule, allowed):
                what = f"sum of `{of}` over" if of else "number of"
                wording = f"`{name}` is the {what} its rows in {child.label}"
                parent.note_near_miss(wording, int(fits.sum()), parent.rows)


def _amounts(outline: Outline, reading: ReadingOptions) -> list[str]:
    numbers = candidates(outline, reading, "int", "float")
    return [name for name in numbers if name not in outline.key and not identifies(name)]


def find_as_of(outlines: Mapping[str, Outline], outline: Outline, reading: ReadingOptions) -> None:
    """Look in each table that has a row for every change of a value, as a price list has."""
    allowed = reading.misses_allowed(outline.rows)
    for history in outlines.values():
        if history is outline or history.rows >= outline.rows:
            continue
        if outline.name in ancestors(outlines, history.name):
            continue
        for rule in _likely_lookups(outline, history, reading):
            if not outline.is_derived(rule.column) and adopt(outlines, outline, rule, allowed):
                outline.require(*rule.inputs)


def _likely_lookups(
    outline: Outline, history: Outline, reading: ReadingOptions
) -> Iterator[DraftedRule]:
    dates, starts = (candidates(o, reading, "date", "datetime") for o in (outline, history))
    if not (dates and starts):
        return
    theirs = {name: set(found.valid.tolist()) for name, found in history.profiles.items()}
    own = candidates(outline, reading, "int", "float", "choice", "text", "ref")
    alike = [
        (name, other)
        for name, found in own.items()
        for other, values in theirs.items()
        if np.mean([cell in values for cell in found.valid[:1000].tolist()]) >= _MIN_SHARE_KNOWN
    ]
    matches = [((n,), (o,)) for n, o in alike if identifies(n) or words_of(n) == words_of(o)]
    for since, (of, key) in product(starts, [((), ()), *matches]):
        table = history.valid
        if len(set(table.tuples([*key, since]))) < len(table):
            continue
        groups = len(set(table.tuples(key))) if key else 1
        for date, (name, take) in product(dates, alike):
            changes = len(set(table.tuples([*key, take]))) > max(groups, len(table) // 4)
            # Nothing breaks the rule before the first start, so such rows are no evidence for it.
            begun = dates[date].keys["max"] > starts[since].keys["min"]
            if changes and begun and name not in (*of, *outline.key) and own[name].type != "ref":
                keys = {"rule": "as_of", "column": name, "table": history.name, "take": take}
                keys |= {"since": since, "date": date} | ({"of": of[0]} if of else {})
                keys |= {"key": key[0]} if key != of else {}
                yield DraftedRule(keys, (*of, date))
