"""How rules are found, stored and combined, whoever wrote them."""

import pytest

from scrubgym.core.serial import from_json, to_json
from scrubgym.errors import ScrubgymError
from scrubgym.expectations.tables.suite import public_half
from scrubgym.tables.rules import Rules
from tests.drawing import drawn, input_of, recipe_of

RELEASED = (
    '{"table":"t","columns":[],"key":[],"distinct":true,"relations":['
    '{"column":"a","table":"p","key":"id","rule":"reference"},'
    '{"column":"b","of":"a","source":{"table":"p","key":"id","column":"b"},"rule":"lookup"},'
    '{"column":"c","of":"b","map":{"x":"y"},"rule":"lookup"},'
    '{"column":"d","operator":"+","operands":["e","f"],"rule":"formula"},'
    '{"column":"g","other":"h","rule":"after"}],"transforms":[],"unstated":[]}'
)

TRIPS = """
recipe: 1
name: trips
tables:
  trips:
    rows: 60
    columns:
      id:     {type: id}
      booked: {type: date, min: 2024-01-01, max: 2024-12-31}
      paid:   {type: date, min: 2024-01-01, max: 2024-12-31}
      left:   {type: date, after: booked, within: 5, max: 2025-03-31}
    rules:
      - {rule: after, column: left, after: paid, within: 5}
tasks:
  - {name: t, corruptions: [{kind: whitespace, at: id}]}
"""


def test_rules_that_the_release_stored_are_read_and_written_unchanged():
    assert to_json(from_json(Rules, RELEASED), brief=True) == RELEASED


def test_a_stored_rule_of_an_unknown_kind_is_an_error():
    with pytest.raises(ScrubgymError, match="'later', which nothing installed defines"):
        from_json(Rules, RELEASED.replace('"after"', '"later"'))


def test_a_column_obeys_each_of_its_rules_and_each_has_its_own_expectation():
    bundle = drawn(TRIPS)
    assert all(row["left"] >= max(row["booked"], row["paid"]) for row in input_of(bundle))
    suite = public_half(from_json(Rules, bundle.task.rules))
    helpers = [e.kwargs["column_B"] for e in suite if "column_B" in e.kwargs]
    assert helpers == ["left [after]", "left [after 2]"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "rule: after",
            "rule: aftr",
            "rules.0.rule: there is no rule 'aftr'. Did you",
        ),
        ("column: left", "column: lft", "rules.0.column: there is no column 'lft'"),
        ("after: paid", "aftr: paid", "rules.0.aftr: unknown key 'aftr'. Did you mean 'after'"),
        ("after: paid", "after: id", "rules.0: 'id' is not a date column"),
    ],
)
def test_a_mistake_in_a_rule_names_its_line(right, wrong, message):
    with pytest.raises(ScrubgymError, match=f"recipe.yaml:13: tables.trips.{message}"):
        recipe_of(TRIPS.replace(right, wrong))
