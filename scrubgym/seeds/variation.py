"""Varies the columns, their order and their header style among the tasks of one name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from scrubgym.core.streams import Stream
from scrubgym.recipes.tables import TableSpec
from scrubgym.tables.table import Table
from scrubgym.tables.task import TableSeed

_STYLES: tuple[Callable[[list[str]], str], ...] = (
    lambda words: "_".join(words),
    lambda words: "_".join(words).upper(),
    lambda words: "-".join(words),
    lambda words: " ".join(words).title(),
    lambda words: " ".join(words).capitalize(),
    lambda words: "".join(map(str.title, words)),
    lambda words: words[0] + "".join(map(str.title, words[1:])),
)


def choose_columns(table: TableSpec, count: int, rng: Stream) -> list[str]:
    """Choose the key and random other columns, up to `count`, each with its dependencies."""

    def closure(name: str) -> list[str]:
        return [name, *(n for needed in table.needs(name) for n in closure(needed))]

    chosen = {needed for name in table.key_columns for needed in closure(name)}
    for name in rng.sample(list(table.columns), len(table.columns)):
        if len(widened := chosen.union(closure(name))) <= count:
            chosen = widened
    return [name for name in table.columns if name in chosen]


def restyled_names(old: Sequence[str], rng: Stream) -> dict[str, str]:
    """Map each name to its spelling in one randomly chosen style, in a shuffled order."""
    style = rng.choice(_STYLES)
    order = rng.sample(old, len(old))
    names = {name: style(re.findall(r"[^\W_]+", name.lower()) or [name]) for name in order}
    return names if len(set(names.values())) == len(names) else {name: name for name in order}


def restyled(seed: TableSeed, rng: Stream) -> TableSeed:
    names = restyled_names(list(seed.table.columns), rng)
    table = Table({new: seed.table[old] for old, new in names.items()}, seed.table.ids)
    decoys = tuple(replace(decoy, at=names[decoy.at]) for decoy in seed.decoys)
    return TableSeed(seed.rules.renamed(names), table, seed.context, decoys)
