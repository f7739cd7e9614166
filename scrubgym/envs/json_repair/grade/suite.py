"""A JSON task's suite, and the rubric that is computed from the same alignment."""

import json
from collections.abc import Sequence
from typing import Any

from scrubgym.core.bundle import Expectation, Private, Task
from scrubgym.core.rubric import MAX_PATHS, JsonRubric
from scrubgym.corruptions.documents.entries import LEAVES, MOVES, SYNTAX
from scrubgym.documents.schemas import SchemaViolation
from scrubgym.envs.json_repair.task import ANSWER, SCHEMA
from scrubgym.expectations.alignment import Alignment, same_as_answer
from scrubgym.tables.table import Cells, cells_of

_SCHEMA_ERROR = "schema error"

SUITE = (
    # Great Expectations has a JSON Schema expectation of its own, but that one reads numbers as
    # floats, skips formats and fetches remote references.
    Expectation(
        "expect_column_values_to_not_match_regex",
        {"column": _SCHEMA_ERROR, "regex": "."},
        "the document satisfies its schema",
    ),
    same_as_answer(SYNTAX, "the syntax is sound"),
    same_as_answer(MOVES, "every key has its right name and level"),
    same_as_answer(LEAVES, "every leaf equals the answer's, and there are no others"),
)


def plain_suite(task: Task, private: Private) -> dict[str, Any]:
    """The schema, for a table that has the text of a document in each row of `document`."""
    left_out = []

    def without_fractions(keywords: dict[str, Any]) -> dict[str, Any]:
        """Great Expectations divides floats, and finds that 19.99 is no multiple of 0.01."""
        if isinstance(keywords.get("multipleOf"), float):
            left_out.append(f"multipleOf: {keywords.pop('multipleOf')}")
        return keywords

    schema = json.loads(task.files[SCHEMA], object_hook=without_fractions)
    arguments = {"column": "document", "json_schema": schema}
    rule = Expectation("expect_column_values_to_match_json_schema", arguments, SUITE[0].description)
    return {"expectations": [vars(rule)], "meta": {"answer": ANSWER, "left_out": left_out}}


def suite_values(violations: Sequence[SchemaViolation]) -> dict[str, Cells]:
    """Return a row for each schema violation, or one empty row if there is none."""
    return {_SCHEMA_ERROR: cells_of([*map(str, violations)] or [""])}


def rubric_of(alignment: Alignment | None) -> JsonRubric:
    """Compute the rubric. `alignment` is None for an output that is missing or does not parse."""
    if alignment is None:
        return JsonRubric()
    errors = tuple(filter(None, alignment.values()[_SCHEMA_ERROR]))
    wrong = dict.fromkeys(
        str(place)
        for units in alignment.trials[0]
        for place, got, want in zip(units.places, units.got, units.want, strict=True)
        if got != want
    )
    return JsonRubric(
        valid_json=True,
        schema_valid=not errors,
        exact_match=not wrong,
        schema_errors=errors[:MAX_PATHS],
        wrong_paths=tuple(wrong)[:MAX_PATHS],
    )
