"""Chooses a table's tasks. Each is tried before it is written, so that the recipe builds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from scrubgym.drafting.outline import Outline
from scrubgym.drafting.text import SpecKeys

_COUNT = 20
_MIN_COLUMNS, _MAX_COLUMNS = 5, 16
_FIT_ANY_TABLE = ["whitespace", "duplicate_row", "header_row", "near_duplicate"]
_MIN_RECORDS_FOR_EACH_PARENT = 3
_MAX_JOINS = 2


@dataclass
class Tasks:
    refusal: Callable[[SpecKeys], str | None]
    """Returns why a task entry cannot be built, or None if it can."""
    kept: list[SpecKeys] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    def add_for(self, outline: Outline, outlines: Mapping[str, Outline], *, whole: bool) -> None:
        common: SpecKeys = {"table": outline.name} if len(outlines) > 1 else {}
        common["count"] = 1 if whole else _COUNT
        if len(outline.profiles) > _MAX_COLUMNS and not whole:
            common["columns"] = [10, 12]

        def entry(suffix: str, **keys: object) -> SpecKeys:
            return {"name": f"{outline.name}_{suffix}"[:60], **keys, **common}

        if outline.in_database:
            clean = entry("clean", env="sqlite", goal="clean")
            drawn = [clean | {"difficulty": d, "mix": "drawn"} for d in ("medium", "easy")]
            self._first(*drawn, clean | {"difficulty": "easy", "kinds": _FIT_ANY_TABLE})
            for via in list(_joins(outline, outlines))[:_MAX_JOINS]:
                suffix = f"normalize_{outline.parents[via]}"
                self._first(entry(suffix, env="sqlite", goal="normalize", join=via))
            return
        levels = [entry(d, env="tabular", difficulty=d) for d in ("easy", "medium", "hard")]
        basic = entry("basic", env="tabular", difficulty="easy", kinds=_FIT_ANY_TABLE)
        if whole:
            self._first(levels[1], levels[0], basic)
            return
        # With fewer columns, there may be a seed whose harder mix the defaults do not solve.
        has_easy, *_ = [self._first(level, *_narrower(level, outline)) for level in levels]
        if not has_easy:  # A table of codes and dates has room for few of the easy kinds of fault.
            self._first(basic)

    def _first(self, *entries: SpecKeys) -> bool:
        """Keep the first of these entries that can be built, and return whether there was one."""
        for entry in entries:
            if (reason := self.refusal(entry)) is None:
                self.kept.append(entry)
                return True
        self.refused.append(f"There is no task {entry['name']}. {reason}")
        return False


def _narrower(entry: SpecKeys, outline: Outline) -> Iterator[SpecKeys]:
    if (width := min(len(outline.profiles) - 1, 9)) > _MIN_COLUMNS:
        yield entry | {"columns": [_MIN_COLUMNS, width]}


def _joins(outline: Outline, outlines: Mapping[str, Outline]) -> Iterator[str]:
    """Yield the references whose parents have text to misspell and would repeat in a flat table."""
    seen = set()
    for via, parent in outline.parents.items() if outline.key else ():
        cells = outline.profiles[via].valid
        repeats = np.count_nonzero(cells) / len(set(cells.tolist()))
        texts = [p for p in outlines[parent].profiles.values() if p.type in ("text", "choice")]
        if via not in outline.key and repeats >= _MIN_RECORDS_FOR_EACH_PARENT and texts:
            if parent not in seen:
                yield via
            seen.add(parent)
