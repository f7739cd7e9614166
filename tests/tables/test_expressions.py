"""The language of formulas and conditions."""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.tables.arithmetic import computed, evaluated
from scrubgym.tables.expressions import Expression, ExpressionError
from scrubgym.tables.table import Table, cells_of


def table(**columns):
    return Table.numbered({name: cells_of(cells) for name, cells in columns.items()})


@pytest.mark.parametrize(
    ("formula", "a", "b", "result"),
    [
        ("a // b", "-7", "2", "-4.00"),
        ("a % b", "-7", "2", "1.00"),
        ("a // b", "0.3", "0.1", "3.00"),
        ("a * b", "2.675", "1", "2.68"),
        ("a * b", "-2.675", "1", "-2.68"),
        ("a + b", "12345678901234567890.01", "0.01", "12345678901234567890.02"),
        ("a / b", "1", "0", None),
        ("a + b", "1", "N/A", None),
        ("round(a, 1) + round(b)", "-0.25", "2.5", "2.70"),
        ("round(a, -2) + ceil(b) + 0.005", "1250", "0.1", "1301.01"),
        ("min(a, b) + max(a, b) * abs(-2) + floor(a) + 0.005", "1.5", "2", "6.51"),
        ("max(a, b)", "1", None, None),
        ("(a if a > b else 0) + 0.005", "3", "2", "3.01"),
        ("year(a) * 100 + month(a) + day(b) / 100", "1969-12-31", "2024-02-29", "196912.29"),
        ("weekday(a) + quarter(a) / 10 + 0.005", "2024-09-01", None, "7.31"),
        ("hour(a) + minute(a) / 100", "2024-01-01T23:59:00-05:00", None, "23.59"),
        ("days(a, b)", "2024-02-28", "2024-03-01 12:00:00", "2.50"),
        ("hours(a, b) + 0.005", "2024-01-01T12:00:00+05:30", "2024-01-01T12:00:00Z", "5.51"),
        ("month(a)", "2024-02-30", None, None),
    ],
)
def test_a_formula_gives_what_exact_arithmetic_gives(formula, a, b, result):
    assert computed(Expression(formula), table(a=[a], b=[b]), 2).tolist() == [result]


@given(*[st.decimals(-(10**9), 10**9, places=3)] * 3)
def test_floats_never_change_the_rounding(a, b, c):
    want = (a * b - c).quantize(Decimal("0.01"), ROUND_HALF_UP)
    cells = table(a=[str(a)], b=[str(b)], c=[str(c)])
    assert Decimal(computed(Expression("a * b - c"), cells, 2)[0]) == want


@pytest.mark.parametrize(
    ("condition", "truths"),
    [
        ("s == 'x'", "10?"),
        ("s not in ['x', 'a`b']", "01?"),
        ("empty(s) or n > 0.1 + 0.2", "011"),
        ("not empty(n) and n <= 1", "110"),
        ("flag and s != 'y'", "10?"),
        ("not flag", "01?"),
        ("d >= '2024-06-01'", "01?"),
    ],
)
def test_a_condition_is_true_false_or_unknown(condition, truths):
    cells = table(
        s=["x", "y", None],
        n=["0.3", "1", None],
        flag=["true", "false", "yes"],
        d=["2024-05-31", "2024-06-01", "June"],
    )
    got = evaluated(Expression(condition, "condition"), cells)
    assert "".join("?" if np.isnan(value) else str(int(value)) for value in got) == truths


def test_plain_arrays_are_enough():
    clocks = {"dep time": np.array([515.0, np.nan, 2159.0])}
    np.testing.assert_equal(Expression("`dep time` % 100").evaluate(clocks), [15, np.nan, 59])


@pytest.mark.parametrize(
    ("formula", "inverse"),
    [
        ("a * (1 - x) + b", "1 - (`y` - `b`) / `a`"),
        ("a / x", "`a` / `y`"),
        ("x // 100", None),
        ("x * x", None),
    ],
)
def test_a_formula_is_solved_for_an_input_that_it_uses_once(formula, inverse):
    assert Expression(formula).solved_for("x", "y") == inverse


@pytest.mark.parametrize(
    "text",
    ["", "a.b", "open('x')", "a[0]", "'x' * 9", "a > b", "round()", "1j", "-" * 450 + "1", "a\0"],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ExpressionError):
        Expression(text)


def test_a_formula_is_written_as_python_with_its_columns_quoted():
    code = Expression("round(`it's {0}` * (1 - b), 2)").as_python("row[{!r}]")
    assert eval(code, {"row": {"it's {0}": 10, "b": 0.125}}) == 8.75
