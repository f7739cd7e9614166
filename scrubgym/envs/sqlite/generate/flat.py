"""Draws a denormalized table, in which every record has a copy of its parents' values."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.envs.sqlite.goals.normalization import Normalization, Parent
from scrubgym.envs.sqlite.spec import NormalizationSpec, repeats_by_itself
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.tables import TableSpec
from scrubgym.seeds.sources import Portion
from scrubgym.seeds.tables import Seeder
from scrubgym.seeds.variation import choose_columns, restyled_names
from scrubgym.tables.sql import folded
from scrubgym.tables.table import Cells, Indices, Table
from scrubgym.tables.task import TableSeed

_FLAT_NAMES = ("{}_flat", "{}_export", "raw_{}", "{}_import", "legacy_{}")
_RECORDS_FOR_EACH_PARENT = (7, 12)


def draw_flat(
    spec: NormalizationSpec, recipe: Dataset, portion: Portion, rng: Stream
) -> tuple[Normalization, TableSeed]:
    dataset, child, offered = rng.choice(spec.subjects(recipe))
    groups = spec.parents or dict(rng.sample(list(offered.items()), spec.tables_to_split_off))
    moved = [name for names in groups.values() for name in names]
    declared = dataset.tables[child]
    chosen = choose_columns(declared, rng.randint(*spec.columns), rng) if spec.columns else None
    wanted = set(_with_inputs(declared, [*(chosen or declared.columns), *moved]))
    seed = Seeder(dataset, rng, portion).seed(
        child, spec.rows, [name for name in declared.columns if name in wanted]
    )

    table, ids = seed.table, dict[str, str]()
    for parent, names in groups.items():
        as_it_is = bool(declared.source) or repeats_by_itself(seed.rules, names[0])
        donors = _donors(table[names[0]], as_it_is, rng)
        table = table.with_cells({name: table[name][donors] for name in names})
        ids[parent] = unused(f"{names[0]}_id", [*table.columns, *ids.values()])

    old = [*table.columns, *ids.values()]
    new = restyled_names(old, rng) if spec.tabular.varies else {name: name for name in old}
    columns = tuple(replace(c, unique=c.unique and c.name not in moved) for c in seed.rules.columns)
    flat = flat_name(child, groups, rng)
    rules = replace(seed.rules, table=flat, columns=columns, relations=())
    renames = {name: styled for name, styled in new.items() if name in table.columns}
    parents = (Parent(p, tuple(new[n] for n in names), new[ids[p]]) for p, names in groups.items())
    goal = Normalization(rules.renamed(renames), child, tuple(parents))
    table = Table.numbered({styled: table[name] for name, styled in renames.items()})
    return goal, TableSeed(goal.rules, table, {})


def _with_inputs(table: TableSpec, names: Sequence[str]) -> Iterator[str]:
    for name in names:
        yield name
        yield from _with_inputs(table, table.needs(name))


def _donors(identities: Cells, as_it_is: bool, rng: Stream) -> Indices:
    """Return, for each row, the row whose parent values it copies.

    That is the first row with the same identity if `as_it_is`, and otherwise one of a few.
    """
    _, first, places = np.unique(identities.astype(str), return_index=True, return_inverse=True)
    if as_it_is:
        return first[places]
    few = max(2, len(identities) // rng.randint(*_RECORDS_FOR_EACH_PARENT))
    return rng.numpy.choice(np.sort(first)[:few], len(identities))


def flat_name(child: str, parents: Collection[str], rng: Stream) -> str:
    return unused(rng.choice(_FLAT_NAMES).format(child), parents)


def unused(name: str, taken: Collection[str]) -> str:
    candidates = (name if n == 0 else f"{name}_ref{n if n > 1 else ''}" for n in count())
    return next(c for c in candidates if folded(c) not in map(folded, taken))
