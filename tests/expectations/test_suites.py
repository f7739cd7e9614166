"""Real Great Expectations validations: stacked, alone, and against the environment's count."""

import json
import random
from dataclasses import replace

import pytest

from scrubgym.corpus.unpacking import files_of
from scrubgym.errors import ScrubgymError
from scrubgym.expectations import gx as corner
from scrubgym.expectations.alignment import frame_columns
from scrubgym.generation.family import family_of
from scrubgym.pipeline.grading import grade_outputs
from tests.drawing import (
    HARD,
    NAMES,
    answer_of,
    built_in,
    csv_of,
    drawn,
    edited,
    env_on,
    input_of,
    with_faults,
)
from tests.envs.tabular.actions import random_action

TABULAR = family_of("tabular")


def graded(pairs):
    """Each pair is a bundle and its output. One bundle may stand several times."""
    bundles = [replace(b, task=replace(b.task, id=str(n))) for n, (b, _) in enumerate(pairs)]
    return grade_outputs(bundles, lambda bundle: pairs[int(bundle.task.id)][1])


def test_every_answer_passes_its_own_suite_and_no_input_does():
    bundles = [built_in(name, index) for name in NAMES for index in range(8)]
    answers = [(bundle, bundle.private.files["answer.csv"]) for bundle in bundles]
    inputs = [(bundle, bundle.task.files["input.csv"]) for bundle in bundles]
    verdicts = [(result.score, result.passed) for result in graded(answers + inputs)]
    assert verdicts == [(1, True)] * 24 + [(0, False)] * 24


def test_the_suites_count_equals_the_environments_whatever_was_done():
    pairs, counts, rng = [], [], random.Random(1)
    for episode in range(60):
        bundle = built_in(NAMES[episode % 3], episode % 4)
        env, observation = env_on(bundle, max_steps=100)
        script = list(TABULAR.reference(bundle.task))[:-1]
        for action in script[: rng.randint(0, len(script))]:
            observation = env.step(action)
        for _ in range(episode % 6):
            observation = env.step(random_action(rng, observation))
        pairs.append((bundle, env.output()))
        counts.append((env._rewards._standing.wrong, env.step({"action_type": "submit"}).score))
    assert [(result.wrong_after, result.score) for result in graded(pairs)] == counts
    assert len({score for _, score in counts}) > 15


@pytest.mark.parametrize("agent", ["reference", "heuristic", "drop_columns"])
@pytest.mark.slow
def test_an_exported_suite_run_alone_agrees_with_the_stack(agent):
    gx = corner.gx
    bundles = [built_in(HARD, index) for index in range(2)]
    pairs = [(bundle, TABULAR.agent(agent).solve(bundle.task)) for bundle in bundles]
    context = gx.get_context(mode="ephemeral")
    asset = context.data_sources.add_pandas("p").add_dataframe_asset("a")
    batches = asset.add_batch_definition_whole_dataframe("b")

    for (bundle, output), stacked in zip(pairs, graded(pairs), strict=True):
        suite = gx.ExpectationSuite(**json.loads(dict(files_of(bundle))["grader_suite.json"]))
        alignment = TABULAR.align(bundle.task, bundle.private, output)
        batch = batches.get_batch({"dataframe": corner.frame_of(frame_columns(alignment))})
        alone = batch.validate(suite, result_format="COMPLETE")
        covers = {f"{units.name} [got]": units.covers for units in alignment.trials[0]}
        wrong = sum(
            1 + covers[column][row]
            for result in alone.results
            if (column := result.expectation_config.kwargs.get("column_A")) in covers
            for row in result.result["unexpected_index_list"]
        )
        failed = {r.expectation_config.description for r in alone.results if not r.success}
        assert (alone.success, wrong, failed) == (
            stacked.passed,
            stacked.wrong_after,
            {*stacked.failed},
        )


def test_each_broken_rule_is_named_for_its_own_task_alone():
    bundle = with_faults({"kind": "whitespace", "at": "name"})
    answer = answer_of(bundle)
    first = answer[0]
    cases = {
        ("height", "tall"): {"`height` is of type int"},
        ("height", "999"): {"`height` is in its range"},
        ("height", ""): {"`height` is not empty"},
        ("joined", "2019-01-01"): {"`joined` is in its range"},
        ("team", "Sales"): {"`team` is one of its labels"},
        ("zip", "123"): {"`zip` matches its pattern"},
        ("name", "A &amp; B"): {"`name` is plain text"},
        ("id", answer[1]["id"]): {"`id` is unique"},
        ("pay", "12.01"): {"`pay` = `hours` * `rate`"},
        ("score", "" if first["score"] else "1"): set(),
    }
    outputs = [csv_of(edited(answer, [(first["_row"], *cell)])) for cell in cases]
    *results, untouched = graded([(bundle, output) for output in [*outputs, csv_of(answer)]])
    for ((name, _), rules), result in zip(cases.items(), results, strict=True):
        assert set(result.failed) == rules | {f"`{name}` equals the answer"}
    assert untouched.passed


def test_a_label_or_a_range_of_one_task_does_not_excuse_another():
    recipe = """
        recipe: 1
        name: r
        tables:
          t:
            rows: 20
            columns:
              id: {type: id}
              size: {type: choice, values: %s}
              n: {type: int, min: %d, max: %d}
        tasks: [{name: t%d, corruptions: [{kind: whitespace, at: size}]}]
    """
    bundles = [drawn(recipe % ("[S, M]", 1, 9, 1)), drawn(recipe % ("[L, XL]", 10, 99, 2))]
    outputs = [csv_of(edited(answer_of(b), [("1", "size", "M"), ("1", "n", "9")])) for b in bundles]
    rules = {"`size` is one of its labels", "`n` is in its range"}
    results = graded(list(zip(bundles, outputs, strict=True)))
    assert [rules.intersection(result.failed) for result in results] == [set(), rules]


def test_an_empty_table_does_not_pass_and_more_than_200_wrong_cells_are_all_counted():
    bundle = with_faults({"kind": "whitespace", "at": "name"})
    (result,) = graded([(bundle, csv_of([], list(input_of(bundle)[0])))])
    assert (result.passed, result.wrong_after, result.rows_lost) == (False, 120 * 14, 120)


def test_an_authors_expectations_decide_passed_and_not_the_score():
    def expecting(type_, **kwargs):
        expectations = [{"type": type_, "kwargs": kwargs}]
        bundle = with_faults({"kind": "whitespace", "at": "name"}, expectations=expectations)
        return bundle, bundle.private.files["answer.csv"]

    results = graded(
        [
            expecting("expect_column_mean_to_be_between", column="height", min_value=170),
            expecting("expect_column_mean_to_be_between", column="height", min_value=200),
            expecting(
                "expect_column_values_to_be_in_set", column="country", value_set=["FR", "NA", "NO"]
            ),
            expecting("expect_column_values_to_not_be_null", column="score", mostly=0.7),
            expecting("expect_column_values_to_not_be_null", column="score"),
            expecting("expect_column_values_to_not_be_null", column="absent"),
        ]
    )
    assert [result.passed for result in results] == [True, False, True, True, False, False]
    assert {result.score for result in results} == {1}
    assert 'on `absent` could not run (Error: The column "absent"' in results[-1].failed[0]

    with pytest.raises(ScrubgymError, match=r"could not run .* on `name`: .*same type"):
        graded([expecting("expect_column_values_to_be_between", column="name", min_value=1)])


def test_a_table_with_no_key_or_a_key_of_two_columns_must_not_repeat_rows():
    recipe = """
        recipe: 1
        name: r
        tables:
          t:
            rows: 40
            key: %s
            columns: {a: {type: int, min: 1, max: 9999}, b: {type: int, min: 1, max: 9999}}
        tasks: [{name: t, corruptions: [{kind: duplicate_row}]}]
    """
    bundles = [drawn(recipe % key) for key in ("[]", "[a, b]")]
    no_key, two = graded([(bundle, bundle.task.files["input.csv"]) for bundle in bundles])
    assert "no two rows are the same" in no_key.failed
    assert "no two rows share a key" in two.failed
