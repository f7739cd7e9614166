import statistics
from datetime import datetime
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.core.streams import Stream
from scrubgym.tables import dates, numbers, patterns
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Table, cells_of
from scrubgym.tables.text import NOT_PLAIN, is_plain


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("$2,300.00", "2300.00"),
        ("($45.60)", "-45.60"),
        ("1.234,50 €", "1234.50"),
        ("1\u00a0234,5", "1234.5"),
        ("12,50", "12.50"),
        ("1,250", "1250"),
        ("−7", "-7"),
        ("1,2,3", None),
        ("12 apples", None),
    ],
)
def test_a_dressed_number_is_read_or_left_alone(text, plain):
    assert numbers.parse_number(text) == plain


@pytest.mark.parametrize(
    ("column", "valid", "invalid"),
    [
        (
            Column("n", "int", 0, 10),
            ["3", "3.0", "0"],
            ["3.5", "11", " 3", "٣", "nan", "3\n", None],
        ),
        (Column("x", "money", 0, 4, 2), ["4", "4.004", "1e-2"], ["4.01", "inf", "1,0", "1_0"]),
        (
            Column("d", "date", "2020-01-01"),
            ["2024-02-29"],
            ["2023-02-29", "20240101", "2019-01-01"],
        ),
        (Column("b", "bool"), ["true"], ["True", "1"]),
        (Column("c", "choice", values=("NA", "-")), ["NA", "-"], ["na", "N/A"]),
        (
            Column("t", "text"),
            ["Müller", "None", "R&D", "«É»"],
            ["MÃ¼ller", "R&amp;D", "a\u200b", "N/A"],
        ),
        (Column("z", "text", pattern=r"\d{3}"), ["007"], ["7", "0077"]),
    ],
    ids=lambda value: value.type if isinstance(value, Column) else "",
)
def test_what_a_column_admits(column, valid, invalid):
    assert [value for value in valid + invalid if column.admits(value)] == valid


@pytest.mark.parametrize(("which", "expected"), [("median", "3"), ("mean", "4"), ("mode", "2")])
def test_a_statistic_is_over_valid_cells_with_halves_up_and_ties_low(which, expected):
    # The valid values are 1 2 2 3 3 10: a median of 2.5, a mean of 3.5, and two commonest.
    cells = cells_of(["3", "2", "2", "3", "10", "1", "999", None, "N/A", " 8"])
    assert Column("n", "int", 0, 10).statistic(which, cells) == expected


@given(
    st.datetimes(datetime(1000, 1, 1)).map(lambda moment: moment.replace(microsecond=0)),
    st.sampled_from([*dates.CLEAR_FORMATS, dates.DAY_FIRST, dates.MONTH_FIRST]),
)
def test_dates_are_written_as_strftime_writes_them_and_read_back(moment, layout):
    layout += " %H:%M:%S"
    assert dates.write(moment, layout) == moment.strftime(layout)
    assert dates.read(moment.strftime(layout), layout) == moment


def test_day_and_month_are_not_guessed_where_every_date_fits_both_orders():
    assert dates.formats_in(["03/07/2021", "04/07/2021"], "date") == []
    assert dates.formats_in(["03/07/2021", "04/27/2021"], "date") == ["%m/%d/%Y"]


@pytest.mark.parametrize(
    ("pattern", "shape"),
    [(r"EMP-\d{3}", "AAA-999"), (r"(ab|cd)[0-4]", "aa9"), (r"\d{2,3}", None), (r"[^a]", None)],
)
def test_the_one_shape_of_a_pattern(pattern, shape):
    assert patterns.fixed_shape(pattern) == shape


@given(st.lists(st.text("aZ7 -éÉЖж東٣\0\ud800", max_size=6), max_size=4))
def test_a_shape_is_the_same_for_one_text_and_for_many(texts):
    known = {"a": "a", "Z": "A", "7": "9", "é": "a", "É": "A", "Ж": "A", "ж": "a", "東": "a"}
    expected = ["".join(known.get(character, character) for character in text) for text in texts]
    assert patterns.shapes(texts) == list(map(patterns.shape, texts)) == expected


@given(st.lists(st.none() | st.text(st.characters(codec="utf-8"), min_size=1), min_size=1))
def test_any_text_survives_csv(values):
    table = Table.numbered({'a,"b': cells_of(values)})
    assert Table.from_csv(table.to_csv())['a,"b'].tolist() == values


def test_a_fork_depends_on_its_name_and_not_on_what_was_drawn():
    used = Stream.of(7, "task", 0)
    used.random()
    assert used.fork("a").random() == Stream.of(7, "task", 0).fork("a").random()
    assert Stream.of(7, "task", 1).random() != Stream.of(8, "task", 0).random()


_AWKWARD = [*"aÉ 1&;-?\t\u00a0\u200b\ufeff\x00Ã©", "amp", "N/A", "null"]


@given(st.lists(st.lists(st.sampled_from(_AWKWARD), max_size=4).map("".join), min_size=30))
def test_the_quick_test_of_plain_text_agrees_with_the_suites_pattern(texts):
    assert list(map(is_plain, texts)) == [not NOT_PLAIN.search(text) for text in texts]


@given(
    st.lists(st.integers(-9, 9) | st.integers(10**18, 10**18 + 9), min_size=1),
    st.sampled_from(["median", "mean"]),
)
def test_a_statistic_is_exact_where_floats_are_not(values, which):
    exact = getattr(statistics, which)(map(Fraction, values))
    cells = cells_of([*map(str, values), None, "n/a"])
    found = Column("c", "float", decimals=3).statistic(which, cells)
    assert abs(Fraction(found) - exact) <= Fraction(1, 2000)


@pytest.mark.parametrize(
    ("text", "written"),
    [("3.10", "3.10"), ("3", "3.00"), ("03.10", "3.10"), ("-0.00", "0.00"), ("-0.005", "-0.01")],
)
def test_a_number_has_one_spelling(text, written):
    assert numbers.rounded(text, 2) == written


@pytest.mark.parametrize("decimals", [0, 1, 2, 6, 16])
@pytest.mark.parametrize("digits", [0, 3, 9, 13, 20])
@pytest.mark.parametrize("rounded", [True, False])
def test_many_floats_are_written_as_python_writes_each(decimals, digits, rounded):
    rng = np.random.default_rng(1)
    values = np.append(rng.uniform(-1, 1, 600) * 10.0 ** rng.integers(digits + 1, size=600), -0.0)
    values = values.round(decimals) if rounded else values
    texts = numbers.fixed_point(values, decimals)
    assert texts.tolist() == [f"{value:.{decimals}f}" for value in values]
    assert set(numbers.decimals_in_each(texts)) == {decimals}


def test_the_decimals_of_each_number_are_counted():
    cells = cells_of(["12", "-0.50", "7.", ".125", "3"])
    assert numbers.decimals_in_each(cells).tolist() == [0, 2, 0, 3, 0]
