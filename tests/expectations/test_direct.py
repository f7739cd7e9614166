"""Running a suite directly gives the verdicts that Great Expectations gives."""

import random
from dataclasses import replace

import pytest

from scrubgym.core.bundle import Expectation
from scrubgym.expectations.batching import validate_all
from scrubgym.expectations.direct import validate_directly
from scrubgym.generation.family import family_of
from scrubgym.pipeline.scoring import score_bundle
from tests.drawing import NAMES, answer_of, built_in, csv_of

TABULAR = family_of("tabular")
ODD = [
    "",
    " x",
    "x\n",
    "-1",
    "1e9",
    "١٢",
    "0",
    "a\u2003b",
    "Ã©",
    "1999-01-01",
    "2999-12-31",
    "TRUE",
]


def spoilt(bundle, rng):
    rows = answer_of(bundle)
    for _ in range(rng.choice([0, 1, 1, 2, 6])):
        row, name = rng.choice(rows), rng.choice(list(rows[0])[1:])
        row[name] = rng.choice([rng.choice(ODD), rng.choice(rows)[name], row[name].swapcase()])
    return csv_of(rng.choice([rows, rows, rows[2:], [*rows, rows[0]]]))


@pytest.mark.slow
def test_the_same_expectations_fail():
    rng, tasks = random.Random(0), []
    for bundle in (built_in(name, index) for name in NAMES for index in range(2)):
        for output in (bundle.task.files["input.csv"], *(spoilt(bundle, rng) for _ in range(16))):
            alignment = TABULAR.align(bundle.task, bundle.private, output)
            tasks.append((bundle.private.suite, alignment))
    failing = set()
    for (suite, alignment), theirs in zip(tasks, validate_all(tasks), strict=True):
        ours = validate_directly(suite, alignment)
        assert ours.failed == theirs.failed
        assert all((ours.verdicts[name] == mask).all() for name, mask in theirs.verdicts.items())
        failing |= {rule.type for rule in suite if rule.description in ours.failed}
    assert failing == {rule.type for suite, _ in tasks for rule in suite}


@pytest.mark.slow
def test_an_expectation_of_another_type_is_left_to_great_expectations():
    bundle = built_in(NAMES[0])
    own = Expectation("expect_table_row_count_to_equal", {"value": 1}, "there is one row")
    private = replace(bundle.private, suite=(*bundle.private.suite, own))
    result = score_bundle(replace(bundle, private=private), private.files["answer.csv"])
    assert (result.score, result.failed) == (1, ("there is one row",))
