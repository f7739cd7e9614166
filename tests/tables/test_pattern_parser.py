"""Patterns, parsed into what values are drawn from."""

import re

import pytest

from scrubgym.tables.pattern_parser import Either, Repeat, pieces_of

DIGITS = "0123456789"


@pytest.mark.parametrize(
    ("pattern", "pieces"),
    [
        (r"^ID-\d{3}$", ("I", "D", "-", Repeat((DIGITS,), 3, 3))),
        (r"[A-C_\-]\x41\.", ("ABC_-", "A", ".")),
        (r"[]a-]", ("]a-",)),
        (r"a+?b{,2}c{}", (Repeat(("a",), 1, 9), Repeat(("b",), 0, 2), "c", "{", "}")),
        (r"(?:ab)?(?P<n>c)", (Repeat(("a", "b"), 0, 1), "c")),
        (r"XA|XB|X[BC]", ("X", "ABC")),
        (r"UK|USA|", (Either((("U", "K"), ("U", "S", "A"), ())),)),
        ("(?x) a \\  b  # and no more", ("a", " ", "b")),
    ],
)
def test_a_pattern_gives_its_pieces(pattern, pieces):
    assert pieces_of(pattern) == pieces


@pytest.mark.parametrize("pattern", [".", "[^a]", r"\D", r"[\S]", "(?=a)a", r"(a)\1", "a++"])
def test_a_pattern_that_does_not_list_its_characters_is_refused(pattern):
    with pytest.raises(ValueError, match=r"list the characters|use only"):
        pieces_of(pattern)


def test_bad_syntax_gets_the_error_of_python():
    with pytest.raises(re.error, match="unterminated"):
        pieces_of("[a")
