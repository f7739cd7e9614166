"""What `draft` and `clean` say and record about how a file was saved."""

import openpyxl
import pytest

import scrubgym
from scrubgym.recipes.recipe import load_recipe
from scrubgym.seeds.sources import source_rows
from tests.drafts import drafted, read_csv, write_csv

HEADER = ["code", "plant", "sold"]
PLANTS = ["paproć mała", "róża żółta pnąca", "świerk srebrzysty"]


def rows(sold=str):
    return [[f"G{n:02}", PLANTS[n % 3], sold(n + 1)] for n in range(30)]


def test_a_draft_says_and_records_what_it_chose(tmp_path):
    above = [["Sezon", "wiosna"], [], HEADER]
    path = write_csv(tmp_path / "a.csv", ["Szkółka"], [*above, *rows()], "cp1250", delimiter=";")
    found = drafted(path)
    assert "    encoding: cp1250\n    delimiter: semicolon\n    header_row: 4\n" in found.draft.text
    assert [o for o in ("--encoding", "--delimiter", "--header-row") if o not in found.notes] == []
    assert found.rows() == rows()


def test_clean_takes_the_options_and_so_does_a_recipe_for_its_own_source(tmp_path, caplog):
    path = write_csv(tmp_path / "a.csv", ["a", "b", "c"], [HEADER, *rows()], "cp852", delimiter="~")
    options = {"encoding": "cp852", "delimiter": "~", "header_row": 2}
    keys = ", ".join(f"{key}: '{value}'" for key, value in options.items())
    (recipe := tmp_path / "a.yaml").write_text(
        "recipe: 1\nname: r\ntasks: [{name: t}]\n"
        f"tables: {{t: {{source: a.csv, {keys}, columns: {{plant: {{type: text}}}}}}}}"
    )
    for given in (options, {"recipe": recipe}):
        scrubgym.clean(path, "unchanged", tmp_path / "out.csv", force=True, **given)
        assert read_csv(tmp_path / "out.csv") == [dict(zip(HEADER, r, strict=True)) for r in rows()]
    assert "overrules" not in caplog.text


@pytest.mark.parametrize(
    ("delimiter", "decimal", "read"),
    [(";", None, "12000"), (";", "point", "12.000"), (",", None, "12.000")],
)
def test_a_point_groups_thousands_in_a_file_with_semicolons(tmp_path, delimiter, decimal, read):
    table = rows(lambda n: f"{n}.000" if n % 4 == 0 else str(n * 25))
    found = drafted(
        write_csv(tmp_path / "a.csv", HEADER, table, delimiter=delimiter), decimal=decimal
    )
    assert found.rows()[11][2] == read
    assert ("--decimal overrules" in found.notes) == (read == "12000")


@pytest.mark.parametrize(("unit", "read"), [("", "0.125"), (", unit: '%'", "12.5")])
def test_a_number_column_takes_a_workbooks_percentages_only_with_that_unit(tmp_path, unit, read):
    book = openpyxl.Workbook()
    for row in (["code", "share"], ["a", 0.125]):
        book.active.append(row)
    book.active["B2"].number_format = "0.0%"
    book.save(tmp_path / "a.xlsx")
    (recipe := tmp_path / "a.yaml").write_text(
        "recipe: 1\nname: r\ntasks: [{name: t}]\ntables:\n  t:\n    source: a.xlsx\n"
        f"    columns: {{share: {{type: float, decimals: 3{unit}}}}}"
    )
    assert source_rows(load_recipe(recipe).entries[0].file, "t").usable.tuples() == [(read,)]


def test_a_recipe_with_no_encoding_reads_a_code_page_as_cp1252(tmp_path):
    table = [[str(n), ["España", "Perú", "México"][n % 3]] for n in range(30)]
    write_csv(tmp_path / "a.csv", ["n", "land"], table, "cp1252")
    (recipe := tmp_path / "a.yaml").write_text(
        "recipe: 1\nname: r\ntasks: [{name: t}]\ntables:\n  t:\n    source: a.csv\n"
        "    columns: {n: {type: int}, land: {type: text}}"
    )
    rows = source_rows(load_recipe(recipe).entries[0].file, "t").usable.tuples()
    assert list(map(list, rows)) == table


def test_a_recipes_wrong_option_is_reported_with_its_line(tmp_path):
    (tmp_path / "a.csv").touch()
    (recipe := tmp_path / "a.yaml").write_text(
        "recipe: 1\nname: r\ntasks: [{name: t}]\ntables:\n  t:\n    source: a.csv\n"
        "    encoding: ansi-8\n    columns: {a: {type: text}}"
    )
    with pytest.raises(scrubgym.ScrubgymError, match=r"a.yaml:7: .*no encoding 'ansi-8'"):
        load_recipe(recipe)
