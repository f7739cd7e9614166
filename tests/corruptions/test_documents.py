import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption, SyntaxCorruption
from scrubgym.corruptions.documents.damage import TextDamage
from scrubgym.corruptions.documents.reading import read
from scrubgym.corruptions.documents.repairing import repair
from scrubgym.documents.writing import INDENTED, ONE_LINE, PACKED
from scrubgym.envs.json_repair.solver import reference
from scrubgym.errors import UnreadableError
from tests.envs.json_repair.tasks import (
    FLAG,
    JSON,
    TEXT,
    WHOLE,
    certified,
    closed,
    exact,
    list_of,
    recipe_text,
    same,
    schema,
)
from tests.manual import ROOT

KINDS = JSON.corruptions()
CASES = json.loads((ROOT / "tests/data/json_cases.json").read_text("utf-8"))

PARCEL = closed(
    city=TEXT,
    zip_code=TEXT,
    size=closed(grams=WHOLE, fragile=FLAG),
    tags=list_of(TEXT),
    mode={"enum": ["AIR", "SEA"], "default": "AIR"},
)
RIGHT = (
    '{"city": "Oslo", "zip_code": "1506", "size": {"grams": 2500, "fragile": true}, '
    '"tags": ["new"], "mode": "AIR"}'
)


def repaired(text, target):
    shape = schema(target).shape
    reading = read(text, shape)
    repaired = repair(reading.document, shape)
    return repaired.document, {*reading.repairs, *(kind for kind, _ in repaired.faults)}


def schema_showing(value):
    if isinstance(value, dict):
        return closed(**{key: schema_showing(item) for key, item in value.items()})
    if isinstance(value, list):
        return list_of(schema_showing(value[0]) if value else {})
    return {str: TEXT, int: WHOLE, bool: FLAG}.get(type(value), {})


def test_there_are_at_least_24_kinds_and_each_names_its_witness():
    assert len(KINDS) >= 24
    assert all(kind.witness and kind.summary() for kind in KINDS.values())


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_a_real_change_that_the_solver_finds_and_undoes(kind):
    for index in range(4):
        task = certified(recipe_text(domains="all", kinds=[kind]), index)
        public, private = task.bundle.task, task.bundle.private
        text, answer = public.files["input.txt"].decode(), exact(private.files["answer.json"])
        assert private.ledger.kinds == [kind]
        assert not task.redraws

        if issubclass(KINDS[kind], ContentCorruption):
            validator = Draft202012Validator(exact(public.files["schema.json"]))
            assert validator.is_valid(answer)
            assert not validator.is_valid(exact(text))
        elif kind in ("double_encoding", "lone_backslash") and _parses(text):
            assert not same(exact(text), answer)
        else:
            assert not _parses(text)

        action = next(reference(public))
        assert same(exact(action.repaired_json), answer)
        assert kind.replace("_", " ") in action.explanation


def _parses(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("trailing_comma", '["new"]', '["new",]'),
        ("missing_comma", '"Oslo",', '"Oslo"'),
        ("doubled_comma", '"Oslo",', '"Oslo",,'),
        ("missing_colon", '"city":', '"city"'),
        ("missing_closer", "true}", "true"),
        ("missing_closer", '"AIR"}', '"AIR"'),
        ("extra_closer", "true}", "true}}"),
        ("bare_key", '"city"', "city"),
        ("bare_value", '"Oslo"', "Oslo"),
        ("single_quotes", '"Oslo"', "'Oslo'"),
        ("curly_quotes", '"Oslo"', "“Oslo”"),
        ("fullwidth_quotes", '"Oslo"', "＂Oslo＂"),
        ("lost_quote", '"Oslo"', '"Oslo'),
        ("lost_quote", '"city"', 'city"'),
        ("comment", '"Oslo",', '"Oslo", /* "Bergen", before */'),
        ("python_literal", "true", "True"),
        ("code_fence", RIGHT, f"```json\n{RIGHT}\n```"),
        ("prose", RIGHT, f"Here you go:\n{RIGHT}\n\nAnything else?"),
        ("thinking_block", RIGHT, f'<think>\nIs it {{"city": "Bergen"}}? No.\n</think>\n{RIGHT}'),
        ("escaped_underscore", "zip_code", "zip\\_code"),
        ("jsonp", RIGHT, f"show({RIGHT});"),
        ("byte_order_mark", RIGHT, f"\ufeff{RIGHT}"),
        ("double_encoding", RIGHT, json.dumps(RIGHT)),
        ("quoted_number", "2500", '"2500"'),
        ("thousands_separator", "2500", '"2,500"'),
        ("quoted_boolean", "true", '"true"'),
        ("unquoted_number", '"1506"', "1506"),
        ("enum_case", '"AIR"', '"Air"'),
        ("key_typo", "grams", "garms"),
        ("key_style", "zip_code", "zipCode"),
        ("scalar_for_list", '["new"]', '"new"'),
        ("extra_wrapper", RIGHT, f'{{"answer": {RIGHT}}}'),
        ("wrong_level", ', "fragile": true}', '}, "fragile": true'),
        ("forbidden_key", '"Oslo"', '"Oslo", "mood": "calm"'),
        ("missing_default", ', "mode": "AIR"', ""),
    ],
)
def test_a_fixed_example_fault_is_named_and_repaired(kind, right, wrong):
    document, found = repaired(RIGHT.replace(right, wrong), PARCEL)
    assert same(document, json.loads(RIGHT))
    assert found == {kind}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_a_reported_fault_is_repaired_unless_it_lost_content(case):
    target = schema_showing(case["right"])
    if not case["kind"].startswith("cut off"):
        assert same(repaired(case["broken"], target)[0], case["right"])
    else:  # Closing the string reads it, but nothing shows what followed. No kind cuts a text off.
        assert repaired(case["broken"], target)[1] == {"lost_quote", "missing_closer"}


def test_a_missing_closer_is_placed_by_the_schema_and_refused_without_one():
    text = '{"a": {"x": 1, "y": 2}'
    assert repaired(text, closed(a=closed(x=WHOLE), y=WHOLE))[0] == {"a": {"x": 1}, "y": 2}
    assert repaired(text, closed(a=closed(x=WHOLE, y=WHOLE)))[0] == {"a": {"x": 1, "y": 2}}
    with pytest.raises(UnreadableError, match="two ways"):
        repaired(text, {})


@pytest.mark.parametrize(
    ("text", "meant", "kind"),
    [
        (r'"Anna\'s \"hut\""', 'Anna\'s "hut"', "escaped_apostrophe"),
        (r'"a\_b\'s \\_"', "a_b's \\_", "escaped_underscore"),
        (r'"C:\data\_old"', r"C:\data\_old", "lone_backslash"),
    ],
)
def test_an_escape_is_needless_unless_the_string_has_another_bad_one(text, meant, kind):
    assert repaired(f"[{text}]", {}) == ([meant], {kind})


def test_conflicting_duplicate_keys_have_no_parse():
    with pytest.raises(UnreadableError, match="twice"):
        repaired('{"a": 1, "a": 2}', closed(a=WHOLE))


@pytest.mark.parametrize(
    ("document", "target"),
    [
        ({"size": "5"}, closed(size={"anyOf": [WHOLE, TEXT]})),
        ({"nmae": "x"}, {"properties": {"name": TEXT}}),
        ({}, {"properties": {"role": {"default": "user"}}}),
        ({"unit": "mb"}, closed(unit={"enum": ["MB", "Mb"]})),
        ({"cart": 1}, {"properties": {"card": WHOLE, "care": WHOLE}, "required": ["card", "care"]}),
        ({"tags": None}, closed(tags=list_of({}))),
    ],
)
def test_content_is_left_alone_where_the_schema_shows_no_single_repair(document, target):
    assert repaired(json.dumps(document), target) == (document, set())


AWKWARD = st.text(st.sampled_from("ab_ 1,:'\"\\\n{}[]/#“é\f"), max_size=8)
DOCUMENTS = st.dictionaries(
    AWKWARD,
    st.recursive(
        st.none() | st.booleans() | st.integers(-99, 99) | AWKWARD,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
        max_leaves=6,
    ),
    min_size=1,
    max_size=4,
)


@given(DOCUMENTS, st.sampled_from([ONE_LINE, PACKED, INDENTED]), st.integers(0, 99))
def test_any_syntax_fault_in_awkward_text_reads_back(document, layout, seed):
    shape = schema({}).shape
    for corruption in SyntaxCorruption.every():
        damage, rng = TextDamage(document, shape, layout), Stream.of(seed)
        damage.inject(corruption, rng, count=1)
        assert same(read(damage.finish([], rng), shape).document, document), corruption.kind
