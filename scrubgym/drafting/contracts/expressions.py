"""Reads the simple conditions and formulas that contracts write in SQL or for pandas."""

import re

from scrubgym.drafting.conditions import Condition, Test
from scrubgym.drafting.contracts import clauses as c
from scrubgym.tables.arithmetic import parsed
from scrubgym.tables.expressions import ExpressionError

_NAME = r'`[^`]+`|"[^"]+"|[^\W\d]\w*'
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_LITERAL = rf"""'(?:[^']|'')*'|"[^"]*"|{_NUMBER}|(?i:true|false)"""
_TEST = re.compile(
    rf"""\s*(?:col\((?P<wrapped>{_NAME})\)|(?P<bare>{_NAME}))\s*(?:
        (?P<filled>is\s+not\s+null|\.not(?:null|na)\(\))
        |(?P<empty>is\s+null|\.is(?:null|na)\(\))
        |(?P<listing>(?:not\s+)?in)\s*[(\[](?P<items>\s*(?:{_LITERAL})(?:\s*,\s*(?:{_LITERAL}))*\s*)[)\]]
        |(?P<operator>[<>=!]=|<>|[<>=])\s*(?P<value>{_LITERAL})
    )\s*(?:(?:and\b|&)(?=.)|$)""",
    re.VERBOSE | re.IGNORECASE,
)
_COMPARISON = re.compile(rf"\s*({_NAME})\s*(>=|<=|==?|>|<)(.+)", re.DOTALL)
_TERM = re.compile(rf"\s*(?:(?P<name>{_NAME})(?![\w\s]*\()|[0-9]+(?:\.[0-9]+)?|[-+*/%()])\s*")
_MAX_LENGTH = 2000


def condition_from(text: str) -> Condition | None:
    """Read comparisons of a column with values, joined by `and`. Anything else gives None."""
    if len(text) > _MAX_LENGTH:
        return None
    tests, position = [], 0
    while position < len(text):
        if not (match := _TEST.match(text, position)) or not (test := _test(match)):
            return None
        tests.append(test)
        position = match.end()
    return Condition(tuple(tests))


def _test(match: re.Match[str]) -> Test | None:
    column = _unquoted(match["wrapped"] or match["bare"])
    if match["filled"] or match["empty"]:
        return Test(column, "filled" if match["filled"] else "empty")
    values = tuple(map(_value, re.findall(_LITERAL, match["items"] or match["value"])))
    return Test.comparing(column, match["listing"] or match["operator"], values)


def _unquoted(name: str) -> str:
    return name.strip('`"')


def _value(literal: str) -> str:
    if literal[0] == "'":
        return literal[1:-1].replace("''", "'")
    return literal[1:-1] if literal[0] == '"' else literal.lower()


def clause_from(name: str, expression: str) -> c.Clause:
    """Read a bound such as `a >= 0`, an order such as `a >= b`, or arithmetic as in `a = b + c`."""
    unsupported = c.Unsupported(f"{name} ({expression[:80]})", ())
    if len(expression) > _MAX_LENGTH or not (match := _COMPARISON.fullmatch(expression)):
        return unsupported
    column, operator, right = _unquoted(match[1]), match[2], match[3].strip()
    if operator[0] != "=" and re.fullmatch(_NUMBER, right):
        strict = "=" not in operator
        if operator[0] == ">":
            return c.Between(name, (column,), low=right, strict_low=strict)
        return c.Between(name, (column,), high=right, strict_high=strict)
    if operator in (">=", "<=") and re.fullmatch(_NAME, right):
        pair = (column, _unquoted(right))
        return c.NotBefore(name, pair if operator == ">=" else pair[::-1])
    terms = list(_TERM.finditer(right))
    inputs = list(dict.fromkeys(_unquoted(term["name"]) for term in terms if term["name"]))
    if operator[0] != "=" or not inputs or "".join(term[0] for term in terms) != right:
        return unsupported
    formula = " ".join(
        f"{{{inputs.index(_unquoted(term['name']))}}}" if term["name"] else term[0].strip()
        for term in terms
    )
    try:
        parsed(formula.format(*(f"`{other}`" for other in inputs)))
    except ExpressionError:
        return unsupported
    return c.Equals(name, (column, *inputs), formula)
