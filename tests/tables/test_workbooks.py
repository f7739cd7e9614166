"""Workbooks read as a spreadsheet shows them."""

from datetime import date, datetime, time, timedelta
from zipfile import ZipFile

import openpyxl
import pytest

from scrubgym import ScrubgymError
from scrubgym.tables.files.opening import read_stored, tables_in
from scrubgym.tables.files.options import FileOptions


def saved(path, rows, merges=(), **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    for cell, code in formats.items():
        book.active[cell].number_format = code
    book.save(path)
    return path


def repacked(path, *changes, **added):
    """Replace texts in the name and the content of each of a workbook's parts."""

    def changed(text):
        for old, new in changes:
            text = text.replace(old, new)
        return text

    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, content in (parts | added).items():
            archive.writestr(changed(name), changed(content))
    return path


FORMATS = [
    (501, "00000", "00501"),
    (0.1 + 0.2, "General", "0.3"),
    (1e-7, "General", "0.0000001"),
    (0.125, "0.0%", "12.5%"),
    (-0.07, "0%", "-7%"),
    (2.5, "0.00", "2.50"),
    (3.14159, "0.00", "3.14159"),
    (0.5, "#.00", "0.50"),
    (0, "#,###", "0"),
    (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "-1234.50"),
    (1234.5, '_-* #,##0.00\\ "€"_-', "1234.50"),
    (12, '0.0 "kg"', "12.0 kg"),
    (7, '"SKU-"0000', "SKU-0007"),
    (12345678, "000\\-00\\-0000", "012-34-5678"),
    (4155550132, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(415) 555-0132"),
    (2500000, '0.0,,"M"', "2500000"),
    (0.5, "# ?/?", "0.5"),
    (date(2024, 3, 4), "d/m/yy", "2024-03-04"),
    (datetime(2024, 3, 4), "YYYY-MM-DD HH:MM", "2024-03-04 00:00:00"),
    (datetime(2024, 3, 4, 5, 6), "d/m/yy", "2024-03-04 05:06:00"),
    (time(9, 30), "h:mm", "09:30:00"),
    (timedelta(hours=27, minutes=5), "[h]:mm", "27:05:00"),
    (True, "General", "true"),
]


def test_a_format_shows_what_a_value_is_and_rounds_nothing_away(tmp_path):
    codes = {f"B{line}": code for line, (_, code, _) in enumerate(FORMATS, 2)}
    rows = [["code", "value"], *([code, value] for value, code, _ in FORMATS)]
    stored = read_stored(saved(tmp_path / "a.xlsx", rows, **codes))
    assert stored.table.tuples() == [(code, shown) for _, code, shown in FORMATS]
    assert stored.numbers["12.5%"] == "0.125"


def test_only_visible_sheets_with_cells_are_tables(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["a"])
    book.create_sheet("Empty")
    for name in ("Notes", "Hidden"):
        book.create_sheet(name).append(["Checked"])
    book["Hidden"].sheet_state = "hidden"
    book.save(path := tmp_path / "book.xlsx")
    assert tables_in(path) == ["Sheet", "Notes"]
    with pytest.raises(ScrubgymError, match="several tables"):
        read_stored(path)
    with pytest.raises(ScrubgymError, match="takes no `encoding`"):
        read_stored(path, "Sheet", FileOptions(encoding="utf-8"))


def test_a_label_merged_down_is_in_each_of_its_rows(tmp_path):
    rows = [["bed", "n"], ["East", 1], [None, 2], [None, 3], [None, 4]]
    stored = read_stored(saved(tmp_path / "a.xlsx", rows, ["A2:A4"]))
    assert stored.table["bed"].tolist() == ["East", "East", "East", None]
    assert "merged in the column 'bed' (from A2)" in stored.notes[0]


def test_merged_headings_join_the_names_below_them(tmp_path):
    rows = [["bed", "Sown", None, "Sold"], [None, "May", "June", "May", "June"]]
    rows += [[f"B{n}", n, n, n, n] for n in range(5)]
    stored = read_stored(saved(tmp_path / "a.xlsx", rows, ["A1:A2", "B1:C1", "D1:E1"]))
    assert list(stored.table.columns) == ["bed", "Sown May", "Sown June", "Sold May", "Sold June"]
    assert (len(stored.table), stored.options.header_row) == (5, "1-2")


@pytest.mark.parametrize(("value", "noted"), [("<v />", True), ("<v>0</v>", True), ("<v>8</v>", 0)])
def test_a_formula_that_was_never_calculated_is_noted(tmp_path, value, noted):
    path = saved(tmp_path / "a.xlsx", [["n", "twice"], [4, "=A2*2"]])
    stored = read_stored(repacked(path, ("<v></v>", "<v />"), ("<v/>", "<v />"), ("<v />", value)))
    assert ("no saved values in the column 'twice'" in "".join(stored.notes)) == noted


def test_parts_may_have_any_name_and_texts_are_shared_rich_or_escaped(tmp_path):
    rows = [["text", "day"], ["a_x000D_\nb", date(2024, 3, 4)], ["_x005F_x000D_", None], [77, None]]
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"
    link = f'<Relationship Id="t" Type="{kind}" Target="/texts" /><Relationship Id="end"'
    path = repacked(
        saved(tmp_path / "a.xlsx", rows),
        ("styles.xml", "look.xml"),
        ('t="n"><v>77', 't="s"><v>0'),
        ("</Relationships>", f'{link} Type="end" Target="end" /></Relationships>'),
        texts='<sst xmlns="x"><si><r><t>A</t></r><r><t>b</t></r><rPh><t>c</t></rPh></si></sst>',
    )
    assert read_stored(path).table.tuples() == [
        ("a\r\nb", "2024-03-04"),
        ("_x000D_", None),
        ("Ab", None),
    ]
