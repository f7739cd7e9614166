"""Finds the numbers that are worked out from the other cells of their row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from scrubgym.drafting.conditions import Test
from scrubgym.drafting.headers import identifies
from scrubgym.drafting.outline import DraftedRule, Outline, ReadingOptions
from scrubgym.drafting.relations.candidates import MIN_ROWS, NEARLY, adopt, candidates, states_of
from scrubgym.tables.arithmetic import Floats, clock_seconds, parsed
from scrubgym.tables.expressions import DATE_PARTS
from scrubgym.tables.rules.kinds.formula import ROUNDING
from scrubgym.tables.table import Mask, floats

_TRIAL_ROWS = 60
_MIN_TRIAL_SHARE = 0.15
_MAX_COLUMNS = {"pairs": 60, "sums": 30, "mixed": 10}
"""The most number columns among which each size of formula is looked for."""
_DIVISORS = (100, 10, 1000, 60, 24, 12, 7)
_SHORTHANDS = {"a + b": "sum", "a + b + c": "sum", "a * b": "product", "a * b * c": "product"}
_OF_TWO = ("a / b", "100 * a / b")
_OF_THREE = ("a + b - c", "a * b + c", "a * b - c", "a * b * (1 - c)", "a * b * (1 + c)")
_SPANS = ("days(a, b)", "hours(a, b)", "minutes(a, b)", "seconds(a, b)")


@dataclass(frozen=True)
class _Formula:
    template: str
    """The formula, with `a`, `b` and `c` for its inputs."""
    inputs: tuple[str, ...]

    @property
    def fewest_results(self) -> int:
        if self.template.partition("(")[0] in DATE_PARTS:
            return 2
        is_rounded = self.template in _OF_TWO or (len(self.inputs) == 1 and "*" in self.template)
        return MIN_ROWS if is_rounded else 4

    def values(self, columns: Mapping[str, Floats]) -> Floats:
        given = {letter: columns[name] for letter, name in zip("abc", self.inputs, strict=False)}
        return parsed(self.template).evaluate(given)

    def __str__(self) -> str:
        return parsed(self.template).text(dict(zip("abc", self.inputs, strict=False)))


@dataclass
class _Search:
    outlines: Mapping[str, Outline]
    outline: Outline
    reading: ReadingOptions
    numbers: dict[str, Floats]
    moments: dict[str, Floats]

    @cached_property
    def columns(self) -> dict[str, Floats]:
        return self.numbers | self.moments

    @cached_property
    def steps(self) -> dict[str, float]:
        return {n: 10.0 ** -self.outline.profiles[n].keys.get("decimals", 0) for n in self.numbers}

    @cached_property
    def trial(self) -> dict[str, Floats]:
        """Rows from all over the table that have the fewest zeros, since zeros fit anything."""
        fullness = np.count_nonzero(np.nan_to_num(list(self.numbers.values())), axis=0)
        order = np.random.default_rng(0).permutation(len(fullness))
        rows = order[np.argsort(-fullness[order], kind="stable")[:_TRIAL_ROWS]]
        return {name: values[rows] for name, values in self.columns.items()}

    def likely(self) -> Iterator[tuple[str, _Formula]]:
        """Yield each column with the formulas that fit some of its trial rows, simplest first."""
        names = list(self.numbers)
        results = np.array([self.trial[name] for name in names])
        steps = np.array([self.steps[name] for name in names])[:, None]
        for formula in self._formulas():
            fits = _fits(results, formula.values(self.trial), steps)
            for result in np.flatnonzero(fits.mean(axis=1) >= _MIN_TRIAL_SHARE).tolist():
                if names[result] not in formula.inputs:
                    yield names[result], formula
        if self.reading.purpose != "pair" and len(names) <= _MAX_COLUMNS["pairs"]:
            for source, name in permutations(names, 2):
                if factor := _factor(self.trial[name], self.trial[source], self.steps[name]):
                    yield name, _Formula(f"a * {factor}", (source,))

    def _formulas(self) -> Iterator[_Formula]:
        names = list(self.numbers)
        for template in _SHORTHANDS:
            size = 3 if "c" in template else 2
            if size == 2 or len(names) <= _MAX_COLUMNS["sums"]:
                yield from (_Formula(template, inputs) for inputs in combinations(names, size))
        if self.reading.purpose == "pair":
            return
        for name in self.moments:
            yield from (_Formula(f"{part}(a)", (name,)) for part in DATE_PARTS)
        yield from (_Formula(t, pair) for pair in permutations(self.moments, 2) for t in _SPANS)
        for name in (name for name in names if self.steps[name] == 1):
            yield from (_Formula(f"a {op} {n}", (name,)) for n in _DIVISORS for op in ("//", "%"))
        for templates, size, most in ((_OF_TWO, 2, "pairs"), (_OF_THREE, 3, "mixed")):
            for inputs in permutations(names, size) if len(names) <= _MAX_COLUMNS[most] else ():
                yield from (_Formula(template, inputs) for template in templates)

    def evidence(self, name: str, formula: _Formula) -> tuple[Mask, Mask]:
        """Return the rows that say something about the formula, and those in which it holds.

        None does unless each input matters in some rows, or zeros would be a term of every sum.
        """
        result, step = self.numbers[name], self.steps[name]
        expected = formula.values(self.columns)
        telling = ~np.isnan(result + expected) & ((result != 0) | (expected != 0))
        fits = telling & _fits(result, expected, step)
        for other in formula.inputs:
            mixed = self.columns | {other: np.roll(self.columns[other], len(result) // 2 + 1)}
            matters = telling & ~_fits(formula.values(mixed), expected, step)
            if (matters & fits).sum() < 3 or fits[matters].mean() < 0.9 * fits[telling].mean():
                return telling & False, fits & False
        # A rounded result with very few values, such as 0 and 1, fits many formulas.
        if len(np.unique(result[fits])) < formula.fewest_results:
            return telling & False, fits & False
        # A part of a time in UTC differs from the local one for some hours, which is no error.
        zoned = any("zone" in self.outline.profiles[other].keys for other in formula.inputs)
        if zoned and len(formula.inputs) == 1 and (telling & ~fits).sum() > 1:
            return telling & False, fits & False
        return telling, fits

    def declare(self, name: str, formula: _Formula, when: Test | None = None) -> bool:
        outline, shorthand = self.outline, _SHORTHANDS.get(formula.template)
        if shorthand and not when:
            outline.profiles[name].keys[shorthand] = list(formula.inputs)
        else:
            keys = {"rule": "formula", "column": name, "formula": str(formula)}
            keys |= {"when": when.text(of_numbers=False)} if when else {}
            rule = DraftedRule(keys, formula.inputs + ((when.column,) if when else ()))
            if not adopt(self.outlines, outline, rule, self.reading.misses_allowed(outline.rows)):
                return False
            if not when:  # A formula that always holds reads best beside its column's type.
                outline.profiles[name].keys["formula"] = outline.rules.pop().keys["formula"]
        outline.require(name, *formula.inputs)
        return True

    def condition(self, telling: Mask, fits: Mask) -> Test | None:
        """Return the labels of one column under which the formula holds, if they explain it."""
        for column, states in states_of(self.outline, self.reading).items():
            holding = [
                label
                for label, rows in states.items()
                if (shown := int((rows & fits).sum())) >= MIN_ROWS
                and (rows & telling & ~fits).sum() <= self.reading.misses_allowed(shown)
            ]
            if holding and sum((states[n] & fits).sum() for n in holding) >= 0.9 * fits.sum():
                return Test(column, "in", tuple(holding))
        return None

    def is_open(self, name: str, formula: _Formula) -> bool:
        circular = any(self.outline.depends(other, name) for other in formula.inputs)
        return not (circular or self.outline.is_derived(name))


def find_formulas(
    outlines: Mapping[str, Outline], outline: Outline, reading: ReadingOptions
) -> None:
    numbers = {
        name: floats(found.valid)
        for name, found in candidates(outline, reading, "int", "float", gaps=True).items()
        if found.keys["min"] < found.keys["max"] and not identifies(name)
    }
    dated = candidates(outline, reading, "date", "datetime", gaps=True)
    if not numbers or len(numbers) + len(dated) < 2:
        return
    moments = {name: clock_seconds(found.valid) for name, found in dated.items()}
    search, partial = _Search(outlines, outline, reading, numbers, moments), []
    nearly = set[frozenset[str]]()
    for name, formula in search.likely():
        if search.is_open(name, formula):
            telling, fits = search.evidence(name, formula)
            shown, misses = int(telling.sum()), int((telling & ~fits).sum())
            columns = frozenset((name, *formula.inputs))
            # Rounding would hide a product's misses if it were turned into a quotient.
            if columns in nearly and formula.template in _OF_TWO:
                continue
            if shown >= MIN_ROWS and misses <= reading.misses_allowed(shown):
                search.declare(name, formula)
            elif shown - misses >= MIN_ROWS:
                partial.append((name, formula, telling, fits))
                nearly.update([columns] * (shown - misses >= NEARLY * shown))
    noted = set[frozenset[str]]()
    for name, formula, telling, fits in partial if reading.purpose == "tasks" else ():
        columns = frozenset((name, *formula.inputs))
        if not search.is_open(name, formula) or columns in noted:
            continue
        if (when := search.condition(telling, fits)) and search.declare(name, formula, when):
            continue
        if fits.sum() >= NEARLY * telling.sum():
            noted.add(columns)
            outline.note_near_miss(f"`{name}` = {formula}", int(fits.sum()), int(telling.sum()))


def _fits(result: Floats, expected: Floats, step: Floats | float) -> Mask:
    return np.abs(result - expected) <= ROUNDING * (step + np.abs(expected) * 1e-12)


def _factor(result: Floats, source: Floats, step: float) -> str | None:
    """Return the shortest number that turns many of the sources into their results, if any does."""
    usable = np.flatnonzero(np.nan_to_num(result * source))
    largest = usable[np.argsort(-np.abs(source[usable]))[:5]]
    ratios = (result[largest] / source[largest]).tolist()
    factors = list(dict.fromkeys(float(f"{r:.{n}g}") for n in range(1, 7) for r in ratios))
    counts = [int(_fits(result, source * factor, step).sum()) for factor in factors]
    if not counts or max(counts) < max(MIN_ROWS, _MIN_TRIAL_SHARE * len(result)):
        return None
    return np.format_float_positional(factors[counts.index(max(counts))], trim="-")
