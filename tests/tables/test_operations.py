"""Each operation on a few cells, with a public half and no answer."""

import json

import pytest

from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.serial import to_json
from scrubgym.tables.actions import ACTION_TYPES
from scrubgym.tables.columns import Column
from scrubgym.tables.files.delimited import read_sheet
from scrubgym.tables.rules import Rules
from scrubgym.tables.rules.kinds.formula import Formula
from scrubgym.tables.rules.kinds.lookup import Lookup
from tests.drawing import NAMES, built_in, csv_of, env_on, rows_of
from tests.manual import page

NUMBER = Column("c", "int", 0, 100, if_lost="median")
MONEY = Column("c", "money", decimals=2)
TEXT = Column("c", "text")
DATE = Column("c", "date")
LABEL = Column("c", "choice", values=("NA", "Peru"), if_lost="mode")


def editor(columns, context=None, **rules):
    """`columns` maps each Column to its cells."""
    names = [column.name for column in columns]
    cells = enumerate(zip(*columns.values(), strict=True), 1)
    files = {
        "input.csv": csv_of([{"_row": n, **dict(zip(names, row, strict=True))} for n, row in cells])
    }
    files |= {f"context/{name}.csv": data for name, data in (context or {}).items()}
    stated = to_json(Rules("t", tuple(columns), **rules))
    return env_on(Bundle(Task("t", "tabular", "t", "easy", "train", "", stated, files, 20), None))[
        0
    ]


def after(env, action_type, column="c", **params):
    observation = env.step({"action_type": action_type, "column": column, "params": params})
    assert observation.error is None
    return [row.get(column) for row in rows_of(env.output())]


@pytest.mark.parametrize(
    ("column", "cells", "action_type", "params", "expected"),
    [
        (TEXT, [" a\u00a0 b\u200b", " "], "trim_strings", {}, ["a b", ""]),
        (TEXT, ["ann LEE "], "trim_strings", {"case": "title"}, ["Ann Lee"]),
        (MONEY, ["(€1.200,50)", "3", "x"], "correct_types", {}, ["-1200.50", "3", "x"]),
        (MONEY, ["1,250"], "correct_types", {"decimal": ","}, ["1.250"]),
        (NUMBER, ["5 kg", "5 lb"], "correct_types", {"units": ["kg"]}, ["5", "5 lb"]),
        (Column("c", "bool"), ["Y", "0", "maybe"], "correct_types", {}, ["true", "false", "maybe"]),
        (DATE, ["3 Feb 2024", "01/02/2024"], "fill_dates", {}, ["2024-02-03", "01/02/2024"]),
        (DATE, ["01/02/2024"], "fill_dates", {"source_formats": ["%m/%d/%Y"]}, ["2024-01-02"]),
        (DATE, ["45322"], "fill_dates", {"serials": True}, ["2024-01-31"]),
        (DATE, ["2024-01-31"], "fill_dates", {"format": "%d.%m.%Y"}, ["31.01.2024"]),
        (LABEL, ["peru ", "na", "Chile"], "handle_categories", {}, ["Peru", "NA", "Chile"]),
        (LABEL, ["Pru"], "handle_categories", {"mapping": {"Pru": "Peru"}}, ["Peru"]),
        (LABEL, ["Peru", "NA", "x"], "handle_categories", {"encoding": "label"}, ["1", "0", "x"]),
        (LABEL, ["NA", "Peru", "Peru", "N/A"], "fix_missing_values", {}, ["NA", *["Peru"] * 3]),
        (NUMBER, ["1", "2", "9", "", "-999"], "fix_missing_values", {}, ["1", "2", "9", "2", "2"]),
        (
            NUMBER,
            ["1", "2", "9", ""],
            "fix_missing_values",
            {"strategy": "mean"},
            ["1", "2", "9", "4"],
        ),
        (NUMBER, ["1", "", "?"], "fix_missing_values", {"value": 7, "tokens": []}, ["1", "7", "?"]),
        (NUMBER, ["1", ""], "fix_missing_values", {"strategy": "drop"}, ["1"]),
        (NUMBER, ["1", "3", "500"], "remove_outliers", {}, ["1", "3", "2"]),
        (NUMBER, ["-5", "500", "x"], "remove_outliers", {"action": "clip"}, ["0", "100", "x"]),
        (
            NUMBER,
            [*"1234", "90"],
            "remove_outliers",
            {"method": "iqr", "action": "drop"},
            [*"1234"],
        ),
        (
            NUMBER,
            [*"1111", "90"],
            "remove_outliers",
            {"method": "zscore", "threshold": 1.9, "action": "blank"},
            [*"1111", ""],
        ),
        (NUMBER, ["10", "30"], "standardize", {}, ["-1.000000", "1.000000"]),
        (
            NUMBER,
            ["10", "30", ""],
            "standardize",
            {"method": "minmax"},
            ["0.000000", "1.000000", ""],
        ),
        (TEXT, ["a", "b", "a", "A"], "remove_duplicates", {}, ["a", "b", "A"]),
        (TEXT, ["a", "b"], "correct_values", {"map": {"a": None}}, ["", "b"]),
        (
            TEXT,
            ["é-1"],
            "correct_values",
            {"pattern": r"(.)-(\d)", "replacement": r"\2ü\1"},
            ["1üé"],
        ),
        (TEXT, ["a", "a"], "correct_values", {"map": {"a": "b"}, "rows": [2]}, ["a", "b"]),
        (
            TEXT,
            ["a", "b"],
            "correct_values",
            {"cells": [{"_row": 2, "value": True}]},
            ["a", "true"],
        ),
        (TEXT, ["a", "b"], "correct_values", {"drop_rows": [1]}, ["b"]),
        (MONEY, ["1", "x"], "correct_values", {"formula": "-(c + 1.01) / 2"}, ["-1.01", "x"]),
    ],
)
def test_an_operation_on_one_column(column, cells, action_type, params, expected):
    assert after(editor({column: cells}), action_type, **params) == expected


@pytest.mark.parametrize(
    "case", json.loads(page("tests/data/table_cases.json")), ids=lambda c: c["what"][:40]
)
def test_faults_that_other_tools_have_had(case):
    sheet = read_sheet(case["csv"].encode())
    for name, right in case["right"].items():
        kind, action_type = {
            "day": ("date", "fill_dates"),
            "amount": ("money", "correct_types"),
        }.get(name, ("text", "trim_strings"))
        env = editor({Column("c", kind): [row[sheet.header.index(name)] for row in sheet.rows]})
        assert after(env, action_type) == [value or "" for value in right]


def test_a_fill_is_over_the_input_as_given_in_whatever_order_one_works():
    env = editor({NUMBER: ["1", " 50", " 60", ""]})
    after(env, "trim_strings")
    assert after(env, "fix_missing_values") == ["1", "50", "60", "1"]


def test_deduplicate_merges_the_best_cells_of_rows_that_share_a_key():
    key = Column("id", "id", pattern=r"A\d")
    env = editor({key: ["a1 ", "A2", "A1", "", ""], NUMBER: ["5", "6", "", "7", "7"]}, key=("id",))
    assert after(env, "deduplicate") == ["5", "6", "7", "7"]
    assert [row["id"] for row in rows_of(env.output())] == ["A1", "A2", "", ""]


def test_stated_formulas_and_lookups_are_the_defaults_and_skip_bad_inputs():
    a, b, code = Column("a b", "int", 0, 9), Column("b", "int"), Column("code", "text")
    env = editor(
        {a: ["2", "-999"], b: ["3", "3"], NUMBER: ["99", "99"], code: ["", ""]},
        relations=(Formula("c", "*", ("a b", "b")), Lookup("code", "b", {"3": "III"})),
    )
    assert after(env, "correct_values") == ["6", "99"]
    assert after(env, "fix_missing_values", "code") == ["III", "III"]


def test_a_context_table_can_be_inspected_and_looked_up():
    env = editor(
        {Column("sku", "text"): ["b", "z"], MONEY: ["0", "0"]}, {"items": b"sku,price\nb,2.50\n"}
    )
    page_ = env.step({"action_type": "inspect", "params": {"table": "items"}}).inspection
    assert (page_.columns, page_.rows) == (["_row", "sku", "price"], [[1, "b", "2.50"]])
    lookup = {"of": "sku", "table": "items", "take": "price"}
    assert after(env, "correct_values", lookup=lookup) == ["2.50", "0"]


def test_one_hot_columns_take_the_place_of_the_labels_and_undo_brings_them_back():
    env = editor({LABEL: ["Peru", "x"], Column("z", "text"): ["1", "2"]})
    after(env, "handle_categories", encoding="one_hot")
    assert env.output() == b"_row,c_NA,c_Peru,z\n1,0,1,1\n2,0,0,2\n"
    assert after(env, "undo") == ["Peru", "x"]


@pytest.mark.parametrize(
    ("view", "rows"),
    [
        ("values", [["7", 2], ["x 1", 1], [None, 1]]),
        ("shapes", [["9", 2, "7", None], ["a 9", 1, "x 1", None]]),
        ("problems", [[2, "x 1", "invalid"], [4, None, "missing"]]),
    ],
)
def test_the_views_of_a_column(view, rows):
    env = editor({NUMBER: ["7", "x 1", "7", ""]})
    assert (
        env.step(
            {"action_type": "inspect", "column": "c", "params": {"view": view}}
        ).inspection.rows
        == rows
    )


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"action_type": "trim_strings", "column": "d"}, "no column 'd'"),
        ({"action_type": "trim_strings", "column_index": -1}, "no column -1"),
        ({"action_type": "trim_strings"}, "needs a column"),
        ({"action_type": "undo"}, "nothing to undo"),
        ({"action_type": "fill_dates", "column": "c"}, "not a date column"),
        ({"action_type": "inspect", "params": {"page": 2}}, "the last is 1"),
        (
            {"action_type": "trim_strings", "column": "c", "params": {"cas": 1}},
            "Did you mean 'case'",
        ),
        *(
            ({"action_type": "correct_values", "column": "c", "params": params}, message)
            for params, message in [
                ({"formula": "__import__('os').getcwd()"}, "A formula has"),
                ({"formula": "9 ** 9 ** 9"}, "A formula has"),
                ({"formula": "(" * 400}, "A formula has"),
                ({"pattern": "(a"}, "not RE2"),
                ({"pattern": "a", "replacement": r"\3"}, "the pattern has 0"),
                ({"pattern": "", "replacement": "x" * 500}, "would grow past"),
                ({"map": {}, "formula": "1"}, "only one of"),
                ({"map": {"5": "\0"}}, "NUL"),
                ({"map": {"5": "\ud800"}}, "Bad params"),
                ({"cells": [{"_row": 1, "value": 1}] * 21}, "at most 20"),
                ({"cells": [{"_row": 1, "value": 1}, {"_row": 9, "value": 1}]}, "`_row` is 9"),
            ]
        ),
    ],
)
def test_an_action_that_cannot_be_carried_out_costs_a_step_and_says_why(action, message):
    env = editor({NUMBER: ["5", "a" * 40]})
    before = env.output()
    observation = env.step(action)
    assert message in observation.error
    assert message in observation.text()
    assert (env.output(), observation.steps_left) == (before, 19)


def test_a_pattern_that_would_backtrack_for_ever_just_runs():
    assert after(editor({TEXT: ["a" * 5000]}), "correct_values", pattern="(a+)+b") == ["a" * 5000]


@pytest.mark.parametrize("action_type", sorted(set(ACTION_TYPES) - {"undo"}))
def test_every_operation_works_with_no_params(action_type):
    wanted = ("date", "datetime") if action_type == "fill_dates" else ("int", "float", "money")
    env, observation = env_on(built_in(NAMES[2], 0))
    index = next(n for n, column in enumerate(observation.column_info) if column.type in wanted)
    assert env.step({"action_type": action_type, "column_index": index}).error is None
