"""Users' patterns keep their meaning on the engine that runs them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.core.regexes import ecma_regex, python_regex, python_replacer
from scrubgym.tables.patterns import whole_match

PYTHON = [
    r"^(\w+-?)+\Z",
    r"^[\d\s.-]+\Z",
    r"^\D+\S*\Z",
    r"^[^\w]*[]\[]{,2}\u00e9+\Z",
    r"(?i)^[a-zé]+\Z",
    r"\b\w+\W+",
    r"^(?!a)(\w+)-\1",
    r"(?x) ^ (a | é) + \Z",
]


@given(st.text("aAé_1٣ \xa0\n-.[]", max_size=5))
def test_a_python_pattern_matches_what_re_matches(text):
    for pattern in PYTHON:
        assert bool(python_regex(pattern).search(text)) == bool(re.search(pattern, text)), pattern


REPLACEMENTS = [
    (r"^(a)(.)", r"\2\1"),
    (r"(\w+)-(\w+)", r"\2 é \g<1>0"),
    (r"(?P<word>[aé]+)|(1)", r"<\g<word>\2\g<0>>"),
    (r"\d*\Z", r"\\\t\101\&"),
    (r"a*", "-"),
    (r"(?<=a)(\w+)", r"[\1]"),
]


@given(st.text(st.sampled_from("aé1٣ -\ud800"), max_size=6))
def test_a_replacement_gives_what_re_gives(text):
    for pair in REPLACEMENTS:
        assert python_replacer(*pair)(text) == re.sub(*pair, text), pair


@pytest.mark.parametrize("lookahead", ["", "(?=[^])"])
@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (r"^\d$", "3", "٣"),
        (r"^\w$", "_", "é"),
        (r"^\s$", "\ufeff", "\x85"),
        (r"^[\S]$", "é", "\xa0"),
        (r"^[\s\S]$", "\n", "ab"),
        (r"^a$", "a", "a\n"),
        (r"^.$", "é", "\r"),
        (r"^\cJ$", "\n", "J"),
        (r"^a[]|^b", "b", "a"),
        (r"^[\w-.]+$", "a-.", "a/"),
        (r"^\u00e9\u{1F600}\uD83D\uDE00$", "é😀😀", "é"),
        (r"^\p{Letter}\p{Script=Greek}$", "Łα", "Ła"),
        (r"^(?<c>.)\k<c>$", "aa", "ab"),
        (r"a\b", "aé", "ab"),
        (r"^a{,2}$", "a{,2}", "aa"),
    ],
)
def test_a_schemas_pattern_means_what_ecma_262_says(lookahead, pattern, good, bad):
    search = ecma_regex(lookahead + pattern).search
    assert (bool(search(good)), bool(search(bad))) == (True, False)


@pytest.mark.parametrize("pattern", ["(a", "((a{1000}){1000}){1000}", "a{99999999999999999999}"])
@pytest.mark.parametrize("compile_", [ecma_regex, python_regex])
def test_a_pattern_that_is_broken_or_too_large_is_refused(compile_, pattern):
    with pytest.raises(ValueError, match=r"missing \)|repeats multiply"):
        compile_(pattern)


@pytest.mark.parametrize("pattern", ["(?i)ab|c", "(?x) [aA]b | c  # a comment"])
def test_a_columns_pattern_may_start_with_flags_and_must_match_the_whole_cell(pattern):
    matches = whole_match(pattern)
    assert [text for text in ("Ab", "c", "Abc", "c\n") if matches(text)] == ["Ab", "c"]
