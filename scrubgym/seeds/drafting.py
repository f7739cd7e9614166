"""A recipe for a user's table, written to be read and edited."""

import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from scrubgym.errors import ScrubgymError
from scrubgym.model.tables import discovery
from scrubgym.model.tables.columns import Column
from scrubgym.model.tables.rules import Rules
from scrubgym.model.tables.table import Table
from scrubgym.model.tables.text import fold
from scrubgym.recipes.tables import MOST_COLUMNS, MOST_ROWS
from scrubgym.seeds.profiling import Profile, profile
from scrubgym.seeds.sources import read_source

FEWEST_ROWS = 20
_FEWEST_ROWS_TO_SPLIT = 150
_FEWEST_ROWS_TO_SHOW = 10
_ROWS_IN_A_TASK = 200
_MOST_COLUMNS_IN_A_TASK = 16
_BARE = re.compile(r"[^\W_][\w .+-]*(?<! )|-[0-9.]+")


@dataclass(frozen=True)
class Draft:
    text: str
    doubts: tuple[str, ...] = ()


def draft_table(path: Path, out: Path) -> Draft:
    """`out` is where the recipe will be, since it names its source from there."""
    table, profiles = _profiled(_distinct_rows(path))
    key = next((name for name in profiles if _is_key(table, name, profiles[name])), None)
    _add_formulas(table, profiles)
    _add_policies(profiles, key)

    name = re.sub(r"[\W_]+", "_", path.stem).strip("_")[:40] or "table"
    split = len(table) >= _FEWEST_ROWS_TO_SPLIT
    lines = [
        "# Drafted by scrubgym. These are the rules that the file's rows show, so read them:",
        "# a range that is too tight, or a label that is a typo, is yours to correct.",
        "recipe: 1",
        f"name: {name}",
        "",
        "tables:",
        f"  {name}:",
        f"    source: {_yaml(_from_folder(out.parent, path))}",
        f"    rows: {min(_ROWS_IN_A_TASK, len(table) * 3 // 5)}  # sampled for each task",
        *([f"    key: {_yaml(key)}"] if key else []),
        "    columns:",
        *_column_lines(profiles),
        "",
        "tasks:",
        *_task_lines(name, wide=len(profiles) > _MOST_COLUMNS_IN_A_TASK),
        *(["", "splits: {train: 0.8, test: 0.2}  # no row is in both"] if split else []),
    ]
    doubts = [
        f"The column {n!r} is left as text: {p.doubt}." for n, p in profiles.items() if p.doubt
    ]
    return Draft("\n".join(lines) + "\n", tuple(doubts))


def _distinct_rows(path: Path) -> Table:
    sheet = read_source(path)
    rows = list(dict.fromkeys(map(tuple, sheet.rows)))
    if not FEWEST_ROWS <= len(rows) <= MOST_ROWS:
        limits = f"{FEWEST_ROWS} to {MOST_ROWS:,}"
        raise ScrubgymError(f"{path} has {len(rows):,} distinct rows, and a recipe needs {limits}.")
    if not 2 <= len(sheet.header) <= MOST_COLUMNS:
        limits = f"2 to {MOST_COLUMNS}, split by commas, semicolons, tabs or bars"
        raise ScrubgymError(f"{path} has {len(sheet.header)} columns, and a recipe needs {limits}.")
    return Table.from_rows(sheet.header, rows)


def _profiled(table: Table) -> tuple[Table, dict[str, Profile]]:
    """Rows with a mistyped cell, such as a total or a row of units, must not shape the rules."""
    profiles = {name: profile(cells) for name, cells in table.columns.items()}
    typed = np.ones(len(table), np.bool_)
    for name, found in profiles.items():
        if found.plain:
            typed &= [cell is None or cell in found.plain for cell in table[name].tolist()]
    if typed.all() or not typed.any():
        return table, profiles
    table = table.take(typed)
    return table, {name: profile(cells) for name, cells in table.columns.items()}


def _is_key(table: Table, name: str, found: Profile) -> bool:
    if found.declared["type"] == "float" or "nullable" in found.declared:
        return False
    return len({fold(found.plain.get(cell, cell)) for cell in table[name].tolist()}) == len(table)


def _add_formulas(table: Table, profiles: Mapping[str, Profile]) -> None:
    """Sums and products that hold in every row."""
    complete = {
        name: found
        for name, found in profiles.items()
        if found.declared["type"] in ("int", "float") and "nullable" not in found.declared
    }
    columns = tuple(
        Column(n, "float", decimals=p.declared.get("decimals")) for n, p in complete.items()
    )
    plain = {n: np.array([p.plain.get(c) for c in table[n]], object) for n, p in complete.items()}
    results: set[str] = set()
    inputs: set[str] = set()
    numeric = Table(plain, table.ids)
    for formula in discovery.formulas_in(Rules("", columns), numeric, 1, _FEWEST_ROWS_TO_SHOW):
        if formula.column not in inputs and results.isdisjoint(formula.operands):
            results.add(formula.column)
            inputs.update(formula.operands)
            operator = "sum" if formula.operator == "+" else "product"
            profiles[formula.column].declared[operator] = list(formula.operands)


def _add_policies(profiles: Mapping[str, Profile], key: str | None) -> None:
    """A statistic stands in for a lost value only where nothing else shows what it was."""
    formulas = {n: p.declared.get("sum") or p.declared.get("product") for n, p in profiles.items()}
    related = {term for name, terms in formulas.items() if terms for term in (name, *terms)}
    for name, found in profiles.items():
        policy = {"int": "median", "float": "median", "choice": "mode"}.get(found.declared["type"])
        if policy and name != key and name not in related and "nullable" not in found.declared:
            found.declared["if_lost"] = policy


def _column_lines(profiles: Mapping[str, Profile]) -> Iterator[str]:
    width = min(28, max(len(_yaml(name)) for name in profiles) + 1)
    for name, found in profiles.items():
        if found.doubt:
            yield f"      # {found.doubt}"
        if len(line := f"      {_yaml(name) + ':':<{width}} {_yaml(found.declared)}") <= 120:
            yield line
        else:
            yield f"      {_yaml(name)}:"
            yield from (f"        {key}: {_yaml(value)}" for key, value in found.declared.items())


def _task_lines(name: str, *, wide: bool) -> Iterator[str]:
    for difficulty in ("easy", "medium", "hard"):
        task = {"name": f"{name}_{difficulty}", "env": "tabular", "difficulty": difficulty}
        yield f"  - {_yaml(task | {'count': 20} | ({'columns': [10, 12]} if wide else {}))}"


def _from_folder(folder: Path, path: Path) -> str:
    """Relative if the two are near each other, so that they can be moved together."""
    folder, path = folder.resolve(), path.resolve()
    near = [parent for parent in (folder, *folder.parents[:2]) if parent != parent.parent]
    return (
        Path(os.path.relpath(path, folder)) if any(map(path.is_relative_to, near)) else path
    ).as_posix()


def _yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    if not isinstance(value, str):
        return f"{value:f}" if isinstance(value, Decimal) else str(value)
    if _BARE.fullmatch(value):
        return value
    style = "'" if value.isprintable() else '"'
    return yaml.safe_dump(value, default_style=style, allow_unicode=True, width=math.inf).strip()
