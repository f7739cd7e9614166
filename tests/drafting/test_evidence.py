"""`clean` changes a cell where the table shows its value, and nowhere else."""

import pytest

import scrubgym
from tests.drafts import read_csv, write_csv

TOWNS = ["Lyon", "Bergen", "Porto", "Gdansk", "Turin", "Ghent", "Basel"]


@pytest.fixture
def clean(tmp_path):
    def clean(header, rows, agent="reference", **options):
        source = write_csv(tmp_path / "in.csv", header, rows)
        log = scrubgym.clean(source, agent, tmp_path / "out.csv", **options)
        return {(change.line - 2, change.column): change for change in log.changes}

    return clean


def values(changes):
    return {cell: change.new for cell, change in changes.items()}


ORDERS = ["order", "customer_id", "town", "phone", "units"]


def orders():
    """Five orders from each of 120 customers, which is too many for a set of labels."""
    return [
        [n, 1000 + (c := n % 120), TOWNS[c % 7], str(5550000 + c * 37), n * n % 11]
        for n in range(600)
    ]


def test_rows_about_one_thing_outvote_a_row_that_disagrees(clean):
    rows = orders()
    rows[0][2], rows[1][3], rows[2][2] = "Porto", "55x0037", ""
    changes = clean(ORDERS, rows)
    assert values(changes) == {(0, "town"): "Lyon", (1, "phone"): "5550037", (2, "town"): "Porto"}
    assert changes[0, "town"].by == "evidence"
    assert changes[0, "town"].evidence.startswith("4 of the 5 rows whose `customer_id` is '1000'")


def test_rows_that_disagree_together_show_a_real_change(clean):
    rows = orders()
    for customer in range(4):
        rows[360 + customer][2] = rows[480 + customer][2] = "Basel"
    assert clean(ORDERS, rows) == {}


def test_a_row_with_the_wrong_key_keeps_its_other_cells(clean):
    rows = orders()
    rows[0][1] = 1001
    assert values(clean(ORDERS, rows)) == {(0, "customer_id"): "1000"}


def test_sources_that_report_one_thing_need_a_clear_majority(clean):
    rows = [
        [source, f"UA-{n}-EWR", f"{n}:10 a.m.", f"{n}:25 p.m.", f"gate {n}"]
        for n in range(12)
        for source in ("aa", "orbitz", "ord", "panynj", "gofox", "weather", "boston", "ifly")
    ]
    for n in range(12):
        rows[8 * n][2] = rows[8 * n + 1][2] = f"{n}:15 a.m."
        for row in rows[8 * n + 5 : 8 * n + 8]:
            row[3] = f"{n}:40 p.m."
    changes = clean(["source", "flight", "leaves", "lands", "gate"], rows)
    expected = {(8 * n + m, "leaves"): f"{n}:10 a.m." for n in range(12) for m in (0, 1)}
    assert values(changes) == expected


def test_a_value_that_ran_into_the_cell_on_its_left_is_moved_back(clean):
    rows = [[n, f"Town {n * n}x", ["WI", "CA", "TX"][n % 3]] for n in range(40)]
    for row in rows[:3]:
        row[1:] = [f"{row[1]} {row[2]}", ""]
    changes = values(clean(["id", "town", "state"], rows))
    assert len(changes) == 6
    assert (changes[1, "town"], changes[1, "state"]) == ("Town 1x", "CA")


@pytest.mark.parametrize("agent", ["reference", "heuristic"])
def test_an_odd_phrase_is_not_restyled_into_another_odd_phrase(clean, agent):
    rows = [[n, f"left at {n}:00"] for n in range(60)]
    rows[0][1], rows[1][1], rows[2][1] = "thu  20:00", "Not Available", " left at 2:00"
    assert values(clean(["id", "seen"], rows, agent)) == {(2, "seen"): "left at 2:00"}


@pytest.mark.parametrize("agent", ["reference", "heuristic"])
@pytest.mark.parametrize("zone", ["Z", ".250Z", "-05:00"])
def test_a_time_keeps_its_zone(clean, agent, zone):
    rows = [[n, f"2013-01-{n + 1:02}T14:00:00{zone}"] for n in range(30)]
    assert clean(["id", "time_hour"], rows, agent) == {}


def test_a_time_keeps_its_zone_when_a_recipe_would_drop_it(clean, tmp_path):
    (recipe := tmp_path / "r.yaml").write_text(
        "recipe: 1\nname: r\ntasks: [{name: t}]\ntables:\n  t:\n    source: in.csv\n"
        "    columns: {at: {type: datetime, written_as: '%Y-%m-%dT%H:%M:%SZ'}}\n"
    )
    rows = [[n, f"2013-01-{n + 1:02}T14:00:00Z"] for n in range(30)]
    assert clean(["id", "at"], rows, recipe=recipe) == {}


@pytest.mark.parametrize(
    "start", ['id, Net  price ,_row,"two\nlines"\n', "id,a,a,`b`\n", ",a,b,c\n", ""]
)
def test_the_header_is_copied_as_it_is_written(tmp_path, start):
    text = start + "".join(f"{n},{n * 7},{n % 5},{n * n}\n" for n in range(30))
    (source := tmp_path / "in.csv").write_text(text)
    assert scrubgym.clean(source, "reference", tmp_path / "out.csv").changes == ()
    assert (tmp_path / "out.csv").read_text() == text


def test_lines_that_are_not_copied_are_logged(tmp_path):
    rows = "".join(f"{n},{n * 7},{n % 5}\n" for n in range(30))
    (source := tmp_path / "in.csv").write_text(f"Sales in May\n\nid,net,units\n{rows}")
    (note,) = scrubgym.clean(source, "reference", tmp_path / "out.csv").reading
    assert "line 3" in note


def test_a_unit_goes_in_all_its_spellings(clean):
    rows = [[n, f"{n} {['oz', 'ounces', 'OZ.'][n % 3]}"] for n in range(30)]
    assert values(clean(["id", "size"], rows)) == {(n, "size"): str(n) for n in range(30)}


def test_the_code_na_survives_beside_numbers_that_are_na(clean, tmp_path):
    clean(["id", "region", "sales"], [[n, ["NA", "EU"][n % 2], n % 5 or "NA"] for n in range(30)])
    assert read_csv(tmp_path / "out.csv")[0] == {"id": "0", "region": "NA", "sales": ""}
