import csv
import io
from datetime import date, timedelta

import pytest

import scrubgym
from scrubgym.factory.certification import draw_task
from scrubgym.factory.orders import Order
from scrubgym.recipes.recipe import load_recipe
from scrubgym.seeds.sources import source_rows
from tests.drawing import answer_of

HEADER = ["day", "zip", "country", "units", "price", "net: total", "note", "account"]


def sales(day="%Y-%m-%d", price=str):
    return [
        [
            (date(2024, 1, 1) + timedelta(n)).strftime(day),
            f"{n * 37 % 900:05}",
            ["NA", "NO", "None", "it's"][n % 4],
            str(n % 9 + 1),
            price(f"{n * 7.25 + 0.5:.2f}"),
            price(f"{(n % 9 + 1) * (n * 7.25 + 0.5):.2f}"),
            "" if n % 10 == 0 else f"Seen by {chr(65 + n % 26) * (n % 7 + 1)}",
            str(9_000_000_000_000_000_000 + n // 2),
        ]
        for n in range(200)
    ]


@pytest.fixture
def draft(tmp_path):
    def draft(rows, header=HEADER, encoding="utf-8", **dialect):
        text = io.StringIO()
        csv.writer(text, **dialect).writerows([header, *rows])
        (tmp_path / "sales.csv").write_bytes(text.getvalue().encode(encoding))
        recipe = scrubgym.draft(tmp_path / "sales.csv", tmp_path / "sales.yaml", force=True)
        return load_recipe(recipe)

    return draft


def seed_rows(recipe):
    return [
        [cell or "" for cell in row]
        for row in source_rows(recipe.entries[0].file, "sales").usable.tuples()
    ]


def test_a_draft_has_the_types_ranges_labels_key_and_formula(draft):
    rules = draft(sales()).entries[0].file.rules["sales"]
    assert rules.key == ("day",)
    assert {column.name: column.describe() for column in rules.columns} == {
        "day": "date as YYYY-MM-DD, from 2024-01-01 to 2024-07-18, unique",
        "zip": r"text, matching \d{5}",
        "country": 'one of "NA", "NO", "None", "it\'s"; a lost value becomes the commonest value',
        "units": "whole number, from 1 to 9",
        "price": "number, to 2 decimals, from 0.5 to 1443.25",
        "net: total": "number, to 2 decimals, from 0.5 to 12858.75",
        "note": "text; may be empty, and a lost value is left empty",
        "account": r"text, matching \d{19}",
    }
    assert [rule.describe() for rule in rules.relations] == ["`net: total` = `units` * `price`"]


def test_seeds_are_the_files_rows_to_the_letter(draft):
    assert seed_rows(draft(sales())) == sales()


def test_a_european_export_gives_the_same_seeds(draft):
    def comma(price):
        return f"{float(price):,.2f}".translate(str.maketrans(",.", ".,"))

    assert seed_rows(draft(sales("%d/%m/%Y", comma), encoding="utf-16", delimiter=";")) == sales()


def test_a_total_row_does_not_widen_a_range(draft):
    total = ["Total", "", "", "996", "", "", "", ""]
    with_total, without = (
        draft(rows).entries[0].file.rules for rows in ([*sales(), total], sales())
    )
    assert with_total == without


def test_exponents_are_numbers_unless_they_may_be_codes_and_any_label_survives(draft):
    labels = ["🧑\u200d🔬", "a: [b", "'#"]
    rows = [[f"{n}.5e-2", f"{n % 9}E{n}", labels[n % 3]] for n in range(1, 40)]
    assert seed_rows(draft(rows, ["x", "code", "label"]))[:3] == [
        ["0.015", "1E1", "a: [b"],
        ["0.025", "2E2", "'#"],
        ["0.035", "3E3", "🧑\u200d🔬"],
    ]


def test_dates_that_fit_both_orders_are_not_guessed(draft, caplog):
    rows = [[f"{n % 12 + 1:02}/{n // 12 + 1:02}/2024", str(n)] for n in range(100)]
    assert draft(rows, ["day", "n"]).entries[0].file.rules["sales"]["day"].type == "text"
    assert "'day' is left as text" in caplog.text
    assert 'written_as: "%d/%m/%Y" or "%m/%d/%Y"' in caplog.text


def test_rows_that_are_dirty_already_are_left_out_and_named(draft, caplog):
    rows = sales()
    rows[3][3] = "#N/A"
    assert len(seed_rows(draft([*rows, rows[0]]))) == 199
    assert "`units` is valid (line 5)" in caplog.text
    assert "repeat an earlier row (line 202)" in caplog.text


def test_no_source_row_is_in_two_splits(draft):
    recipe = draft(sales())

    def days(split):
        orders = (Order.of(recipe, recipe.entries[0], index, split, 1) for index in range(4))
        return {row["day"] for order in orders for row in answer_of(draw_task(order))}

    assert len(days("test")) == 40
    assert len(days("train")) > 150
    assert days("train").isdisjoint(days("test"))


def test_a_recipe_that_may_hold_edits_is_not_replaced(draft, tmp_path):
    draft(sales())
    (recipe := tmp_path / "sales.yaml").write_text("# mine")
    with pytest.raises(scrubgym.ScrubgymError, match="--force"):
        scrubgym.draft(tmp_path / "sales.csv", recipe)
    with pytest.raises(scrubgym.ScrubgymError, match="the file to read"):
        scrubgym.draft(tmp_path / "sales.csv", tmp_path / "sales.csv", force=True)
    assert recipe.read_text() == "# mine"


def test_a_file_that_is_too_small_is_refused(draft):
    with pytest.raises(scrubgym.ScrubgymError, match="has 5 distinct rows"):
        draft(sales()[:5])
