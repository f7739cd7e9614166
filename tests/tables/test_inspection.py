"""Filtering, sorting and summarizing a table, and what an operation says that it left."""

import pytest

from tests.tables.test_operations import DATE, MONEY, NUMBER, TEXT, after, editor

CELLS = ["10", "9", "", "ten", "9.0", "100"]


def look(env, column="c", **params):
    observation = env.step({"action_type": "inspect", "column": column, "params": params})
    return observation.error or observation.inspection.rows


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ({"op": ">", "value": 9}, [1, 6]),
        ({"value": 9}, [2, 5]),
        ({"value": None}, [3]),
        ({"op": "!=", "value": None}, [1, 2, 4, 5, 6]),
        ({"op": "contains", "value": "TE"}, [4]),
        ({"op": "not_shape", "value": "99"}, [2, 4, 5, 6]),
        ([{"column": "c", "op": ">=", "value": 9}, {"op": "<", "value": "100"}], [1, 2, 5]),
        ({"value": "absent"}, []),
    ],
)
def test_a_filter_chooses_rows(where, rows):
    assert [row[0] for row in look(editor({NUMBER: CELLS}), where=where)] == rows


def test_a_filter_narrows_every_view_and_compares_dates_as_text():
    env = editor({DATE: ["2020-01-05", "5/1/2020", "2019-03-01", "x"]})
    late = {"op": ">=", "value": "2020-01-01"}
    assert [row[0] for row in look(env, where=late)] == [1, 2, 4]
    slashed = {"op": "contains", "value": "/"}
    assert look(env, view="values", where=slashed) == [["5/1/2020", 1]]
    assert look(env, view="problems", where=slashed) == [[2, "5/1/2020", "invalid"]]
    assert look(env, None, view="problems", where=slashed | {"column": "c"})[0][2] == 1


def test_a_sort_gives_numbers_then_text_then_nulls():
    env = editor({NUMBER: CELLS})
    assert [row[1] for row in look(env, sort="c")] == ["9", "9.0", "10", "100", "ten", None]
    assert [row[0] for row in look(env, sort="c", descending=True)] == [6, 1, 2, 5, 4, 3]


def test_statistics_are_of_the_numbers_or_else_of_the_text():
    assert look(editor({NUMBER: CELLS}), view="stats") == [
        ["c", 1, 5, 5, 4, "9", "9.5", "32", "100"]
    ]
    assert look(editor({TEXT: ["b", "a", "b"]}), None, view="stats") == [
        ["c", 0, 2, 1, 0, "a", None, None, "b"]
    ]
    assert look(editor({TEXT: [""]}), view="stats")[0][1:6] == [1, 0, 0, 0, None]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"where": {"op": "<", "value": None}}, "not null"),
        ({"where": {"op": "<", "value": "many"}}, "must be a number"),
        ({"where": {"column": "d", "value": 1}}, "no column 'd'"),
        ({"where": "c > 1"}, "Bad params: where"),
        ({"view": "values", "sort": "c"}, "can be sorted"),
    ],
)
def test_a_bad_filter_or_sort_is_explained(params, message):
    assert message in look(editor({NUMBER: CELLS}), **params)


def test_a_null_does_not_look_like_any_text():
    env = editor({TEXT: ["", "null", "NULL", "<null>"]})
    lines = env.step({"action_type": "inspect"}).text().splitlines()
    assert lines[1:5] == ["1|<null>", '2|"null"', '3|"NULL"', '4|"<null>"']


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        ("MÃ¼ller", "Müller"),
        ("MÃƒÂ¼ller", "Müller"),
        ("Ã\x81lvaro â€œhiâ€\x9d", "Álvaro “hi”"),
        ("ðŸ˜€", "😀"),
        ("Zoë and MÃ¼ller", "Zoë and Müller"),
        ("R&amp;amp;D Ren&eacute;e &#x41;", "R&D Renée A"),
        ("M&Atilde;&frac14;ller", "Müller"),
        *((text, text) for text in ("SÃO PAULO", "“CAFÉ”", "AT&T", "a=1&copy=2", "&notes;")),
    ],
)
def test_mojibake_and_entities_are_repaired_and_right_text_stays(dirty, clean):
    assert after(editor({TEXT: [dirty]}), "repair_text") == [clean]


def test_a_conversion_says_what_it_left():
    env = editor({MONEY: ["$1.50", "648.11QQQ", "648.11QQQ", ""]})
    action = {"action_type": "correct_types", "column": "c"}
    said = env.step(action).feedback
    assert 'Left 2 cells that could not be read as numbers: "648.11QQQ".' in said
    assert env.step(action | {"params": {"units": ["QQQ"]}}).feedback == "Changed 2 cells in `c`."
    assert '"soon"' in editor({DATE: ["soon", "2020-01-01"]}).step(action).feedback
