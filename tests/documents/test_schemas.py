import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from referencing.exceptions import Unresolvable

from scrubgym.documents.strict import parse
from scrubgym.errors import UnreadableError
from tests.envs.json_repair.tasks import TEXT, WHOLE, closed, list_of, schema

DRAFTS = [
    "http://json-schema.org/draft-04/schema#",
    "http://json-schema.org/draft-06/schema#",
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
    "https://json-schema.org/draft/2020-12/schema",
    "http://json-schema.org/schema#",
]


def accepts(target, text):
    return not schema(target).violations(parse(text.encode()))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"[NaN]", "NaN is not"),
        (b"[-Infinity]", "Infinity is not"),
        (b'{"a": 1, "a": 1}', "'a' twice"),
        (b'["\\ud800"]', "surrogate"),
        (b'["\xff"]', "not UTF-8"),
        (b"\xef\xbb\xbf{}", "byte order mark"),
        (b"[1e999]", "exponent"),
        (b"1" * 4301, "100 characters"),
        (b"[" * 100_000, "64 levels"),
        (b"[" * 65 + b"]" * 65, "64 levels"),
        (b"[" + b"0," * 20_001 + b"0]", "20,000 values"),
        (b" " * (1 << 20) + b"{}", "1,024 KB"),
        (b'"' + b'\\"' * 400_000, "line 1, column 1"),
        (b"{}\n{}", "line 2, column 1"),
        (b"", "line 1, column 1"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_the_parser_refuses_with_the_reason(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        parse(data)


def test_the_parser_keeps_numbers_exact_and_counts_no_bracket_in_a_string():
    assert parse(b'[0.1, 12345678901234567890, "' + b"[" * 99 + b'"]') == [
        Decimal("0.1"),
        12345678901234567890,
        "[" * 99,
    ]


@pytest.mark.parametrize("draft", DRAFTS)
def test_every_draft_is_exact_with_decimals_even_through_a_reference_to_the_root(draft):
    price = {"type": "number", "multipleOf": 0.01}
    members = {"price": {"$ref": "#/definitions/price"}, "count": WHOLE, "next": {"$ref": "#"}}
    target = {"$schema": draft, "definitions": {"price": price}, "properties": members}
    schema(target).check()
    assert accepts(target, '{"price": 19.99, "next": {"price": 1e40, "count": 3.0}}')
    assert not accepts(target, '{"next": {"price": 19.999}}')
    assert not accepts(target, '{"count": true}')
    assert schema(target).shape["next"]["next"]["price"].types == {"number", "integer"}


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("date", "2024-02-29", "2023-02-29"),
        ("date-time", "2024-02-29T10:00:00Z", "2024-02-29 10:00"),
        ("time", "10:00:00Z", "25:00:00Z"),
        ("email", "a@example.com", "example.com"),
        ("email", "o'neil+1@mail.example.com", "@"),
        ("email", "a@[127.0.0.1]", "a@[127.0.0.300]"),
        ("email", "a.b@example.com", "a..b@example.com"),
        ("uri", "https://example.com/a", "no scheme"),
        ("hostname", "example.com", "-a-"),
        ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123"),
    ],
)
def test_formats_are_checked(name, good, bad):
    assert accepts({"format": name}, f'"{good}"')
    assert not accepts({"format": name}, f'"{bad}"')


def test_patterns_know_unicode_classes_and_lookahead_and_do_not_backtrack():
    assert accepts({"pattern": r"^\p{L}+$"}, '"Łódź"')
    assert not accepts({"pattern": r"^(?!x)\w+$"}, '"xy"')
    assert not accepts({"pattern": "^(a+)+$"}, f'"{"a" * 5000}!"')


@pytest.mark.parametrize("closer", ["additionalProperties", "unevaluatedProperties"])
def test_keys_are_matched_as_values_are(closer):
    target = {"patternProperties": {r"^\p{L}+$": WHOLE}, closer: False}
    schema(target).check()
    assert accepts(target, '{"Łódź": 1}')
    assert not accepts(target, '{"Łódź": "1"}')
    assert not accepts(target, '{"Łódź\\n": 1}')
    assert schema(target).shape["Łódź"].types == {"integer"}


def test_a_key_is_evaluated_only_by_the_subschemas_that_apply():
    target = {
        "$defs": {"base": {"properties": {"id": WHOLE}}},
        "allOf": [{"$ref": "#/$defs/base"}],
        "anyOf": [{"properties": {"a": WHOLE}}, {"properties": {"b": WHOLE}}],
        "if": {"required": ["id"]},
        "then": {"properties": {"name": TEXT}},
        "unevaluatedProperties": False,
    }
    assert accepts(target, '{"id": 1, "name": "x", "a": 1, "b": 2}')
    assert not accepts(target, '{"a": 1, "b": "2"}')
    assert not accepts(target, '{"name": "x"}')


@pytest.mark.parametrize("draft", DRAFTS)
def test_a_nested_dollar_schema_changes_nothing_and_a_count_may_have_a_point(draft):
    name = {"$schema": draft, "pattern": r"^\p{L}+$", "maxLength": 2.0}
    target = {"$schema": draft, "properties": {"default": name, "$schema": WHOLE}}
    schema(target).check()
    assert accepts(target, '{"default": "Łó", "$schema": 1}')
    assert not accepts(target, '{"default": "Łód"}')
    assert not accepts(target, '{"$schema": "x"}')


def test_unique_items_tells_true_from_one_and_not_one_from_one_point_zero():
    assert accepts({"uniqueItems": True}, "[1, true]")
    assert not accepts({"uniqueItems": True}, '[{"a": 1, "b": 2}, {"b": 2, "a": 1.0}]')


@pytest.mark.parametrize("draft", DRAFTS)
def test_a_remote_reference_is_refused_and_never_fetched(draft):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/other.json"
        remote = schema({"$schema": draft, **closed(a={"$ref": address})})
        try:
            with pytest.raises(UnreadableError, match="leads nowhere in this file"):
                remote.check()
            with pytest.raises(Unresolvable):
                remote.violations({"a": 1})
        finally:
            server.shutdown()
    assert requests == []


def test_a_shape_allows_what_any_branch_allows_and_requires_what_all_require():
    shape = schema(
        {
            "oneOf": [
                closed(op={"const": "add"}, value=WHOLE),
                closed(op={"enum": ["move", "copy"]}, source=list_of(TEXT)),
            ]
        }
    ).shape
    assert shape.required == ["op"]
    assert shape["op"].labels == ["add", "move", "copy"]
    assert shape["source"][3].types == {"string"}
    assert shape.forbids("other")
    assert not shape.forbids("value")


def test_a_shape_ignores_what_its_draft_ignores():
    target = {"definitions": {"any": {}}, "items": {"$ref": "#/definitions/any", "type": "string"}}
    assert schema({"$schema": DRAFTS[2], **target}).shape[0].takes(1)
    assert not schema({"$schema": DRAFTS[4], **target}).shape[0].takes(1)
    assert schema({"$schema": DRAFTS[0], "const": "a"}).shape.labels is None
