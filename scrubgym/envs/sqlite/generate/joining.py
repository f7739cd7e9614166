"""Draws a denormalized table by joining a real parent table to its child."""

from collections import Counter
from dataclasses import replace

import numpy as np

from scrubgym.core.limits import MIN_ROWS
from scrubgym.core.streams import Stream
from scrubgym.envs.sqlite.generate.flat import flat_name, unused
from scrubgym.envs.sqlite.goals.normalization import Normalization, Parent
from scrubgym.envs.sqlite.spec import MAX_ROWS, NormalizationSpec
from scrubgym.errors import ScrubgymError
from scrubgym.recipes.dataset import Dataset
from scrubgym.seeds.sources import Portion, positions_in
from scrubgym.seeds.tables import Seeder
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.sql import folded
from scrubgym.tables.table import Cells, Indices, Table
from scrubgym.tables.task import TableSeed
from scrubgym.tables.text import fold

_MAX_PARENT_COLUMNS = 6
_MIN_PARENTS = 8
"""The rows are spread over at least this many parents, if the table has that many."""


def draw_joined(
    spec: NormalizationSpec, via: str, dataset: Dataset, portion: Portion, rng: Stream
) -> tuple[Normalization, TableSeed]:
    ((_, child),) = spec.tabular.subjects(dataset)
    size = rng.randint(*(spec.rows or dataset.tables[child].rows))
    seeder, offered = (
        Seeder(dataset, rng, portion),
        MAX_ROWS if dataset.tables[child].source else size,
    )
    seed = seeder.seed(child, (offered, offered))
    if len(rows := _sample_by_parent(seed.table[via], size)) < MIN_ROWS:
        raise ScrubgymError(f"A split has only {len(rows)} rows of {child} that have a {via}.")
    records = seed.table.take(rows)

    link = next(r for r in seed.rules.references if r.column == via)
    parent, parent_rules = seed.context[link.table], seeder.parent(link.table).rules
    parents = parent.take(positions_in(parent[link.key], records[via]))
    # Columns that the child copies from the parent would appear in the flat table twice.
    copies = [r.column for r in seed.rules.relations if r.keyed_by == (via,)]
    own = [c for c in seed.rules.columns if c.name != via and c.name not in copies]
    if spec.columns:
        others = [column for column in own if column.name not in seed.rules.key]
        surplus = max(0, len(own) - max(len(seed.rules.key), rng.randint(*spec.columns)))
        own = [column for column in own if column not in rng.fork("own").sample(others, surplus)]

    cells = {column.name: records[column.name] for column in own}
    moved = []
    for column in _parent_columns(parent_rules, parent, rng):
        clashes = folded(column.name) in map(folded, [via, *cells]) and column.name != link.key
        name = unused(f"{link.table}_{column.name}" if clashes else column.name, cells)
        cells[name] = parents[column.name]
        moved.append(replace(column, name=name, unique=False))
    id_ = unused(via, cells)
    rules = Rules(flat_name(child, [link.table], rng), (*own, *moved), seed.rules.key)
    goal = Normalization(rules, child, (Parent(link.table, tuple(c.name for c in moved), id_),))
    return goal, TableSeed(rules, Table.numbered(cells), {})


def _sample_by_parent(references: Cells, size: int) -> Indices:
    """Sample many rows of a few parents, since a random sample would seldom repeat a parent."""
    counts = Counter(filter(None, references.tolist()))
    max_per_parent, room = max(2, size // min(_MIN_PARENTS, max(1, len(counts)))), Counter[object]()
    for key, count in counts.items():
        room[key] = min(count, max_per_parent, size - room.total()) if size > room.total() else 0
        if room.total() >= size:
            break
    rows = []
    for row, key in enumerate(references.tolist()):
        if room[key] > 0:
            room[key] -= 1
            rows.append(row)
    return np.array(rows, np.int64)


def _parent_columns(rules: Rules, parent: Table, rng: Stream) -> list[Column]:
    """Choose the parent's columns. The first identifies it, and is its name or else its key."""
    references = [rule.column for rule in rules.references]
    columns = [c for c in rules.columns if c.name not in (*rules.key, *references)]

    def is_name(column: Column) -> bool:
        names = {fold(cell) for cell in parent[column.name].tolist() if cell}
        return column.is_text and not column.nullable and len(names) == len(parent)

    first = next(filter(is_name, columns), rules[rules.key[0]])
    others = [column for column in columns if column is not first]
    kept = rng.sample(others, min(len(others), _MAX_PARENT_COLUMNS - 1))
    return [first, *(column for column in others if column in kept)]
