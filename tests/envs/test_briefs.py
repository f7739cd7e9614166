"""A brief states everything that grading demands, in wording that varies between tasks."""

import pytest

from scrubgym.core.bundle import Expectation
from scrubgym.core.streams import Stream
from scrubgym.generation.certification import draw_task
from scrubgym.generation.demands import demands
from scrubgym.recipes.recipe import load_recipe
from scrubgym.tables.brief import write_brief
from scrubgym.tables.task import TableTask
from tests.drawing import drawn, order_of, people, with_faults

SPACES = {"kind": "whitespace", "at": "name"}


def test_every_wording_says_how_duplicates_are_kept_and_counted():
    rules = TableTask.opened(with_faults(SPACES).task).rules
    briefs = {write_brief(rules, {}, Stream.of(seed)) for seed in range(40)}
    assert len(briefs) >= 38
    for brief in briefs:
        assert "duplicate rows count" in brief or "duplicate rows included" in brief
        assert any(words in brief for words in ("either copy", "keep either", "which copy"))


@pytest.mark.parametrize("recipe", ["tabular", "sqlite", "json"])
@pytest.mark.slow
def test_tasks_of_one_name_do_not_all_open_with_the_same_word(recipe):
    recipe = load_recipe(recipe)
    for name in (entry.spec.name for entry in recipe.entries):
        words = (draw_task(order_of(recipe, n, name)).task.brief.split()[0] for n in range(8))
        first = next(words)
        assert any(word != first for word in words)


@pytest.mark.parametrize("family", [{}, {"env": "sqlite", "goal": "clean"}])
def test_a_recipes_own_expectations_end_the_brief(family):
    kwargs = {"column": "height", "min_value": 150}
    expectations = [{"type": "expect_column_mean_to_be_between", "kwargs": kwargs}]
    brief = drawn(people(corruptions=[SPACES], expectations=expectations, **family)).task.brief
    assert brief.endswith("must also meet these:\n- The mean of `height` must be at least 150.")


@pytest.mark.parametrize(
    ("kind", "kwargs", "sentence"),
    [
        (
            "column_values_to_not_be_null",
            {"column": "a", "mostly": 0.7},
            "The values of `a` must not be empty in at least 70% of rows",
        ),
        (
            "column_values_to_be_in_set",
            {"column": "a", "value_set": ["NA", "NO"]},
            'The values of `a` must be among ["NA", "NO"]',
        ),
        (
            "table_row_count_to_be_between",
            {"min_value": 0, "max_value": 9, "strict_max": True},
            "The number of rows must be at least 0 and below 9",
        ),
        (
            "column_pair_values_a_to_be_greater_than_b",
            {"column_A": "x", "column_B": "y", "or_equal": True},
            "The values of `x` must be greater than or equal to `y`",
        ),
        (
            "compound_columns_to_be_unique",
            {"column_list": ["x", "y"]},
            "The combinations of `x` and `y` must be unique",
        ),
        (
            "column_values_to_not_match_regex",
            {"column": "a", "regex": r"\d{2}"},
            r"The values of `a` must not match the regular expression `\d{2}`",
        ),
        (
            "column_value_z_scores_to_be_less_than",
            {"column": "a", "threshold": 3, "double_sided": True},
            "The value z scores of `a` must be less than 3 (double_sided: true)",
        ),
    ],
)
def test_an_expectation_is_stated_as_a_sentence(kind, kwargs, sentence):
    assert demands([Expectation(f"expect_{kind}", kwargs, "")]).endswith(f"\n- {sentence}.")
