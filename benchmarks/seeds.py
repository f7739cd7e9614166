"""Times generating a million clean staff rows from a cold start, including filling the
value pools. Our figure is the worst of five processes.
"""

from datetime import date
from pathlib import Path

from benchmarks.harness import RECIPES, Benchmark, Comparison, Side
from benchmarks.side import Figures, sized, timed

ROWS = sized(1_000_000, quick=100_000)


def scrubgym(rows: int) -> Figures:
    import faker  # noqa: F401  No side is timed on its imports.

    from scrubgym.generation.plan import TaskPlan
    from scrubgym.recipes.recipe import load_recipe
    from scrubgym.seeds.tables import Seeder

    recipe = load_recipe(RECIPES / "staff.yaml")
    order = TaskPlan.of(recipe, recipe.entries[0], 0, "train", 1)
    with timed() as figures:
        dataset, name = order.entry.spec.subjects(order.entry.file)[0]
        table = Seeder(dataset, order.stream(), order.portion).seed(name, (rows, rows)).table
    return figures | {"names": len(set(table["name"])), "emails": len(set(table["email"]))}


def worst_of_five(rows: int) -> Figures:
    runs = [Side("seeds", "scrubgym", (rows,)).run(Path.cwd()) for _ in range(5)]
    return max(runs, key=lambda figures: figures["seconds"])


def faker_by_the_cell(rows: int) -> Figures:
    from faker import Faker

    with timed() as figures:
        fake = Faker("en_US")
        fake.seed_instance(1)
        table = [
            (
                fake.bothify("E########"),
                fake.name(),
                fake.email(),
                fake.city(),
                fake.random_element(("Design", "Finance", "Legal", "Research", "Sales")),
                fake.random_int(18, 67),
                fake.random_int(2_000_000, 15_000_000) / 100,
                fake.date_between(date(2000, 1, 1), date(2025, 12, 31)),
            )
            for _ in range(rows)
        ]
    return figures | {"names": len({r[1] for r in table}), "emails": len({r[2] for r in table})}


_WORK = f"{ROWS:,} clean rows of 8 columns, in the worst of five repeats"
_OURS = Side("seeds", "worst_of_five", (ROWS,))
_PEERS = {
    "Faker by the cell": (Side("seeds", "faker_by_the_cell", (ROWS,)), 60),
    "mimesis": (Side("peers.mimesis_rows", "rows", (ROWS,)), 10),
}
BENCHMARK = Benchmark(
    [
        comparison
        for name, (peer, target) in _PEERS.items()
        for comparison in (
            Comparison(_WORK, name, _OURS, peer, "as fast", target),
            Comparison("distinct names in them", name, _OURS, peer, "at least", 0.8, "names"),
            Comparison("distinct emails in them", name, _OURS, peer, "at least", 0.8, "emails"),
        )
    ]
)
