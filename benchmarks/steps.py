"""Times a tabular step with its reward and observation, on the staff table.

Resets are not timed.
"""

import io
from statistics import median

import pandas as pd

import scrubgym
from benchmarks.harness import RECIPES, Benchmark, Comparison, Reading, Side
from benchmarks.side import Figures, sized, timed
from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import Reset
from scrubgym.envs.tabular.env.environment import TabularEnv
from scrubgym.generation.sources import RecipeSource
from scrubgym.recipes.recipe import load_recipe

_TEAMS = {name.lower(): name for name in ("Design", "Finance", "Legal", "Research", "Sales")}


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells, errors="coerce")


def _median(cells: pd.Series) -> str:
    return str(round(_numbers(cells).median()))


# Each action is paired with its pandas equivalent. Their repairs are similar, but not identical.
_EPISODE = {
    ("trim_strings", "name"): lambda c: c.str.strip().str.replace(r"\s+", " ", regex=True),
    ("handle_categories", "team"): lambda c: c.str.lower().map(_TEAMS),
    ("fix_missing_values", "age"): lambda c: c.fillna(_median(c)),
    ("remove_outliers", "age"): lambda c: c.where(_numbers(c).between(18, 67), _median(c)),
    ("correct_types", "salary"): lambda c: c.str.replace(r"[^\d.]", "", regex=True),
    ("fill_dates", "hired"): lambda c: pd.to_datetime(c, format="mixed").dt.strftime("%Y-%m-%d"),
}


def _bundles(rows: int, count: int) -> list[Bundle]:
    source = RecipeSource(load_recipe(RECIPES / "staff.yaml"), "tabular")
    return [source(Reset(seed=seed, rows=rows)) for seed in range(count)]


def _figures(seconds: list[float]) -> Figures:
    step = median(seconds) / len(_EPISODE)
    return {"milliseconds": step * 1000, "rate": 1 / step}


def ours(rows: int, tasks: int, rounds: int = 1) -> Figures:
    seconds = []
    for bundle in _bundles(rows, tasks) * rounds:
        env = TabularEnv(lambda _, bundle=bundle: bundle)
        env.reset()
        with timed() as figures:
            for action_type, column in _EPISODE:
                observation = env.step({"action_type": action_type, "column": column})
                assert observation.rows_cleaned, observation.feedback
        seconds.append(figures["seconds"])
    return _figures(seconds)


def plain_pandas(rows: int, episodes: int) -> Figures:
    """Apply the operation, compare the table with the answer, and describe it."""
    seconds = []
    for bundle in _bundles(rows, episodes):
        table, answer = (
            pd.read_csv(io.BytesIO(data), dtype=str, index_col="_row")
            for data in (bundle.task.files["input.csv"], bundle.private.files["answer.csv"])
        )
        with timed() as figures:
            for (_, column), operation in _EPISODE.items():
                table = table.assign(**{column: operation(table[column])})
                (table.fillna("") != answer.fillna("")).to_numpy().sum()
                table.describe().to_dict(), table.isna().sum(), table.head().to_dict("records")
        seconds.append(figures["seconds"])
    return _figures(seconds)


def resets(task: str) -> Figures:
    """Time resets, each of which generates and certifies a task.

    The first ones fill the value pools and are not timed.
    """
    env, seconds, count = scrubgym.make(task), [], sized(40, quick=10)
    for seed in range(2 * count):
        with timed() as figures:
            env.reset(seed=seed)
        seconds.append(figures["seconds"])
    return {"milliseconds": median(seconds[count:]) * 1000}


_TASKS = sized(100, quick=20)
_MANY, _FEW = sized((100_000, 10_000), quick=(20_000, 2_000))
_SMALL = Side("steps", "ours", (200, _TASKS))
BENCHMARK = Benchmark(
    [
        Comparison(
            "a tabular step on 200 × 8",
            "plain pandas",
            *(_SMALL, Side("steps", "plain_pandas", (200, _TASKS))),
            *("as fast", 10, "milliseconds"),
        ),
        Comparison(
            f"a step on {_MANY:,} rows",
            f"{_FEW:,} rows",
            *(Side("steps", "ours", (_MANY, 1, 5)), Side("steps", "ours", (_FEW, 1, 5))),
            *("at most", 11, "milliseconds"),
        ),
    ],
    [
        Reading("tabular steps on one core", _SMALL, "rate"),
        *(
            Reading(
                f"a `reset` that draws `{task}`", Side("steps", "resets", (task,)), "milliseconds"
            )
            for task in ("task_1_basic_cleaning", "easy_data_cleaning", "easy_syntax_fix")
        ),
    ],
)
