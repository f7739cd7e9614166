"""Small inputs that could take minutes or gigabytes, each under a cap on memory and CPU time."""

import json
import sys
import time
from unittest.mock import patch

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import scrubgym
from scrubgym import ScrubgymError
from scrubgym.core.bundle import Expectation
from scrubgym.core.regexes import python_regex
from scrubgym.documents.schemas import Schema
from scrubgym.generation.processes import ProcessPool
from scrubgym.pipeline.grading import grade_outputs
from scrubgym.recipes.recipe import load_recipe
from scrubgym.tables.files import base, parquet
from scrubgym.tables.files.opening import read_stored
from scrubgym.tables.rewriting import Rewrite
from scrubgym.tables.table import cells_of
from tests.drawing import answer_of, csv_of, drawn, edited

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs rlimits")]

MAX_MEMORY, MAX_CPU_SECONDS = 1500 << 20, 30
SLUG = "{type: text, pattern: '([a-z]+-?)+'}"
LINEAR, TIMED = r"^(a|aa)+\Z", r"^(?:(?!x)(a|aa))+\Z"
RECIPE = """
recipe: 1
name: pages
tables:
  pages:
    rows: 20
    columns:
      page: {{type: id}}
      slug: {slug}
tasks:
  - {{name: t, count: 1, corruptions: [{{kind: letter_case, at: page, rate: 0.2}}]}}
"""


def under_caps(work, *arguments):
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    seconds = int(time.process_time()) + MAX_CPU_SECONDS
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, resource.getrlimit(resource.RLIMIT_CPU)[1]))
    return work(*arguments)


@pytest.fixture(scope="module")
def capped():
    """Call a function in a process that the system ends if it passes a cap."""
    pool = ProcessPool(1)
    yield lambda *call: pool.submit(under_caps, *call).result()
    pool.close(kill=True)


def recipe_with(folder, slug):
    (path := folder / "pages.yaml").write_text(RECIPE.format(slug=slug))
    return path


def results_for(outputs):
    """Grade outputs together. None stands for the answer, and a text for its first slug."""

    def output_for(bundle, given):
        if isinstance(given, bytes):
            return given
        return csv_of(edited(answer_of(bundle), [("1", "slug", given)] if given else []))

    recipe = RECIPE.format(slug=SLUG)
    bundles = [drawn(recipe, index) for index in range(len(outputs))]
    by_id = {b.task.id: output_for(b, given) for b, given in zip(bundles, outputs, strict=True)}
    return grade_outputs(bundles, lambda bundle: by_id[bundle.task.id])


def test_no_output_costs_another_its_result(capped):
    refused = {
        "limit of 1,080 rows": b"_row" + b"," * 30_000 + b"\n" + b"1\n" * 30_000,
        "the limit is 2,000": b"_row" + b",a" * 30_000 + b"\n" + b"1\n" * 30_000,
        "no _row column": b"x" * 200_000,
    }
    right, slow, *others = capped(results_for, [None, "a" * 60 + "!", *refused.values()])
    assert (right.score, right.passed) == (1, True)
    assert "`slug` matches its pattern" in str(slow.failed)
    for reason, result in zip(refused, others, strict=True):
        assert (result.status, result.score) == ("unreadable", 0)
        assert reason in result.reason


def stepped(recipe, value):
    env = scrubgym.make(recipe=recipe)
    env.reset(seed=0)
    cells = [{"_row": 1, "column": "slug", "value": value}]
    return env.step({"action_type": "correct_values", "params": {"cells": cells}})


def test_no_cell_from_an_agent_stalls_a_step(capped, tmp_path):
    recipe = recipe_with(tmp_path, SLUG)
    assert "a" * 30 in str(capped(stepped, recipe, "a" * 60 + "!"))


def test_a_pattern_with_lookahead_gives_up_on_a_text_that_would_stall_it(capped):
    def search(text):
        return bool(python_regex(TIMED).search(text))

    assert [capped(search, text) for text in ("a" * 99, "a" * 99 + "!")] == [True, False]


def failing_rows(kind, arguments, cells):
    from scrubgym.expectations.gx import Validator, frame_of

    rule = Expectation(f"expect_column_values_to_{kind}", {"column": "a", **arguments}, kind)
    (outcome,) = Validator().validate(frame_of({"a": cells_of(cells)}), [rule])
    return outcome.error or outcome.unexpected


@pytest.mark.parametrize(
    ("kind", "arguments", "rows"),
    [
        ("match_regex", {"regex": TIMED}, [1, 2]),
        ("match_regex", {"regex": r"^\p{Lu}"}, [0, 1]),
        ("not_match_regex", {"regex": LINEAR}, [0]),
        ("not_match_regex", {"regex": TIMED}, [0, 1]),
        ("match_regex_list", {"regex_list": [TIMED, "B"]}, [1]),
        ("match_regex_list", {"regex_list": [TIMED, "."], "match_on": "all"}, [1, 2]),
        ("not_match_regex_list", {"regex_list": [LINEAR, "B"]}, [0, 2]),
        ("not_match_regex_list", {"regex_list": [TIMED, "c"]}, [0, 1]),
    ],
)
def test_no_cell_stalls_an_expectation_that_a_recipe_adds(capped, kind, arguments, rows):
    assert capped(failing_rows, kind, arguments, ["aa", "a" * 99 + "!", "B", None]) == rows


@pytest.mark.parametrize("pattern", [LINEAR, TIMED])
def test_no_cell_stalls_a_rewrite(capped, pattern):
    apply = Rewrite(None, pattern, "b").apply
    assert [capped(apply, text) for text in ("a" * 99, "a" * 99 + "!")] == ["b", None]


@pytest.mark.parametrize(
    ("slug", "reason"),
    [
        ("{type: text, pattern: '((a{1000}){1000}){1000}'}", "multiply to over 100,000"),
        ("{type: text, pattern: '((a{0,1000}){0,1000}){0,1000}'}", "10,000 characters"),
        (
            "{type: choice, values: [a, b], weights: [1e308, 1e308]}",
            "weights: their sum is too large",
        ),
    ],
)
def test_a_recipe_that_could_not_be_drawn_is_refused(capped, tmp_path, slug, reason):
    with pytest.raises(ScrubgymError, match=f"pages.yaml:9: .*{reason}"):
        capped(load_recipe, recipe_with(tmp_path, slug))


def violations(target, document):
    schema = Schema(json.dumps(target).encode())
    schema.check()
    assert schema.shape["a"].types
    schema.shape["a"].expects("b")
    return list(map(str, schema.violations(document)))


def arithmetic(reference):
    operands = {"type": "array", "items": reference}
    operations = [{"properties": {"op": {"const": op}, "of": operands}} for op in "+-*"]
    return {"oneOf": [{"type": "number"}, *({"type": "object", **each} for each in operations)]}


def nested(leaf):
    for _ in range(25):
        leaf = {"of": [leaf], "op": "*"}
    return leaf


def test_a_recursive_choice_is_checked_at_any_depth(capped):
    target = arithmetic({"$ref": "#"})
    assert capped(violations, target, nested(1)) == []
    (found,) = capped(violations, target, nested("1"))
    assert found.endswith("is not valid under any of the given schemas")


def test_a_dynamic_recursive_choice_is_stopped(capped):
    def stopped():
        target = {"$dynamicAnchor": "e", **arithmetic({"$dynamicRef": "#e"})}
        with patch("scrubgym.documents.keywords._MAX_STEPS", 500):
            return violations(target, nested(1))

    assert capped(stopped) == ["$: the schema takes over 500 steps to check it"]


@pytest.mark.parametrize("keyword", ["allOf", "anyOf"])
def test_references_that_double_at_each_level_are_followed_once(capped, keyword):
    levels = {str(n): {keyword: [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(30)}
    levels["30"] = {"type": "integer"}
    target = {"$defs": levels, "properties": {"a": {"$ref": "#/$defs/0"}}}
    assert capped(violations, target, {"a": 1}) == []
    assert len(capped(violations, target, {"a": "1"})) == 1


def test_many_slow_strings_share_one_time_limit(capped):
    target = {"items": {"pattern": "^(?:(?!x)(a|aa))+$"}}
    (found,) = capped(violations, target, [f"{'a' * 99}{n}" for n in range(10_000)])
    assert "takes too long" in found


@pytest.mark.parametrize("form", ["flat", "nested", "delta"])
def test_a_parquet_file_is_measured_before_it_is_expanded(capped, tmp_path, form):
    texts = pa.DictionaryArray.from_arrays([0] * 30_000, ["x" * 100_000])
    options = {"store_schema": False, "write_statistics": False}
    if form == "nested":
        texts = pa.ListArray.from_arrays([0, len(texts)], texts)
    if form == "delta":  # A smaller limit keeps this quick, since these are expanded in batches.
        texts = pa.array(["x" * 10_000] * 300)
        options |= {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pq.write_table(pa.table({"a": texts}), path := tmp_path / "a.parquet", **options)

    def read():
        limit = 1 << 20 if form == "delta" else base.MAX_UNPACKED_BYTES
        with patch.object(base, "MAX_UNPACKED_BYTES", limit):
            return parquet.read_table(path)

    with pytest.raises(ScrubgymError, match="MB when unpacked"):
        capped(read)


def test_a_cell_in_a_sheets_far_corner_costs_one_row_and_one_column(capped, tmp_path):
    book = openpyxl.Workbook()
    for row in [["a", "b"], *(["x", n] for n in range(3))]:
        book.active.append(row)
    book.active["XFD1048576"] = "stray"
    book.save(path := tmp_path / "a.xlsx")
    table = capped(read_stored, path).table
    assert table.ids.tolist() == [2, 3, 4, 1_048_576]
    assert table.tuples()[2:] == [("x", "2", None), (None, None, "stray")]
