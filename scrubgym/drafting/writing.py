"""Writes outlines as a recipe's `tables`, noting how many rows support each rule."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from scrubgym.drafting.outline import Outline
from scrubgym.drafting.text import (
    SpecKeys,
    as_loaded,
    as_yaml,
    comment,
    entry_lines,
    from_folder,
    rule_lines,
)
from scrubgym.errors import ScrubgymError, explain
from scrubgym.recipes.dataset import Dataset
from scrubgym.tables.checking import Breach
from scrubgym.tables.text import listed

ROWS_IN_A_TASK = 200
SPLITS = {"train": 0.8, "test": 0.2}
MIN_ROWS_TO_SPLIT = 150


def ancestors(outlines: Mapping[str, Outline], name: str) -> list[str]:
    """Return the table and all that it refers to, each after its own parents."""
    parents = dict.fromkeys(
        [*outlines[name].parents.values(), *outlines[name].tables_read("as_of")]
    )
    above = (ancestors(outlines, parent) for parent in parents)
    return list(dict.fromkeys([*(other for names in above for other in names), name]))


def tables_needed(outlines: Mapping[str, Outline], names: Iterable[str]) -> list[str]:
    """Return these tables and all that their rules read, in the order that a recipe needs."""
    needed = list(dict.fromkeys(other for name in names for other in ancestors(outlines, name)))
    for name in needed:
        for child in outlines[name].tables_read("total"):
            needed += [other for other in ancestors(outlines, child) if other not in needed]
    return needed


def table_keys(outline: Outline, rows: int | None = None) -> SpecKeys:
    keys = {
        "source": str(outline.path.resolve()),
        "source_table": outline.source_table,
        **outline.stored.options.keys,
        "shared": bool(outline.shared),
        "rows": rows,
        "key": outline.key[0] if len(outline.key) == 1 else list(outline.key),
        "columns": {name: found.keys for name, found in outline.profiles.items()},
        "rules": [rule.keys for rule in outline.rules],
    }
    return {key: value for key, value in keys.items() if value}


def dataset_of(tables: Mapping[str, SpecKeys]) -> Dataset:
    try:
        return Dataset.model_validate({"tables": as_loaded(dict(tables))})
    except ValidationError as error:
        raise ScrubgymError(f"These tables make no recipe: {explain(error, ())}") from None


def table_lines(
    outline: Outline, keys: SpecKeys, dirt: Iterable[Breach], out: Path
) -> Iterator[str]:
    """Yield one table's YAML. File paths are written relative to `out`, the recipe's path."""
    rows, dirt = len(outline.stored.table), list(dirt)

    def support(breaches: Iterable[Breach]) -> str:
        broken = np.logical_or.reduce([np.zeros(rows, np.bool_), *(b.rows for b in breaches)])
        return f"holds in {rows - broken.sum():,} of {rows:,} rows"

    yield f"  {outline.name}:"
    for note in outline.notes:
        yield from comment(f"Note: {note}.", indent=4)
    on_key = (b for b in dirt if b.problem == "repeated" or b.column in outline.key)
    remarks = {"rows": "in each task", "shared": outline.shared, "key": support(on_key)}
    for key, value in keys.items():
        if key not in ("columns", "rules"):
            shown: Any = (
                from_folder(out.parent, Path(value)) if key in ("source", "dirty") else value
            )
            yield f"    {key}: {as_yaml(shown)}" + (f"  # {remarks[key]}" if key in remarks else "")
    yield "    columns:"
    width = min(28, max(len(as_yaml(name)) for name in keys["columns"]) + 1)
    for name, declared in keys["columns"].items():
        if remark := outline.profiles[name].remark:
            yield from comment(f"{name}: {remark}.", indent=6)
        remark = support(b for b in dirt if b.column == name)
        if given := sorted(outline.profiles[name].declared):
            remark += f"; {listed(given)} from the contract"
        yield from entry_lines(name, declared, remark, width)
    for name, reason in outline.dropped.items():
        yield from comment(f"{name} is left out: {reason}.", indent=6)
    yield from ["    rules:"] * ("rules" in keys)
    for entry in keys.get("rules", ()):
        misses = sum(rule.misses for rule in outline.rules if rule.keys == entry)
        yield from rule_lines(entry, f"holds in {rows - misses:,} of {rows:,} rows")


def recipe_text(
    opening: str,
    name: str,
    tables: Iterable[str],
    tasks: Iterable[SpecKeys],
    splits: SpecKeys | None,
    notes: Iterable[str] = (),
) -> str:
    lines = comment(f"Drafted by scrubgym. {opening}")
    lines += [line for note in notes for line in ("#", *comment(note))]
    lines += ["recipe: 1", f"name: {name}", ""]
    if tables := list(tables):
        lines += ["tables:", *tables]
    lines += ["tasks:", *(f"  - {as_yaml(task)}" for task in tasks)]
    if splits:
        lines += ["", f"splits: {as_yaml(splits)}" + "  # no row is in both" * (len(splits) > 1)]
    return "\n".join(lines) + "\n"


def doubts_about(outline: Outline) -> Iterator[str]:
    # These may quote a cell, so unlike the outline's own notes they are not put in the recipe.
    yield from (f"{outline.label}: {note}." for note in outline.stored.notes)
    yield from (f"{outline.label}: {note}." for note in outline.notes)
    for name, found in outline.profiles.items():
        if found.doubt:
            yield f"{outline.label}, column {name!r}: {found.remark}."
    if replaced := [name for name, found in outline.profiles.items() if "fake" in found.keys]:
        yield (
            f"{outline.label}: Faker's values replace {', '.join(map(repr, replaced))}, which "
            f"look{'s' * (len(replaced) == 1)} personal. --keep-personal keeps the real ones."
        )
    for reason in dict.fromkeys(outline.dropped.values()):
        names = [repr(name) for name, why in outline.dropped.items() if why == reason]
        which = f"each of {', '.join(names)}" if names[1:] else f"the column {names[0]}"
        yield f"{outline.label}: {which} is left out, because {reason}."
