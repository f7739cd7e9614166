"""The actions of AutoClean-Ai."""

import pytest

from scrubgym.tables.actions import ACTION_TYPES, TableAction
from scrubgym.tables.columns import Column
from tests.drawing import HARD, built_in, env_on, rows_of
from tests.tables.test_operations import NUMBER, editor

MAIL = Column("mail", "text")
TABLE = {NUMBER: ["1", "", "3", "2", "3", "$2", "90"], MAIL: ["a@b.example", *"bcde", "", "g"]}


@pytest.mark.parametrize(
    ("action_type", "params", "cells"),
    [
        ("drop_nulls", {}, "1 3 2 3 90"),
        ("drop_nulls", {"column": "c"}, "1 3 2 3 $2 90"),
        ("fill_nulls", {"column": "c", "strategy": "median"}, "1 3 3 2 3 $2 90"),
        ("fill_nulls", {"column": "c", "strategy": "forward_fill"}, "1 1 3 2 3 $2 90"),
        ("fill_nulls", {"column": "c", "strategy": "backward_fill"}, "1 3 3 2 3 $2 90"),
        ("remove_duplicates", {"columns": ["c"]}, "1  3 2 $2 90"),
        ("filter_rows", {"column": "c", "operator": ">", "value": 2}, "3 3 90"),
        ("convert_types", {"column": "c", "dtype": "int"}, "1  3 2 3 2 90"),
        ("validate_email", {"column": "mail", "drop_invalid": True}, "1"),
        ("outlier_removal", {"column": "c", "multiplier": 1.5}, "1  3 2 3 $2"),
    ],
)
def test_an_action_does_what_it_did_and_revert_takes_it_back(action_type, params, cells):
    env = editor(TABLE)
    before = env.output()
    assert env.step({"action_type": action_type, "params": params}).error is None
    assert " ".join(row["c"] for row in rows_of(env.output())) == cells
    env.step({"action_type": "revert"})
    assert env.output() == before


def test_normalize_scales_to_the_unit_interval():
    env = editor({NUMBER: ["2", "4", "6"]})
    env.step({"action_type": "normalize", "params": {"column": "c"}})
    assert [float(row["c"]) for row in rows_of(env.output())] == [0, 0.5, 1]


def test_an_episode_goes_on_without_a_column_or_any_row_and_earns_nothing():
    env, first = env_on(built_in(HARD, 0), max_steps=1000)
    names = first.dataset_info["columns"]
    wrecks = [
        *({"action_type": "drop_columns", "params": {"columns": names[n::3]}} for n in range(3)),
        {"action_type": "validate_email", "params": {"column": names[0], "drop_invalid": True}},
    ]
    for wreck in wrecks:
        wrecked = env.step(wreck)
        assert (wrecked.reward < 0, env.score()) == (True, 0)
        for name in wrecked.dataset_info["columns"]:
            for action_type in sorted(set(ACTION_TYPES) - {"undo", "submit"}):
                if env.step({"action_type": action_type, "column": name}).rows_cleaned:
                    env.step({"action_type": "revert"})
        assert env.step({"action_type": "revert"}).dataset_info == first.dataset_info
    assert "one column" in env.step(wrecks[0] | {"params": {"columns": names}}).error


@pytest.mark.filterwarnings("error")
def test_a_model_is_not_offered_them_and_they_serialize():
    annotation = TableAction.model_fields["action_type"].annotation  # TRL reads this.
    assert "revert" not in f"{TableAction.model_json_schema()} {annotation}"
    assert '"revert"' in TableAction(action_type="revert").model_dump_json()
