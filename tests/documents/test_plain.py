"""The quick way through a schema finds what jsonschema's own way does."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from referencing import Registry

from scrubgym.documents.keywords import Validation
from scrubgym.documents.plain import PlainValidator
from scrubgym.documents.validators import draft_of
from tests.documents.test_schemas import DRAFTS
from tests.envs.json_repair.tasks import TEXT, WHOLE, closed, list_of

# Inside INNER, its id makes `#/definitions/part` mean text. Outside, that is a whole number.
PART = {"$ref": "#/definitions/part"}
INNER = {"$id": "urn:inner", "id": "urn:inner", "definitions": {"part": TEXT}, **closed(a=PART)}
PARTS = [
    *(TEXT, WHOLE, PART, INNER, {**PART, "minimum": 2}, {"type": ["number", "null"]}),
    *({"type": name} for name in ("number", "boolean", "object", "array")),
    {"const": 1, "enum": ["a", 1]},
    {"format": "date", "pattern": "^a", "minLength": 2, "maxLength": 3},
    {"minimum": 1, "maximum": 2, "exclusiveMaximum": 2, "multipleOf": Decimal("0.5")},
    {"items": WHOLE, "minItems": 1, "maxItems": 2, "uniqueItems": True},
    {"additionalProperties": TEXT, "minProperties": 1, "maxProperties": 1},
    {"properties": {"a": False, "b": True}},
    {"oneOf": [WHOLE, {"minimum": 2}], "not": TEXT},
    {"prefixItems": [TEXT], "items": WHOLE},
]
SCALARS = st.sampled_from([None, True, 0, 1, 2, Decimal("1.0"), Decimal("1.2"), "a", "2024-02-29"])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)


def plain(full):
    return PlainValidator(full, full.format_checker)


def errors_of(validator_of, draft, schema, document):
    validator = draft_of({"$schema": draft})(
        {"definitions": {"part": WHOLE}, **schema},
        registry=Registry(),
        format_checker=Validation(remembers=True),
    )
    found = validator_of(validator).iter_errors(document)
    return [(tuple(error.absolute_path), error.message) for error in found]


@given(st.sampled_from(DRAFTS[1:5]), VALUES)
def test_it_finds_the_same_errors_in_the_same_order(draft, value):
    for part in PARTS:
        for case in [(part, value), (closed(a=list_of(part)), {"a": [value], "b": 1})]:
            expected = errors_of(lambda full: full, draft, *case)
            assert errors_of(plain, draft, *case) == expected


@pytest.mark.parametrize("draft", DRAFTS)
def test_a_reference_is_read_in_the_scope_of_the_nearest_id(draft):
    found = errors_of(plain, draft, closed(a=INNER, b=PART), {"a": {"a": 1}, "b": "x"})
    assert found == [
        (("a", "a"), "1 is not of type 'string'"),
        (("b",), "'x' is not of type 'integer'"),
    ]
