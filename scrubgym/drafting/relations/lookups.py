"""Finds the columns whose values follow from those of one or two others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from scrubgym.drafting.headers import identifies
from scrubgym.drafting.labels import (
    MAX_LABELS,
    MIN_ROWS_PER_LABEL,
    coded,
    is_free_text,
    row_explains,
)
from scrubgym.drafting.outline import DraftedRule, Outline, ReadingOptions
from scrubgym.drafting.relations.candidates import NEARLY, adopt, candidates
from scrubgym.tables.table import Indices

_BETTER_THAN_GUESSING = 10
_MAX_SOURCES_TO_PAIR = 10
_MAX_ENTRIES = 500
_MIN_ROWS_PER_THING = 3
_TRIAL_ROWS = 5000

_Coded = tuple[list[str], Indices]


@dataclass(frozen=True)
class _Fit:
    """How well the commonest result for each key explains a column."""

    keys: Indices
    results: Indices
    rows: int
    misses: int
    guessed: int
    """The misses if every key gave the same result."""

    @classmethod
    def of(cls, keys: Indices, results: Indices) -> "_Fit":
        both, width = (keys >= 0) & (results >= 0), int(results.max(initial=0)) + 1
        pairs, counts = np.unique(keys[both] * width + results[both], return_counts=True)
        ranked = np.lexsort((-counts, pairs // width))
        best = ranked[np.unique(pairs[ranked] // width, return_index=True)[1]]
        rows, commonest = int(both.sum()), int(np.bincount(results[both]).max(initial=0))
        misses = rows - int(counts[best].sum())
        return cls(pairs[best] // width, pairs[best] % width, rows, misses, rows - commonest)

    def holds(self, reading: ReadingOptions) -> bool:
        return (
            self.misses <= reading.misses_allowed(self.rows // 2)
            and max(1, self.misses) * _BETTER_THAN_GUESSING <= self.guessed
        )

    @property
    def nearly_holds(self) -> bool:
        return self.guessed >= _BETTER_THAN_GUESSING and self.misses <= (1 - NEARLY) * self.guessed


def find_lookups(
    outlines: Mapping[str, Outline], outline: Outline, reading: ReadingOptions
) -> None:
    columns = {
        name: found
        for name, profile in candidates(
            outline, reading, "choice", "int", "float", "text", "ref"
        ).items()
        if outline.key != (name,) and len((found := coded(profile.valid))[0]) > 1
    }
    sources = {n: c for n, c in columns.items() if _can_be_a_key(outline, n, c[0])}
    near = _find_label_lookups(outline, columns, sources, reading)
    if reading.purpose != "tasks":
        return
    for name, column in columns.items():
        if name in outline.key or outline.profiles[name].type == "ref" or outline.is_derived(name):
            continue
        rules = _other_lookups(outline, name, column, sources, reading)
        adopted = any(adopt(outlines, outline, rule, allowed) for rule, allowed in rules)
        if not adopted and name in near:
            source, fit = near[name]
            rule = f"`{name}` follows from `{source}`"
            outline.note_near_miss(rule, fit.rows - fit.misses, fit.rows)


def _can_be_a_key(outline: Outline, name: str, values: list[str]) -> bool:
    """Labels and codes can. Amounts and free text only happen to repeat."""
    found = outline.profiles[name]
    if found.type == "choice":
        return not is_free_text(name, values)
    is_code = found.type == "ref" or "pattern" in found.keys or identifies(name)
    return is_code and found.type != "float" and len(values) * _MIN_ROWS_PER_THING <= outline.rows


def _find_label_lookups(
    outline: Outline,
    columns: Mapping[str, _Coded],
    sources: Mapping[str, _Coded],
    reading: ReadingOptions,
) -> dict[str, tuple[str, _Fit]]:
    """Make each label column a lookup of the column with the fewest labels that determines it.

    Return the near misses.
    """
    few = {
        name: column
        for name, column in sources.items()
        if outline.profiles[name].type in ("choice", "int")
        and name not in outline.key
        and len(column[0]) <= min(MAX_LABELS, outline.rows // MIN_ROWS_PER_LABEL)
        # The map must cover every label, and a contract may list some that no row has.
        and not (outline.profiles[name].declared or outline.is_derived(name))
    }
    near: dict[str, tuple[str, _Fit]] = {}
    for name in reversed(list(columns)):
        found, (results, codes) = outline.profiles[name], columns[name]
        if (
            found.type != "choice"
            or found.declared
            or name in outline.key
            or outline.is_derived(name)
        ):
            continue
        fits = {n: _Fit.of(few[n][1], codes) for n in few if not outline.depends(n, name)}
        ranked = sorted(fits, key=lambda source: (fits[source].misses, len(few[source][0])))
        for source, fit in ((source, fits[source]) for source in ranked):
            labels, keys = few[source]
            if len(fit.keys) == len(labels) and fit.holds(reading):
                wrong = np.flatnonzero((keys >= 0) & (codes >= 0) & (fit.results[keys] != codes))
                usual = (results[fit.results[keys[row]]] for row in wrong)
                if not _has_exceptions(outline, name, zip(wrong.tolist(), usual, strict=True)):
                    mapping = dict(zip(labels, map(results.__getitem__, fit.results), strict=True))
                    _declare_lookup(outline, name, source, dict(sorted(mapping.items())))
                    break
            elif fit.nearly_holds and fit.misses > reading.misses_allowed(fit.rows // 2):
                near.setdefault(name, (source, fit))
    return near


def _has_exceptions(outline: Outline, name: str, misses: Iterator[tuple[int, str]]) -> bool:
    """Whether a row that departs from the usual value has a reason to in its other cells."""
    table = outline.valid
    return any(row_explains(table, name, row, usual) for row, usual in misses)


def _declare_lookup(outline: Outline, name: str, source: str, mapping: dict[str, str]) -> None:
    if outline.profiles[source].type == "int":
        if outline.profiles[source].spelling:
            return
        outline.profiles[source].retype(type="choice", values=list(mapping))
    outline.profiles[name].retype(type="lookup", of=source, map=mapping)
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


def _other_lookups(
    outline: Outline,
    name: str,
    column: _Coded,
    sources: Mapping[str, _Coded],
    reading: ReadingOptions,
) -> Iterator[tuple[DraftedRule, float]]:
    """Yield the lookups of any type of column, on one column and then on two, that seem to hold.

    Where a map would be too long or would name people, the rows must only agree with each other.
    """
    others = [source for source in sources if not outline.depends(source, name)]
    others.sort(key=lambda source: len(sources[source][0]))
    for of in (*combinations(others, 1), *combinations(others[:_MAX_SOURCES_TO_PAIR], 2)):
        parts = [sources[source][1] for source in of]
        sizes = [len(sources[source][0]) for source in of]
        keys = np.where(np.min(parts, axis=0) < 0, -1, np.ravel_multi_index(parts, sizes, "clip"))
        trial = _Fit.of(keys[:_TRIAL_ROWS], column[1][:_TRIAL_ROWS])
        if trial.misses > (1 - NEARLY) * trial.rows:
            continue
        fit = _Fit.of(keys, column[1])
        names_things = len(of) == 1 and (identifies(of[0]) or of[0] in outline.parents)
        rows_each = _MIN_ROWS_PER_THING if names_things else MIN_ROWS_PER_LABEL
        if not fit.holds(reading) or len(fit.keys) * rows_each > fit.rows:
            continue
        is_private = any("fake" in outline.profiles[other].keys for other in (name, *of))
        entry: dict[str, Any] = {"column": name, "of": list(of) if len(of) > 1 else of[0]}
        if len(fit.keys) <= _MAX_ENTRIES and not (is_private or names_things):
            labels = [sources[source][0] for source in of]
            entry = {"rule": "lookup", **entry, "map": _nested(fit, labels, column[0])}
        elif names_things or len(of) > 1:
            entry = {"rule": "dependency", **entry}
        else:
            continue
        yield DraftedRule(entry, of), reading.misses_allowed(fit.rows)


def _nested(fit: _Fit, labels: list[list[str]], results: list[str]) -> dict[str, Any]:
    places = np.transpose(np.unravel_index(fit.keys, list(map(len, labels)))).tolist()
    paths = [[own[at] for own, at in zip(labels, place, strict=True)] for place in places]
    mapping: dict[str, Any] = {}
    for path, result in sorted(zip(paths, fit.results.tolist(), strict=True)):
        level = mapping.setdefault(path[0], {}) if len(path) > 1 else mapping
        level[path[-1]] = results[result]
    return mapping
