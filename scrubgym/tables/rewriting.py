"""A rewrite of single values, by a map or by a pattern, and the rewrite that undoes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel, Field

from scrubgym.core.regexes import python_replacer
from scrubgym.tables.columns import Column

MAX_PAIRS = 200

_LITERAL = r"\\[^0-9A-Za-z]|[^\\.^$*+?{}\[\]|()]"
_GROUP = r"\((?!\?)(?:\\.|\[(?:\\.|[^\]\\])+\]|[^\\\[()])*\)"
_PIECE = re.compile(rf"(?P<group>{_GROUP})|(?P<literal>{_LITERAL})")
_REFERENCE = re.compile(r"\\([1-9])")
_NO_INVERSE = (
    "this could not be undone. Outside a column of labels, `pattern` may have only plain text and "
    r"groups, and `replacement` must have some text and each group once, as \1, \2 and so on."
)


@dataclass(frozen=True)
class Rewrite:
    """Either a `map` of whole values, or a regular expression and what replaces its matches."""

    map: Mapping[str, str] | None = None
    pattern: str | None = None
    replacement: str | None = None

    def apply(self, value: str) -> str | None:
        """Return the rewritten value, or None if the rewrite does not change it."""
        if self.map is not None:
            return self.map.get(value)
        rewritten = python_replacer(self.pattern or "", self.replacement or "")(value)
        return rewritten if rewritten != value else None

    def inverse(self, column: Column) -> "Rewrite":
        """Return the rewrite that undoes this one in a column. Raises ValueError if none does."""
        if self.map is None and column.labels is None:
            return self._inverse_pattern()
        if invalid := [value for value in self.map or () if not column.admits(value)]:
            raise ValueError(f"{invalid[0]!r} is not a value of {column.name!r}.")
        rights = list(self.map or column.labels or ())
        inverse: dict[str, str] = {}
        for right in rights:
            if not (wrong := self.apply(right)):
                continue
            if wrong in (column.labels or rights) or inverse.setdefault(wrong, right) != right:
                raise ValueError(f"{wrong!r} would stand for two values of {column.name!r}.")
        if not inverse:
            raise ValueError(f"this changes no label of {column.name!r}.")
        return Rewrite(inverse)

    def _inverse_pattern(self) -> "Rewrite":
        """The replacement becomes the pattern, and the pattern becomes the replacement."""
        pattern = self.pattern or ""
        start, end = "^" * pattern.startswith("^"), "$" * bool(re.search(r"(?<!\\)\$$", pattern))
        body = pattern.removeprefix(start).removesuffix(end)
        pieces = list(_PIECE.finditer(body))
        groups = [piece[0] for piece in pieces if piece["group"]]
        parts = _REFERENCE.split(self.replacement or "")
        order = [int(number) for number in parts[1::2]]
        if (
            "".join(piece[0] for piece in pieces) != body
            or sorted(order) != list(range(1, len(groups) + 1))
            or not self.replacement
            or any("\\" in text for text in parts[::2])
        ):
            raise ValueError(_NO_INVERSE)
        wrong = (groups[int(p) - 1] if at % 2 else re.escape(p) for at, p in enumerate(parts))
        numbers = (order.index(number) + 1 for number in sorted(order))
        right = (
            rf"\g<{next(numbers)}>" if piece["group"] else piece[0][-1].replace("\\", r"\\")
            for piece in pieces
        )
        return Rewrite(None, start + "".join(wrong) + end, "".join(right))


class RewriteKeys(BaseModel):
    """The keys with which a recipe writes a rewrite from right values to wrong ones."""

    map: dict[str, str] = Field(
        {}, max_length=MAX_PAIRS, description="The wrong spelling of each right value."
    )
    pattern: str | None = Field(
        None, max_length=500, description="A regular expression that finds a part of a right value."
    )
    replacement: str = Field("", max_length=500, description=r"The wrong text. \1 is a group.")

    def rewrite(self) -> Rewrite:
        """Raises ValueError unless the keys make one rewrite."""
        if bool(self.map) == bool(self.pattern) or (self.map and self.replacement):
            raise ValueError("give either `map`, or `pattern` and `replacement`.")
        try:
            python_replacer(self.pattern or "", self.replacement)
        except ValueError as error:
            raise ValueError(f"the pattern or its replacement is malformed: {error}.") from None
        return Rewrite(self.map) if self.map else Rewrite(None, self.pattern, self.replacement)
