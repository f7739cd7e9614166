"""Infers each table's key, and the references and copied columns between tables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations, product

import numpy as np

from scrubgym.drafting.headers import identifies, subject_of, words_of
from scrubgym.drafting.labels import MIN_ROWS_PER_LABEL
from scrubgym.drafting.outline import Outline, Profile, ReadingOptions
from scrubgym.drafting.writing import ancestors
from scrubgym.seeds.sources import positions_in
from scrubgym.seeds.spellings import mapped
from scrubgym.tables.table import Cells, is_null
from scrubgym.tables.text import fold

_MIN_SHARE_FOUND, _NEARLY_FOUND = 0.9, 0.5
_MIN_VALUES_UNNAMED = 5
_MIN_ROWS = 10
_LEADING = 3


def find_key(outline: Outline, reading: ReadingOptions) -> None:
    declared = outline.key or outline.stored.key
    if declared and all(name in outline.profiles for name in declared):
        outline.key = declared
    else:
        outline.key = next((k for k in _likely_keys(outline) if _is_key(outline, k, reading)), ())
    outline.require(*outline.key)


def _likely_keys(outline: Outline) -> Iterator[tuple[str, ...]]:
    """Yield candidate keys, the likeliest first.

    Amounts can be unique by chance, so a numeric column must come first or be named as an id.
    """
    names = [
        name
        for position, (name, found) in enumerate(outline.profiles.items())
        if "nullable" not in found.keys
        and found.type != "float"
        and (found.type != "int" or position == 0 or identifies(name))
    ]
    first = list(outline.profiles)[:_LEADING]
    yield from (
        (name,)
        for name in sorted(names, key=lambda n: words_of(n)[-1:] != ["id"] or n not in first)
    )
    yield from combinations([name for name in first if name in names], 2)
    # A series has a row for each thing and each time.
    times = [
        name
        for name, found in outline.profiles.items()
        if "nullable" not in found.keys
        and (found.type in ("date", "datetime") or words_of(name) == ["year"])
    ]
    things = [name for name in first if name in names and name not in times]
    repeating = (
        n for n in things if 4 * len(set(outline.profiles[n].valid.tolist())) <= outline.rows
    )
    yield from product(sorted(repeating, key=lambda name: not identifies(name)), times[:_LEADING])


def _is_key(outline: Outline, names: tuple[str, ...], reading: ReadingOptions) -> bool:
    """Whether these columns identify a row.

    A few duplicates are tolerated as errors only in a leading id column, and never where they would
    be deleted.
    """
    columns = [outline.profiles[name].valid for name in names]
    filled = ~np.logical_or.reduce(list(map(is_null, columns)))
    named = len(names) == 1 and identifies(names[0]) and names[0] == next(iter(outline.profiles))
    allowed = reading.misses_allowed(outline.rows) if named and reading.purpose == "tasks" else 0

    def repeats(cells: list[Cells]) -> int:
        return int(filled.sum()) - len(set(zip(*(c[filled].tolist() for c in cells), strict=True)))

    return (
        filled.any()
        and (~filled).sum() <= reading.misses_allowed(outline.rows)
        and repeats(columns) <= allowed
        and repeats([mapped(cells, fold) for cells in columns]) <= allowed
    )


def find_references(outlines: Mapping[str, Outline], reading: ReadingOptions) -> None:
    """Declare the references between tables, starting with a database's own foreign keys.

    A reference that would make a cycle stays an ordinary column.
    """
    links = [
        (declared, child, name, parent)
        for child in outlines.values()
        for name in child.profiles
        for parent in outlines.values()
        if parent is not child and len(parent.key) == 1
        if (declared := _is_declared(child, name, parent)) or _is_likely(child, name, parent)
    ]
    for declared, child, name, parent in sorted(links, key=lambda link: not link[0]):
        found, key = child.profiles[name], parent.profiles[parent.key[0]]
        if found.type == "ref" or found.declared or child.name in ancestors(outlines, parent.name):
            continue
        values, keys = found.valid, set(key.valid.tolist())
        known = [value in keys for value in values.tolist() if value]
        if not (known and read_alike(found, key)):
            continue
        orphans = Counter(value for value in values.tolist() if value and value not in keys)
        # A value that many rows use is missing from the parent, and is no error of those rows.
        is_gap = orphans.total() > max(
            reading.misses_allowed(len(known)), MIN_ROWS_PER_LABEL * len(orphans)
        )
        if np.mean(known) >= _MIN_SHARE_FOUND and (declared or not is_gap):
            found.retype(type="ref", to=parent.name)
        elif np.mean(known) >= _NEARLY_FOUND:
            rule = f"`{name}` refers to `{parent.key[0]}` in {parent.label}"
            child.note_near_miss(rule, sum(known), len(known))
    for child in outlines.values():
        for via, parent_name in child.parents.items():
            _find_copies(child, via, outlines[parent_name], reading)


def _is_declared(child: Outline, name: str, parent: Outline) -> bool:
    table, column = child.stored.references.get(name, ("", None))
    return (
        child.path == parent.path
        and table.casefold() == (parent.source_table or "?").casefold()
        and (column or parent.key[0]).casefold() == parent.key[0].casefold()
    )


def _is_likely(child: Outline, name: str, parent: Outline) -> bool:
    """Whether the column may refer to the parent's key.

    Small numbers fall within many ranges of ids, so for numbers the names must agree too.
    """
    if name in child.stored.references or child.key == (name,):
        return False
    own, key = "".join(words_of(name)), "".join(words_of(parent.key[0]))
    subject = subject_of(parent.name)
    # A prefix such as `raw_` or `dim_` is not repeated in the columns that refer to a table.
    bare = subject_of(" ".join(words_of(parent.name)[-1:]))
    named = subject in own or "".join(words_of(name)[:-1]) == bare
    if (own.endswith(key) and not _is_generic(key)) or (named and identifies(name)):
        return True
    found = child.profiles[name]
    return own == subject or (
        found.type in ("text", "choice")
        and len(set(found.valid[:1000].tolist())) >= _MIN_VALUES_UNNAMED
    )


def _is_generic(key: str) -> bool:
    return not key or identifies(key) or key in ("name", "date")


def read_alike(child: Profile, parent: Profile) -> bool:
    """Whether the child column can be parsed and anonymized in the same way as its parent."""
    return child.spelling.items() <= parent.spelling.items() and (
        child.spelling.get("written_as") == parent.spelling.get("written_as")
    )


def _find_copies(child: Outline, via: str, parent: Outline, reading: ReadingOptions) -> None:
    """Declare the columns that copy a value of the parent row, as an order line copies a price."""
    if not child.profiles[via].is_filled:
        return
    rows = positions_in(parent.profiles[parent.key[0]].valid, child.profiles[via].valid)
    for taken, original in parent.profiles.items():
        if taken in parent.key or "nullable" in original.keys or original.type == "ref":
            continue
        expected = np.append(original.valid, [None])[rows]
        for name, found in child.profiles.items():
            free = found.type != "ref" and not (found.declared or child.is_derived(name))
            if not (
                free and name not in child.key and found.is_filled and read_alike(found, original)
            ):
                continue
            both = ~(is_null(expected) | is_null(found.valid))
            misses = (expected[both] != found.valid[both]).sum()
            if both.sum() >= _MIN_ROWS and misses <= reading.misses_allowed(int(both.sum()) // 2):
                _, counts = np.unique(expected[both].astype(str), return_counts=True)
                if both.sum() - counts.max() >= _MIN_ROWS * max(1, misses):
                    found.retype(type="lookup", of=via, take=taken)
                    child.require(name, via)
