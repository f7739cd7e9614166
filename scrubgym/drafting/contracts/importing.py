"""Puts a contract's rules into a draft, and reports what is left over and what the data breaks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from scrubgym.drafting.contracts import clauses as c
from scrubgym.drafting.contracts.columns import ContractedColumn, NotCarried
from scrubgym.drafting.contracts.matching import Matched
from scrubgym.drafting.keys import read_alike
from scrubgym.drafting.outline import DraftedRule, Outline
from scrubgym.drafting.relations.candidates import rows_breaking
from scrubgym.drafting.text import SpecKeys
from scrubgym.drafting.writing import ancestors
from scrubgym.errors import ScrubgymError
from scrubgym.seeds.sources import firsts, positions_in
from scrubgym.tables.table import Indices, Mask, Table, is_null
from scrubgym.tables.text import listed

_MAX_LINES_SHOWN = 5
_NO_LINES = np.zeros(0, np.int64)
_DECLARES = {c.OneOf: ("values",), c.Matches: ("pattern",)}


@dataclass
class ContractImport:
    """Each step takes one clause, and returns the lines that break it or raises `NotCarried`."""

    matched: Matched
    outlines: Mapping[str, Outline]
    carried: int = 0
    refused: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)

    def declare_empty_markers(self) -> None:
        """Pass on the texts that mean an empty cell. They must be known before types are found."""
        for name, clauses in self.matched.clauses.items():
            for clause in (clause for clause in clauses if isinstance(clause, c.EmptyAs)):
                self.outlines[name].empty_as[clause.column] = clause.markers

    def run(self) -> None:
        """Take the clauses in an order in which each finds what it depends on."""
        self._each(self._refuse, c.Unsupported)
        self._each(self._present, c.Present)
        self._each(lambda outline, clause: _NO_LINES, c.EmptyAs)
        self._each(self._narrow, c.OfType)
        self._each(self._require, c.Required)
        for name, clauses in self.matched.clauses.items():
            self._choose_key(self.outlines[name], clauses)
        self._each(self._refer, c.Refers)
        self._each(self._narrow, c.OneOf, c.Between, c.Matches)
        self._each(self._unique, c.Unique)
        self._each(self._relate, c.Empty, c.NotBefore, c.Equals)
        self._each(self._relate, c.Clause, conditional=True)

    def report(self) -> list[str]:
        total = self.carried + len(self.refused)
        summary = f"Carried over {self.carried} of the contract's {total} rules."
        return [*self.matched.differences, summary, *self.refused, *self.broken]

    def _each(
        self, step: Callable[..., Indices], *kinds: type[c.Clause], conditional: bool = False
    ) -> None:
        for name, clauses in self.matched.clauses.items():
            outline = self.outlines[name]
            for clause in dict.fromkeys(clauses):
                has_condition = bool(clause.when) and not isinstance(clause, c.Unsupported)
                if isinstance(clause, kinds) and has_condition == conditional:
                    self._take(step, outline, clause)

    def _take(self, step: Callable[..., Indices], outline: Outline, clause: c.Clause) -> None:
        try:
            gone = [name for name in clause.reads if name in outline.dropped]
            if gone and not isinstance(clause, c.Present):
                raise NotCarried(f"{gone[0]!r} is left out of the recipe")
            lines = step(outline, clause)
        except NotCarried as reason:
            self.refused.append(f"Not carried over: {clause} in {outline.label}, because {reason}.")
            return
        self.carried += not isinstance(clause, c.Present | c.EmptyAs)
        if len(lines):
            self.broken.append(
                f"{outline.label} breaks the contract's {clause} in {_rows(outline, lines)}."
            )

    def _refuse(self, outline: Outline, clause: c.Unsupported) -> Indices:
        raise NotCarried(clause.reason)

    def _present(self, outline: Outline, clause: c.Present) -> Indices:
        extra = [name for name in outline.stored.table.columns if name not in clause.columns]
        if clause.only and extra:
            self.broken.append(
                f"{outline.label} breaks the contract's {clause.name}, which does not list "
                f"{listed(map(repr, extra))}."
            )
        return _NO_LINES

    def _narrow(self, outline: Outline, clause: c.Clause) -> Indices:
        found = outline.profiles[clause.column]
        if "fake" in found.keys and isinstance(clause, c.OfType) and clause.kind == "text":
            return _NO_LINES
        if "fake" in found.keys:
            raise NotCarried("the column looks personal, so Faker's values replace it")
        if found.type == "ref":
            raise NotCarried("a reference has the rules of the key that it refers to")
        column = _column(outline, clause.column)
        keys, broken = column.narrowed(clause)
        lines = _lines(outline, broken)
        declared = found.declared | set(_DECLARES.get(type(clause), ()))
        if isinstance(clause, c.Between):
            declared |= {end for end, at in (("min", clause.low), ("max", clause.high)) if at}
        if keys != found.keys:
            found = outline.profiles[clause.column] = column.profile(keys)
        found.declared = declared
        return lines

    def _require(self, outline: Outline, clause: c.Required) -> Indices:
        lines = _lines(outline, is_null(_plain(outline, clause.columns)[clause.column]))
        outline.require(clause.column)
        return lines

    def _choose_key(self, outline: Outline, clauses: Sequence[c.Clause]) -> None:
        """Prefer the column that others refer to, then the primary key, then any unique columns."""
        everything = (clause for others in self.matched.clauses.values() for clause in others)
        referred = [
            (k.key,) for k in everything if isinstance(k, c.Refers) and k.table == outline.name
        ]
        unique = [k for k in clauses if isinstance(k, c.Unique) and not k.when]
        unique.sort(key=lambda clause: (clause.columns not in referred, not clause.primary))
        for clause in unique:
            found = [outline.profiles.get(name) for name in clause.columns]
            may_be_empty = not (clause.primary or clause.columns in referred)
            if not all(f and not (may_be_empty and "nullable" in f.keys) for f in found):
                continue
            if 2 * _repeats(outline, clause.columns).sum() <= outline.rows:
                outline.key = clause.columns
                outline.require(*outline.key)
                return

    def _unique(self, outline: Outline, clause: c.Unique) -> Indices:
        copies = outline.stored.table.ids[~firsts(outline.stored.table)]
        lines = np.union1d(_lines(outline, _repeats(outline, clause.columns)), copies)
        found = outline.profiles[clause.column]
        if outline.key and set(outline.key) <= set(clause.columns):
            return lines
        if len(clause.columns) > 1 or found.type not in (
            "text",
            "int",
            "float",
            "date",
            "datetime",
        ):
            raise NotCarried("only a table's key can make such columns unique")
        found.keys["unique"] = True
        found.declared |= {"unique"}
        return lines

    def _refer(self, outline: Outline, clause: c.Refers) -> Indices:
        parent, found = self.outlines[clause.table], outline.profiles[clause.column]
        if outline.name in ancestors(self.outlines, parent.name):
            raise NotCarried("a table cannot refer to itself, even through others")
        if clause.key not in parent.profiles:
            raise NotCarried(f"{parent.label} has no usable column {clause.key!r}")
        if not parent.key and not _repeats(parent, (clause.key,)).any():
            parent.key = (clause.key,)
            parent.require(clause.key)
        if parent.key != (clause.key,):
            raise NotCarried(f"{clause.key!r} is not the key of {parent.label}")
        if found.type == "ref" or not read_alike(found, parent.profiles[clause.key]):
            raise NotCarried(f"its values are not written as {parent.label} writes its key")
        cells = _plain(outline, clause.columns)[clause.column]
        keys = _plain(parent, parent.key)[clause.key]
        lines = _lines(outline, (positions_in(keys, cells) < 0) & ~is_null(cells))
        found.retype(type="ref", to=parent.name)
        return lines

    def _relate(self, outline: Outline, clause: c.Clause) -> Indices:
        rule = DraftedRule(_entry(outline, clause), clause.reads[1:])
        found = outline.profiles[clause.column]
        if any(outline.depends(other, clause.column) for other in rule.inputs):
            raise NotCarried("with the earlier rules, the column would depend on itself")
        if isinstance(clause, c.Required) and "nullable" not in found.keys:
            return _NO_LINES  # The column is required in every row.
        keys = dict(found.keys)
        if isinstance(clause, c.Empty):
            found.keys.setdefault("nullable", 0.001)
        elif rule.gives_values and not clause.when:
            outline.require(clause.column)
        try:
            lines = _lines(outline, rows_breaking(self.outlines, outline, rule))
        except (ScrubgymError, NotCarried) as error:
            found.keys = keys
            cause = str(error).removeprefix("These tables make no recipe: ").rstrip(".")
            raise NotCarried(cause) from None
        rule.misses = len(lines)
        outline.rules.append(rule)
        for name in clause.reads if clause.when else ():
            outline.profiles[name].regular_gaps = "nullable" in outline.profiles[name].keys
        return lines


def _entry(outline: Outline, clause: c.Clause) -> SpecKeys:
    keys: SpecKeys = {"column": clause.column}
    match clause:
        case c.Required():
            keys = {"rule": "required", **keys}
        case c.Empty() if clause.when:
            keys = {"rule": "empty", **keys}
        case c.NotBefore():
            keys = {"rule": "after", **keys, "after": clause.columns[1]}
        case c.Equals():
            formula = clause.formula.format(*(f"`{name}`" for name in clause.columns[1:]))
            keys = {"rule": "formula", **keys, "formula": formula}
        case _:
            raise NotCarried(f"a recipe has no such rule{' under a condition' * bool(clause.when)}")
    numbers = [name for name, found in outline.profiles.items() if found.type in ("int", "float")]
    return keys | ({"when": clause.when.text(numbers)} if clause.when else {})


def _column(outline: Outline, name: str) -> ContractedColumn:
    return ContractedColumn(name, outline.profiles[name], outline.records[name])


def _plain(outline: Outline, names: Sequence[str]) -> Table:
    """Return these columns in plain form, with the cells that break their rules too."""
    return Table.numbered({n: _column(outline, n).plain(outline.profiles[n].keys) for n in names})


def _repeats(outline: Outline, names: Sequence[str]) -> Mask:
    """Mark the rows whose values an earlier row has. As in SQL, an empty cell repeats nothing."""
    table = _plain(outline, names)
    has_gap: Mask = np.logical_or.reduce(list(map(is_null, table.columns.values())))
    return ~(firsts(table) | has_gap)


def _lines(outline: Outline, broken: Mask) -> Indices:
    """Return the lines of the records that break a clause, unless too few would be left."""
    lines = outline.records.ids[broken]
    if 2 * len(lines) > outline.rows:
        raise NotCarried(f"the data breaks it in {_rows(outline, lines)}")
    return lines


def _rows(outline: Outline, lines: Indices) -> str:
    shown = ", ".join(map(str, lines[:_MAX_LINES_SHOWN].tolist()))
    more = ", ..." * (len(lines) > _MAX_LINES_SHOWN)
    return f"{len(lines):,} of {len(outline.stored.table):,} rows (line {shown}{more})"
