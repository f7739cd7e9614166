"""Turns a contract's clauses about single cells into the keys of a drafted column."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
from pydantic import TypeAdapter, ValidationError

from scrubgym.drafting.contracts import clauses as c
from scrubgym.drafting.outline import OF_ANY_TYPE, Profile, ReadingOptions
from scrubgym.drafting.profiling import as_text, empty_share
from scrubgym.drafting.quantities import date_keys, number_keys
from scrubgym.drafting.text import SpecKeys, as_loaded
from scrubgym.errors import explain
from scrubgym.recipes.columns import AnyColumn
from scrubgym.seeds.spellings import plain_cells
from scrubgym.tables import dates, numbers, patterns
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cells, Mask, is_null

_NARROWER = {"float": ("int",), "datetime": ("date",), "text": ("choice", "date", "datetime")}


class NotCarried(Exception):
    """A clause cannot go into the recipe. The message says why."""


@dataclass
class ContractedColumn:
    """A drafted column and its cells as the file has them. Its methods change nothing."""

    name: str
    found: Profile
    cells: Cells

    def narrowed(self, clause: c.Clause) -> tuple[SpecKeys, Mask]:
        """Return the column's keys with the clause in force, and the rows that break the clause."""
        match clause:
            case c.OfType():
                keys = self._typed(clause)
                return keys, self._refused(keys, self._column(_without_range(keys)))
            case c.OneOf():
                return self._labelled(clause.values)
            case c.Between():
                return self._bounded(clause)
            case c.Matches():
                return self._matching(clause.pattern)
        raise NotCarried("a recipe has no such rule")

    def profile(self, keys: SpecKeys) -> Profile:
        plain = self.plain(keys)
        keys = {key: value for key, value in keys.items() if value != []}
        if keys.pop("nullable", None) and (empty := int(is_null(plain).sum())):
            keys["nullable"] = empty_share(empty, len(plain))
        valid = plain.copy()
        valid[~self._column(keys).admitted(plain)] = None
        return Profile(keys, valid)

    def plain(self, keys: SpecKeys) -> Cells:
        return plain_cells(self.cells, _spec(keys))

    def text_keys(self) -> SpecKeys:
        kept = self._kept() | {"type": "text"}
        return as_text(Counter(filter(None, self.plain(kept).tolist())), ReadingOptions()) | kept

    def _column(self, keys: SpecKeys) -> Column:
        return _spec(keys).rule(self.name)

    def _kept(self) -> SpecKeys:
        return {key: value for key, value in self.found.keys.items() if key in OF_ANY_TYPE}

    def _refused(self, keys: SpecKeys, column: Column) -> Mask:
        plain = self.plain(keys)
        return ~(column.admitted(plain) | is_null(plain)) & (not column.is_text)

    def _typed(self, clause: c.OfType) -> SpecKeys:
        kind, written = clause.kind, clause.written_as
        if not written and self.found.type in (kind, *_NARROWER.get(kind, ())):
            return self.found.keys
        if kind == "text":
            return self.text_keys()
        if kind == "bool" and not written and {"0", "1"} & set(self.cells.tolist()):
            written = ("1", "0")
        keys: SpecKeys = {"type": kind}
        if written and written != dates.ISO_FORMATS.get(kind):
            keys["written_as"] = written if isinstance(written, str) else list(written)
        keys |= self._kept()
        values = set(filter(self._column(keys).admits, self.plain(keys).tolist()))
        if not values or kind == "bool":
            return keys
        if kind in ("date", "datetime"):
            return date_keys(kind, values) | keys
        shown = number_keys(values)
        return shown | keys | {"type": "int" if kind == "int" else shown["type"]}

    def _labelled(self, values: tuple[str, ...]) -> tuple[SpecKeys, Mask]:
        if self.found.type == "bool" and {value.lower() for value in values} == {"true", "false"}:
            return self.found.keys, self._refused(self.found.keys, self._column(self.found.keys))
        earlier = self.found.keys.get("values", values) if self.found.declared else values
        keys = {"type": "choice", "values": [v for v in dict.fromkeys(values) if v in earlier]}
        keys |= self._kept()
        keys["empty_as"] = [text for text in keys.get("empty_as", ()) if text not in values]
        allowed = {None, *values}
        return keys, np.array([cell not in allowed for cell in self.plain(keys).tolist()], np.bool_)

    def _bounded(self, clause: c.Between) -> tuple[SpecKeys, Mask]:
        keys = self.found.keys
        if self.found.type not in ("int", "float", "date", "datetime"):
            raise NotCarried("the column holds neither numbers nor dates")
        ends = {
            end: _bound(given, keys, inward=inward, strict=strict)
            for end, given, inward, strict in (
                ("min", clause.low, 1, clause.strict_low),
                ("max", clause.high, -1, clause.strict_high),
            )
            if given is not None
        }
        typed = self._column(_without_range(keys)).admitted(self.plain(keys))
        broken = typed & self._refused(keys, self._column(_without_range(keys) | ends))
        # Of two clauses about one end, the tighter holds.
        for end in ends.keys() & self.found.declared:
            ends[end] = (max if end == "min" else min)(ends[end], keys[end])
        return keys | ends, broken

    def _matching(self, pattern: str) -> tuple[SpecKeys, Mask]:
        if self.found.type in ("date", "datetime", "bool"):
            raise NotCarried("a pattern is for text, and the column has a type of its own")
        if "pattern" in self.found.declared:
            raise NotCarried("a column has only one pattern, and an earlier clause gave it")
        keys = {"type": "text", "pattern": pattern} | self._kept()
        plain, matches = self.plain(keys), patterns.whole_match(pattern)
        takes_any_number = matches("1") and matches("123456")
        if self.found.type == "float" or (self.found.type == "int" and takes_any_number):
            keys = self.found.keys  # The pattern describes numbers, and not codes.
        elif self.found.type == "choice":
            keys = self.found.keys | {"values": list(filter(matches, self.found.keys["values"]))}
        return keys, np.array([bool(v and not matches(v)) for v in plain.tolist()], np.bool_)


def _spec(keys: SpecKeys) -> AnyColumn:
    try:
        return TypeAdapter(AnyColumn).validate_python(as_loaded(keys))
    except ValidationError as error:
        raise NotCarried(f"a recipe refuses it ({explain(error, ()).rstrip('.')})") from None


def _without_range(keys: SpecKeys) -> SpecKeys:
    return {key: value for key, value in keys.items() if key not in ("min", "max")}


def _bound(given: str, keys: SpecKeys, *, inward: int, strict: bool) -> Decimal | str:
    """Return the nearest value inside a bound that the column can hold."""
    if keys["type"] in ("int", "float"):
        if (number := numbers.exact(given)) is None:
            raise NotCarried(f"its bound {given!r} is not a number")
        step = Decimal(1).scaleb(-keys.get("decimals", 0))
        rounding = ROUND_CEILING if inward > 0 else ROUND_FLOOR
        nearest = number.quantize(step, rounding, numbers.EXACT)
        return (nearest + inward * step * (strict and nearest == number)).normalize() + 0
    try:
        moment = datetime.fromisoformat(given)
        tick = timedelta(days=1) if keys["type"] == "date" else timedelta(seconds=1)
        moment += inward * tick * strict
    except (ValueError, OverflowError):
        raise NotCarried(f"its bound {given!r} is not a date in ISO format") from None
    # A range is on the times' own clock, so a bound's zone is not kept.
    return (
        str(moment.date()) if keys["type"] == "date" else dates.plain(moment.replace(tzinfo=None))
    )
