"""Typos, blanks and outliers in 5% of 100,000 × 10 cells. Both sides start from the same table.

Ours ends with the dirty table and the ledger; tab-err with the dirty table and a mask.
"""

from pathlib import Path

from benchmarks.harness import RECIPES, Benchmark, Comparison, Reading, Side
from benchmarks.side import Figures, timed
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.generation.plan import TaskPlan
from scrubgym.generation.tables.mix import apply_mix
from scrubgym.recipes.recipe import load_recipe
from scrubgym.seeds.tables import Seeder
from scrubgym.tables.task import TableSeed


def _seed() -> tuple[TaskPlan, TableSeed]:
    recipe = load_recipe(RECIPES / "survey.yaml")
    order = TaskPlan.of(recipe, recipe.entries[0], 0, "train", 1)
    dataset, name = order.entry.spec.subjects(order.entry.file)[0]
    return order, Seeder(dataset, order.stream(), order.portion).seed(name)


def setup() -> Figures:
    Path("survey.csv").write_bytes(_seed()[1].table.to_csv(ids=False))
    return {}


def damage() -> Figures:
    order, seed = _seed()
    rng = order.stream("damage")
    with timed() as faults:
        damage = Damage(seed, seed.rules, seed.rules)
        apply_mix(damage, order.entry.spec, order, rng)
        damaged = damage.finish(rng, own_mix=True)
    assert sum(len(entry.places) for entry in damaged.ledger.entries) == 50_000
    with timed() as answer:
        assert len(damaged.answer) == 100_000
    return faults | {"milliseconds": answer["seconds"] * 1000}


_OURS, _PEER = Side("faults", "damage"), Side("peers.tab_err_faults", "damage")
BENCHMARK = Benchmark(
    [Comparison("faults in 5% of 100,000 × 10 cells", "tab-err", _OURS, _PEER, "as fast", 15)],
    [Reading("the answer to them, with 7 medians, means and modes", _OURS, "milliseconds")],
    setup=Side("faults", "setup"),
)
