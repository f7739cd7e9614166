"""Faults that leave a cell valid by itself, so that only a rule between cells shows them."""

import json
import re
from dataclasses import replace

import pytest

from scrubgym.core.agent import play
from scrubgym.core.serial import from_json
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import family_of
from scrubgym.pipeline.grading import grade_outputs
from scrubgym.recipes.domains import domain_names, load_domain
from scrubgym.tables.rules import Rules
from tests.drawing import (
    answer_of,
    counted,
    csv_of,
    drawn,
    edited,
    env_on,
    input_of,
    people,
    rows_of,
    with_faults,
)
from tests.manual import code_blocks
from tests.tables.rules.recipes import FREIGHT, NEED_BUSINESS_RULES, freight, seed_of

SITES = [
    ("broken_formula", "hour"),
    ("broken_formula", "refund"),
    ("broken_lookup", "days"),
    ("broken_lookup", "distance"),
    ("stale_lookup", "per_kg"),
    ("broken_total", "tolls"),
    ("broken_sequence", "line"),
    ("broken_balance", "balance"),
    ("out_of_order", "sent"),
    ("stray_value", "rating"),
    ("wrong_input", "clock"),
    ("wrong_input", "paid"),
    ("wrong_input", "service"),
]
LOSABLE = ("quarter", "days", "distance", "per_kg", "tolls", "line", "balance", "paid")


def faults_of(bundle):
    return list(bundle.private.ledger.faults())


@pytest.mark.parametrize("env", ["tabular", "sqlite"])
def test_valid_looking_faults_of_every_rule_are_repaired_together(env):
    family = {"env": "sqlite", "goal": "clean"} if env == "sqlite" else {}
    corruptions = [{"kind": kind, "at": at, "rate": 0.02} for kind, at in SITES]
    bundle = drawn(freight(*corruptions, {"kind": "duplicate_row"}, max_steps=80, **family))
    played = play(family_of(env).environment, family_of(env).reference, bundle.task)
    assert {(fault.kind, fault.at) for fault in faults_of(bundle) if fault.at} == set(SITES)
    assert counted(bundle, played.output).score == 1
    if env == "tabular":
        rules = from_json(Rules, bundle.task.rules)
        assert all(rules[fault.at].admits(fault.dirty) for fault in faults_of(bundle) if fault.at)


@pytest.mark.slow
def test_great_expectations_passes_the_answer_and_names_each_rule_that_the_input_breaks():
    corruptions = [{"kind": kind, "at": at, "rate": 0.02} for kind, at in SITES]
    bundle = drawn(freight(*corruptions, {"kind": "missing_required"}, max_steps=80))
    early = edited(input_of(bundle), [("1", "signed", "2024-01-01T00:00:00+14:00")])
    outputs = {"answer": bundle.private.files["answer.csv"], "input": csv_of(early)}
    copies = [replace(bundle, task=replace(bundle.task, id=name)) for name in outputs]
    answer, given = grade_outputs(copies, lambda copy: outputs[copy.task.id])
    rules = from_json(Rules, bundle.private.rules).relations
    assert (answer.passed, answer.failed) == (True, ())
    held = {rule.column for rule in rules if rule.describe()[:200] not in given.failed}
    assert held <= {"size", "quarter"}


def test_every_rule_gives_back_a_lost_value():
    bundle = drawn(freight(*({"kind": "blank", "at": at, "rate": 0.02} for at in LOSABLE)))
    answer = {row["_row"]: row for row in answer_of(bundle)}
    assert {fault.at for fault in faults_of(bundle)} == set(LOSABLE)
    assert all(answer[str(f.place)][f.at] == f.clean for f in faults_of(bundle))


def test_recomputing_the_results_of_a_wrong_input_does_harm():
    env, _ = env_on(bundle := drawn(freight({"kind": "wrong_input", "at": "clock"})))
    for column in ("hour", "minute"):
        env.step({"action_type": "correct_values", "column": column})
    result = counted(bundle, env.output())
    assert result.wrong_after == 3 * result.wrong_before
    assert "an input that they share is wrong" in bundle.task.brief


def test_an_input_is_left_alone_if_another_could_explain_the_same_failures():
    twins = people(corruptions=[{"kind": "wrong_input", "at": "rate"}]).replace(
        "      active:", "      tax: {type: money, formula: hours * rate * 2}\n      active:"
    )
    for fault in faults_of(bundle := drawn(twins)):
        row = input_of(bundle)[fault.place - 1]
        hours = float(row["pay"]) / float(row["rate"])
        assert abs(hours - round(hours)) > 1e-4 or not 1 <= round(hours) <= 40


def test_a_required_value_that_is_gone_follows_the_rules_own_policy():
    bundle = drawn(freight({"kind": "missing_required"}))
    left = sorted(int(row["rating"]) for row in input_of(bundle) if row["rating"])
    median = (left[len(left) // 2] + left[(len(left) - 1) // 2] + 1) // 2
    rows = [answer_of(bundle)[fault.place - 1] for fault in faults_of(bundle)]
    assert {(row["state"], row["rating"]) for row in rows} == {("Closed", str(median))}


def test_a_copy_stands_beside_its_original_in_an_ordered_table():
    kinds = ("duplicate_row", "near_duplicate", "conflicting_duplicate")
    faults = faults_of(drawn(freight(*({"kind": kind} for kind in kinds))))
    assert {fault.kind for fault in faults} == set(kinds)
    assert all(abs(fault.place - int(fault.clean)) <= 2 for fault in faults)


def test_no_row_is_dropped_from_a_series():
    tables = FREIGHT.replace(
        "      lane: ", "      note: {type: bool, if_lost: drop}\n      lane: "
    )
    with pytest.raises(ScrubgymError, match="blank has no witness in the column 'note'"):
        drawn(freight({"kind": "blank", "at": "note"}, tables=tables))


def test_a_time_in_another_format_keeps_its_zone():
    for family in ({}, {"env": "sqlite", "goal": "clean"}):
        bundle = drawn(freight({"kind": "date_format", "at": ["scanned", "signed"]}, **family))
        assert {(f.at, f.dirty.rpartition(" ")[2][8:]) for f in faults_of(bundle)} == {
            ("scanned", "+05:30"),
            ("signed", "Z"),
        }


def test_the_rule_action_names_the_rules_that_a_column_has():
    env, _ = env_on(drawn(freight({"kind": "broken_total"})))
    action = {"action_type": "correct_values", "column": "tolls"}
    assert "Did you mean 'total'?" in env.step({**action, "params": {"rule": "totl"}}).error
    assert env.step({**action, "params": {"rule": "total"}}).error is None
    assert env.score() == 1


@pytest.mark.parametrize(
    ("keys", "wrong", "stated"),
    [
        ({"at": "city", "map": {"Lyon": "Lugdunum"}}, "Lugdunum", '"Lugdunum" for "Lyon"'),
        ({"at": "city", "pattern": "[aeiou]", "replacement": ""}, "Lyn|Prs|Wndhk|Osl", '"Prs" for'),
        (
            {"at": "phone", "pattern": r"^\+49 (\d{3}) (\d{7})$", "replacement": r"\2 (0\1)"},
            r"\d{7} \(0\d{3}\)",
            r'is replaced by "+49 \\g<2> \\g<1>"',
        ),
    ],
)
def test_a_recipe_declares_a_corruption_inline(keys, wrong, stated):
    bundle = with_faults({"kind": "replace", **keys})  # Drawing it proves that it can be undone.
    assert faults_of(bundle)
    assert all(re.fullmatch(wrong, fault.dirty) for fault in faults_of(bundle))
    assert stated in bundle.task.brief


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"at": "city", "map": {"Lion": "L"}}, "'Lion' is not a value of 'city'"),
        ({"at": "city", "map": {"Lyon": "Paris"}}, "'Paris' would stand for two values"),
        ({"at": "city", "pattern": ".+", "replacement": "x"}, "'x' would stand for two values"),
        ({"at": "city", "pattern": "(", "replacement": "x"}, "malformed"),
        ({"at": "phone", "pattern": r"\d", "replacement": "x"}, "could not be undone"),
        ({"at": "phone", "pattern": "1", "replacement": "4"}, "nobody could tell the two apart"),
        ({"map": {"Lyon": "L"}}, "in the columns of `at`"),
    ],
)
def test_an_inline_corruption_that_could_not_be_undone_is_refused(keys, message):
    with pytest.raises(ScrubgymError, match=message):
        with_faults({"kind": "replace", **keys})


def test_the_manuals_ledger_gives_a_task():
    bundle = drawn(code_blocks("docs/rules.md", "yaml")[0])
    assert set(bundle.private.ledger.kinds) & set(NEED_BUSINESS_RULES)


def test_labels_that_are_picked_from_a_list_have_no_typos():
    typos = [family_of("tabular").corruptions()[kind]() for kind in ("ocr_typo", "keyboard_typo")]
    for domain in map(load_domain, domain_names()):
        rules = domain.rules[domain.main_table]
        ocr, keyboard = ({rules[at].entry for at in typo.sites(rules)} for typo in typos)
        assert ocr <= {"scanned"}
        assert keyboard == {"typed"}


def test_phone_numbers_belong_to_the_country_of_the_names():
    recipe = {"name": "t", "domains": "clinic", "rows": 12, "vary": False, "kinds": ["whitespace"]}
    text = f"recipe: 1\nname: r\ntasks: [{json.dumps(recipe)}]"
    seen = {
        ("α" in "".join(row["patient"] for row in rows), rows[0]["phone"][:3])
        for rows in (answer_of(drawn(text, index)) for index in range(10))
    }
    assert {code for greek, code in seen if greek} == {"+30"}
    assert {code for greek, code in seen if not greek} <= {"+49", "+34", "+33"}


def test_files_with_every_rule_give_tasks_whose_context_is_only_what_they_read(tmp_path):
    seed = seed_of()
    text = FREIGHT.replace("rows: 120", "rows: 90")
    for name, table in {"loads": seed.table, **seed.context}.items():
        (path := tmp_path / f"{name}.csv").write_bytes(table.to_csv(ids=False))
        text = text.replace(f"\n  {name}:\n", f"\n  {name}:\n    source: {path}\n")
    corruptions = [{"kind": kind, "at": at, "rate": 0.02} for kind, at in SITES]
    bundle = drawn(freight(*corruptions, tables=text, max_steps=80))
    loads = {row["id"] for row in answer_of(bundle)}
    assert {(fault.kind, fault.at) for fault in faults_of(bundle)} == set(SITES)
    assert {row["load"] for row in rows_of(bundle.task.files["context/crossings.csv"])} < loads
    assert 0 < len(rows_of(bundle.task.files["context/tariffs.csv"])) < 40
