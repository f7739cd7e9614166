import json
from datetime import date, timedelta

import pytest

import scrubgym
from scrubgym.generation.certification import draw_task
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import load_recipe
from tests.drafts import HEADER, drafted, sales, write_csv
from tests.drawing import answer_of


@pytest.fixture
def draft(tmp_path):
    def draft(rows, header=HEADER, **options):
        return drafted(write_csv(tmp_path / "sales.csv", header, rows), **options)

    return draft


def column(draft, name, cells, **options):
    """The draft of a table that has these cells beside an id."""
    return draft([[f"R{n:03}", cell] for n, cell in enumerate(cells)], ["id", name], **options)


def test_a_draft_has_the_types_ranges_labels_key_and_formula(draft):
    found = draft(sales())
    assert found.rules().key == ("day",)
    assert {column.name: column.describe() for column in found.rules().columns} == {
        "day": "date as YYYY-MM-DD, from 2024-01-01 to 2024-07-18, unique",
        "zip": r"text, matching \d{5}",
        "country": 'one of "NA", "NO", "None", "it\'s"; a lost value becomes the commonest value',
        "units": "whole number, from 1 to 9",
        "price": "number, to 2 decimals, from 0.5 to 1443.25",
        "net: total": "number, to 2 decimals, from 0.5 to 12858.75",
        "note": "text; may be empty, and a lost value is left empty",
        "account": r"text, matching \d{19}",
    }
    assert found.relations() == ["`net: total` = `units` * `price`"]
    assert found.rows() == sales()
    assert (found.notes, found.draft.dirt) == ("", None)


@pytest.mark.parametrize(
    "day", ["%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y", "%Y%m%d"]
)
def test_another_spelling_of_dates_gives_the_same_seeds(draft, day):
    assert draft(sales(day)).rows() == sales()


@pytest.mark.parametrize(
    "price",
    [
        lambda price: f"{float(price):,.2f}".translate(str.maketrans(",.", ".,")),
        lambda price: f"${float(price):,.2f}",
        lambda price: f"{price} kg",
    ],
)
def test_another_spelling_of_numbers_gives_the_same_seeds(draft, price):
    assert draft(sales(price=price)).rows() == sales()


@pytest.mark.parametrize(
    ("name", "cells", "kind", "plain"),
    [
        ("order date", ["45292", "45293"], "date", ["2024-01-01", "2024-01-02"]),
        ("salary", ["45292", "45293"], "int", ["45292", "45293"]),
        ("seen", ["2024-01-02", "13.01.2024"], "date", ["2024-01-02", "2024-01-13"]),
        ("seen", ["1/13/2024 12:05 AM"], "datetime", ["2024-01-13 00:05:00"]),
        ("seen", ["2024-01-02 00:00:00"], "date", ["2024-01-02"]),
        ("paid", ["TRUE", "FALSE"], "bool", ["true", "false"]),
        ("count", ["1.0", "12.0", ""], "int", ["1", "12", ""]),
        ("count", ["1", "NA", "3"], "int", ["1", "", "3"]),
        ("amount", ["($45.60)", "$2,300.00"], "float", ["-45.60", "2300.00"]),
        ("x", ["1.5e-2", "2.5e-2"], "float", ["0.015", "0.025"]),
        ("fruit", ["pear\u00a0", "pear ", "fig"], "choice", ["pear", "pear", "fig"]),
        ("zip", ['="007"', '="012"'], "choice", ["007", "012"]),
        # Reading any of these as numbers would change what they mean.
        ("code", ["0E8", "1E5"], "choice", None),
        ("weight", ["5 kg", "7 g"], "choice", None),
        ("share", ["0.05", "7%"], "choice", None),
        ("price", ["$5.00", "€7.00"], "choice", None),
        ("label", ["🧑\u200d🔬", "a: [b", "'#", "x, y"], "choice", None),
    ],
)
def test_a_column_is_read_as_a_whole(draft, name, cells, kind, plain):
    found = column(draft, name, cells * 24)
    assert found.rules()[name].type == kind
    assert [row[1] for row in found.rows()] == (plain or cells) * 24


def test_a_doubles_noise_is_not_taken_for_decimals(draft):
    assert column(draft, "x", [repr(n * 0.1) for n in range(40)]).rules()["x"].decimals == 1


@pytest.mark.parametrize(
    ("cells", "option", "plain"),
    [
        (["03/04/2024", "01/02/2024"], {"dates": "day-first"}, "2024-04-03"),
        (["03/04/2024", "01/02/2024"], {"dates": "month-first"}, "2024-03-04"),
        (["1,234", "5,678"], {"decimal": "point"}, "1234"),
        (["1,234", "5,678"], {"decimal": "comma"}, "1.234"),
    ],
)
def test_ambiguous_formats_are_not_guessed_and_the_option_that_settles_them_is_named(
    draft, cells, option, plain
):
    ((flag, value),) = option.items()
    unsettled = column(draft, "when", cells * 20)
    assert "column 'when'" in unsettled.notes
    assert f"--{flag} {value}" in unsettled.notes
    assert unsettled.rows()[0][1] == cells[0]
    assert column(draft, "when", cells * 20, **option).rows()[0][1] == plain


def test_an_ambiguous_column_follows_its_neighbours(draft):
    rows = [[n, "13/01/2024", "03/04/2024", f"{n},5", f"{n + 1}.250"] for n in range(30)]
    found = draft(rows, ["id", "sent", "paid", "weight", "amount"])
    assert found.rows()[0] == ["0", "2024-01-13", "2024-04-03", "0.5", "1250"]
    assert "column 'paid': it has two readings" in found.notes


def test_a_rare_comma_among_plain_numbers_is_an_error_and_not_a_decimal(draft):
    found = column(draft, "digits", ["0", "2", "3"] * 20 + ["2,2"])
    assert (found.rules()["digits"].type, len(found.rows())) == ("int", 60)


@pytest.mark.parametrize(
    "rows",
    [
        [*sales(), ["Total", "", "", "996", "", "", "", ""]],
        [["", "code", "", "pieces", "EUR", "EUR", "", ""], *sales()],
        [*sales()[:50], HEADER, *sales()[50:], ["Source: the till"]],
    ],
)
def test_rows_that_are_not_records_shape_no_rule(draft, rows):
    with_strays = draft(rows)
    assert with_strays.rows() == sales()
    assert with_strays.rules() == draft(sales()).rules()


def test_lookups_sums_and_date_order_are_found_despite_a_wrong_row_and_show_their_support(draft):
    cities = [("Lyon", "FR"), ("Paris", "FR"), ("Köln", "DE"), ("Bonn", "DE"), ("Oslo", "NO")]
    rows = []
    for n in range(120):
        start, a, b = date(2024, 1, 1) + timedelta(n * 7 % 50), n * 13 % 40, n * 7 % 23
        rows.append([n, *cities[n % 5], start, start + timedelta(n % 9), a, b, a + b, 0])
    rows[10][2], rows[20][7] = "DE", 61
    found = draft(rows, ["id", "city", "country", "sent", "due", "a", "b", "total", "fee"])
    assert sorted(found.relations()) == [
        '`country` follows from `city`: {"Bonn": "DE", "Köln": "DE", "Lyon": "FR", "Oslo": "NO", '
        '"Paris": "FR"}',
        "`due` is not before `sent`",
        "`total` = `a` + `b`",
    ]
    assert "sum: [a, b]}  # holds in 119 of 120 rows" in found.draft.text
    assert found.draft.text.count("# holds in") == 10
    assert len(found.rows()) == 118


def test_a_rare_misspelling_is_an_error_but_a_rare_label_is_not(draft):
    found = column(draft, "model", ["Boeing 737-300"] * 60 + ["Boeing 737-800", "Boieng 737-300"])
    assert found.rules()["model"].values == ("Boeing 737-300", "Boeing 737-800")


def test_rows_that_are_dirty_already_are_left_out_and_listed(draft):
    rows = sales()
    rows[3][3] = "#N/A"
    found = draft([*rows, rows[0]])
    assert found.rows() == rows[:3] + rows[4:]
    assert "`units` is valid, as '#N/A' does (line 5)" in found.notes
    listed = json.loads(found.draft.dirt)["dirt"]
    assert [(item["line"], item["column"], item["value"]) for item in listed] == [
        (5, "units", "#N/A"),
        (202, None, None),
    ]


def test_no_source_row_is_in_two_splits(draft):
    recipe = draft(sales()).recipe

    def days(split):
        orders = (TaskPlan.of(recipe, recipe.entries[0], index, split, 1) for index in range(4))
        return {row["day"] for order in orders for row in answer_of(draw_task(order))}

    assert len(days("test")) == 40
    assert len(days("train")) > 150
    assert days("train").isdisjoint(days("test"))


def test_whole_keeps_every_row_in_one_task(draft):
    recipe = draft(sales(), whole=True).recipe
    (entry,) = recipe.entries
    assert (entry.spec.count, list(recipe.splits)) == (1, ["train"])
    assert len(answer_of(draw_task(TaskPlan.of(recipe, entry, 0, "train", 1)))) == 200


def test_related_files_get_their_references_and_copied_columns(tmp_path):
    products = [[n, f"Item {chr(65 + n)}", f"{n * 3 + 1}.50"] for n in range(1, 13)]
    lines = [[n, (p := products[n * 5 % 12])[0], n % 9 + 1, p[2]] for n in range(1, 80)]
    found = drafted(
        write_csv(tmp_path / "lines.csv", ["id", "product_id", "units", "charged"], lines),
        write_csv(tmp_path / "products.csv", ["id", "title", "price"], products),
    )
    assert found.relations("lines") == [
        "Every `product_id` is in the column `id` of the table `products`",
        "`charged` is the `price` of the row of `products` whose `id` is this row's `product_id`",
    ]
    assert "products.csv has 12 distinct rows" in found.notes


def test_a_task_that_cannot_be_built_is_not_written(tmp_path, caplog):
    rows = [[f"R{n:03}", f"Word{n * n}"] for n in range(30)]
    source = write_csv(tmp_path / "bare.csv", ["id", "word"], rows)
    recipe = load_recipe(scrubgym.draft(source, tmp_path / "bare.yaml"))
    assert "There is no task bare_easy." in caplog.text
    assert "bare_easy" not in recipe.task_names()
    for entry in recipe.entries:
        assert draw_task(TaskPlan.of(recipe, entry, 0, "train", 5)).private.reference_steps


def test_a_recipe_that_may_hold_edits_is_not_replaced(tmp_path):
    source = write_csv(tmp_path / "sales.csv", HEADER, [*sales()[:40], sales()[0]])
    (recipe := tmp_path / "sales.yaml").write_text("# mine")
    with pytest.raises(scrubgym.ScrubgymError, match="--force"):
        scrubgym.draft(source, recipe, whole=True)
    with pytest.raises(scrubgym.ScrubgymError, match="the file to read"):
        scrubgym.draft(source, source, force=True)
    assert recipe.read_text() == "# mine"
    scrubgym.draft(source, recipe, whole=True, force=True)
    assert json.loads((tmp_path / "sales.dirt.json").read_text())["dirt"][0]["line"] == 42


def test_a_recipe_saved_on_windows_works(draft, tmp_path):
    (tmp_path / "data").mkdir()
    source, recipe = write_csv(tmp_path / "data/s.csv", HEADER, sales()), tmp_path / "s.yaml"
    text = (found := drafted(source, out=recipe)).draft.text.replace("data/s.csv", r"data\s.csv")
    for encoding in ("utf-16", "utf-8-sig", "cp1252"):
        recipe.write_bytes(f"# café\n{text}".replace("\n", "\r\n").encode(encoding))
        assert load_recipe(recipe).entries[0].file.tables == found.file.tables


def test_a_file_that_is_too_small_is_refused(draft):
    with pytest.raises(scrubgym.ScrubgymError, match="has 5 distinct rows"):
        draft(sales()[:5])
