"""What the page, the report and Dagster show of a warehouse task."""

import io
import zipfile

import pytest

from scrubgym.events.export import SCHEMA_FILE
from scrubgym.events.schema import Schema
from scrubgym.server.review import review_of
from tests.warehouses import FAMILY, archive_of, drawn, frame_of

VIEW = FAMILY.view
SHOP = "businesses: [shop], level: 1, kinds: [pack_size]"


def zipped(data, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("t.csv", data)
    return file.getvalue()


def test_the_events_are_the_first_table_and_an_output_is_shown_as_tables():
    task = drawn(SHOP).task
    sales, first = frame_of(task.files["sales.csv"]), VIEW.inputs(task)[0]
    assert (first.name, first.columns, first.total) == ("sales.csv", list(sales), len(sales))
    (written,) = VIEW.written("output.zip", zipped('\ufeffa,b\r\n1,"x,y"\r\n'))
    assert (written.name, written.columns) == ("output.zip: t.csv", ["a", "b"])
    assert (written.rows, written.total) == ([["1", "x,y"]], 1)
    assert VIEW.written("output.py", b"print(1)") == "print(1)"


def test_a_huge_cell_is_shown_cut_short():
    (written,) = VIEW.written("output.zip", zipped("a\n" + "x" * 200_000))
    assert written.rows[0][0].startswith("xxx")
    assert len(written.rows[0][0]) < 1000


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (b"a,b\n", "not a zip archive"),
        (zipped("a,b\n" * 99).replace(b"t.csv", b"u.csv", 1), "not a zip archive"),
        (archive_of({}), "empty"),
        (zipped("a\n", zipfile.ZIP_BZIP2), "stored or deflated"),
    ],
    ids=["text", "damaged", "empty", "bzip2"],
)
def test_an_output_that_cannot_be_shown_says_why(output, reason):
    (written,) = VIEW.written("output.zip", output)
    assert reason in written.error


def test_the_review_lists_the_players_damage_first_and_names_the_cells_that_differ():
    bundle = drawn(SHOP)
    sales, (incident,) = frame_of(bundle.task.files["sales.csv"]), bundle.private.ledger.entries
    ids = sales.iloc[:, 0]
    last = sales.index[~ids.isin(incident.places)][-1]
    was = sales.loc[last, "quantity"]
    sales.loc[last, "quantity"] = 777
    review = review_of(bundle, archive_of({"sales.csv": sales}))
    assert not review.empty
    spoilt, *others = review.differences
    assert (spoilt.outcome, spoilt.place) == ("spoilt", str(ids[last]))
    assert (spoilt.got, spoilt.want) == ("quantity=777", f"quantity={was}")
    assert {each.outcome for each in others} == {"not fixed"}
    assert "pack size" in review.revealed["Incidents"][0]


def test_a_row_is_left_whole_if_it_is_alone_or_its_cells_cannot_be_told_apart():
    task = drawn(SHOP).task
    width = len(Schema.from_json(task.files[SCHEMA_FILE]).tables[0].content)
    row = ", ".join("a" * width)
    for texts in ((row, "", row), (row, f"{row}, b", row)):
        assert VIEW.abridged(task, "sales", texts) == texts
