import json

import pytest

import scrubgym
from tests.drafts import read_csv, write_csv
from tests.manual import page

HEADER = ["id", "iso", "city", "country", "amount", "email"]
CITIES = [("Lyon", "France"), ("Paris", "France"), ("Berlin", "Germany"), ("Oslo", "Norway")]


def rows():
    codes = [f"{chr(65 + n % 26)}{chr(65 + n // 26)}" for n in range(80)]  # NA is among them.
    return [[str(n), codes[n], *CITIES[n % 4], str(n * 3), f"p{n}@real.test"] for n in range(80)]


@pytest.fixture
def dirty(tmp_path):
    table = rows()
    table[1][2], table[2][2], table[4][3], table[5][4] = " Paris", "Berlim", "Norway", "lots"
    return write_csv(tmp_path / "dirty.csv", HEADER, [*table, table[7]])


def test_the_copy_the_log_and_the_rules_still_broken(dirty, tmp_path, cli):
    before, out = dirty.read_bytes(), tmp_path / "cleaned.csv"
    printed = cli("clean", dirty, "--agent", "reference", "--out", out).stdout
    expected = rows()
    expected[5][4] = "lots"
    assert [list(row.values()) for row in read_csv(out)] == expected
    log = json.loads((tmp_path / "cleaned.log.json").read_text())
    assert [(c["line"], c["column"], c["old"], c["new"]) for c in log["changes"]] == [
        (3, "city", " Paris", "Paris"),
        (4, "city", "Berlim", "Berlin"),
        (6, "country", "Norway", "France"),
    ]
    assert [(row["line"], row["cells"]["id"]) for row in log["dropped"]] == [(82, "7")]
    assert log["still_broken"] == [{"rule": "`amount` is valid", "lines": [7]}]
    assert "Still broken in 1 row" in printed
    assert dirty.read_bytes() == before


def test_a_recipe_gives_the_rules_and_other_columns_are_copied(dirty, tmp_path):
    (recipe := tmp_path / "rules.yaml").write_text(
        "recipe: 1\nname: r\ntasks: [{name: t}]\ntables:\n  t:\n    columns:\n"
        "      id: {type: id, pattern: '\\d+'}\n"
        "      iso: {type: text, pattern: '[A-Z]{2}'}\n"
        "      email: {type: text, fake: email}\n"
        "      amount: {type: int, min: 0, max: 234, if_lost: empty}\n"
    )
    log = scrubgym.clean(dirty, "heuristic", out := tmp_path / "out.csv", recipe=recipe)
    assert [(c.line, c.column, c.old, c.new) for c in log.changes] == [(81, "amount", "237", None)]
    assert read_csv(out)[1]["city"] == " Paris"


@pytest.mark.parametrize(
    "case", json.loads(page("tests/data/table_cases.json")), ids=lambda c: c["what"][:40]
)
def test_faults_that_other_tools_have_had(case, tmp_path):
    (source := tmp_path / "case.csv").write_text(case["csv"], "utf-8")
    scrubgym.clean(source, "heuristic", out := tmp_path / "out.csv")
    cleaned = read_csv(out)
    assert {name: [row[name] or None for row in cleaned] for name in case["right"]} == case["right"]


def test_a_unit_stays_where_it_is_a_habit_and_goes_where_spellings_differ(tmp_path):
    table = [[n, f"{n} beds" if n else "0 bxds", f"{n} {['kg', 'KG.'][n % 2]}"] for n in range(30)]
    source = write_csv(tmp_path / "in.csv", ["id", "size", "weight"], table)
    log = scrubgym.clean(source, "heuristic", tmp_path / "out.csv")
    assert [(c.column, c.new, c.by) for c in log.changes] == [
        ("weight", str(n), "rules") for n in range(30)
    ]


@pytest.mark.parametrize(
    ("agent", "name", "reason"),
    [
        ("heuristic", "dirty.csv", "the file to clean"),
        ("heuristic", "out.xlsx", "must end in .csv"),
        ("heuristik", "out.csv", "Did you mean 'heuristic'"),
        ("nothing", "out.csv", "handed in nothing"),
        ("drop_columns", "out.csv", "dropped or added the column"),
    ],
)
def test_nothing_is_written_after_a_mistake(dirty, agent, name, reason):
    before = dirty.read_bytes()
    with pytest.raises(scrubgym.ScrubgymError, match=reason):
        scrubgym.clean(dirty, agent, dirty.with_name(name), force=True)
    assert {path: path.read_bytes() for path in dirty.parent.iterdir()} == {dirty: before}


def test_an_earlier_copy_needs_force(dirty, tmp_path):
    (out := tmp_path / "out.csv").write_text("mine")
    with pytest.raises(scrubgym.ScrubgymError, match="--force"):
        scrubgym.clean(dirty, "heuristic", out)
    assert out.read_text() == "mine"
