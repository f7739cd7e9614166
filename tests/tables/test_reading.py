"""CSV files as people save them."""

import pytest

from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.tables.files.base import from_grid
from scrubgym.tables.files.delimited import read_sheet
from scrubgym.tables.files.options import FileOptions
from scrubgym.tables.files.outputs import read_output
from scrubgym.tables.table import Table

PLAIN = 'id,name,note\n007,Zoë,NA\n2, x ,"a,b"\n3,,None\n'
ROWS = [["007", "Zoë", "NA"], ["2", " x ", "a,b"], ["3", "", "None"]]
NAMES = ["code", "plant", "stock"]
PLANTS = [[f"G{n}", f"Fern no. {n}", str(n * n + 7)] for n in range(12)]


def text_of(rows, delimiter=","):
    return "".join(f"{delimiter.join(row)}\n" for row in rows)


def read(text, encoding="utf-8", /, **options):
    """Read a text, and check that the options which the reader reports give the same table."""
    sheet = read_sheet(text.encode(encoding), FileOptions(**options))
    again = read_sheet(text.encode(encoding), sheet.options)
    assert (again.header, again.rows, again.lines) == (sheet.header, sheet.rows, sheet.lines)
    return sheet


def changed(**cells):
    return [[code, cells.get(code, plant), stock] for code, plant, stock in PLANTS]


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode(),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-16-le"),
        PLAIN.encode("cp1252"),
        f"Exported:,today\n{PLAIN}".encode(),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace("\n", "\n\n,,\n").encode(),
        PLAIN.replace("\n", ",,\n").encode(),
        PLAIN.replace("\n", "," * 16_000 + "\n").encode(),
        PLAIN.replace("\n", "\n  \n").encode(),
        'id, name, note\n007, Zoë, NA\n2, " x ", "a,b"\n3, , None\n'.encode(),
        PLAIN.rstrip().encode(),
        f"```csv\n{PLAIN}```\n".encode(),
        f"Staff list,,\nExported today\n\n{PLAIN}".encode(),
        "id;name;note\n007;Zoë;NA\n2; x ;a,b\n3;;None\n".encode(),
        "sep=;\nid;name;note\n007;Zoë;NA\n2; x ;a,b\n3;;None\n".encode(),
        "id\tname\tnote\n007\tZoë\tNA\n2\t x \ta,b\n3\t\tNone\n".encode(),
    ],
    ids=lambda data: repr(data[:30]),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one_and_no_value_changes(data):
    sheet = read_sheet(data)
    assert (sheet.header, sheet.rows) == (["id", "name", "note"], ROWS)


def test_a_plain_file_needs_no_option_and_no_note():
    sheet = read(text_of([NAMES, *PLANTS]))
    assert (sheet.options, sheet.notes) == (FileOptions(), ())


@pytest.mark.parametrize(
    ("encoding", "phrases"),
    [
        ("cp1250", ["paproć mała", "róża żółta pnąca", "świerk srebrzysty", "dąb szypułkowy"]),
        ("cp1251", ["берёза повислая", "дуб черешчатый", "сосна обыкновенная"]),
        ("cp1252", ["Königsfarn groß", "Süßkirsche", "Rotbuche für Hecken", "Lärche"]),
    ],
)
def test_a_code_page_is_detected_and_named_with_an_example(encoding, phrases):
    rows = [[code, phrases[n % len(phrases)], stock] for n, (code, _, stock) in enumerate(PLANTS)]
    sheet = read(text_of([NAMES, *rows], ";"), encoding)
    assert sheet.rows == rows
    assert sheet.options == FileOptions(encoding=encoding, delimiter="semicolon")
    assert f"{encoding}, in which line 2 has {phrases[0].split()[0]!r}; --enc" in sheet.notes[0]


def test_a_given_encoding_is_used_and_must_fit_every_line():
    assert read("a,b\n1,£2\n", "cp1252", encoding="cp1252").rows == [["1", "£2"]]
    mixed = "a,b\n1,Süßkirsche\n".encode() + "2,Lärche für Hecken\n".encode("cp1252")
    assert "may be partly UTF-8" in read_sheet(mixed).notes[0]
    with pytest.raises(UnreadableError, match=r"line 3 is not text in utf-8.*mixes two"):
        read_sheet(mixed, FileOptions(encoding="utf-8"))


@pytest.mark.parametrize(
    "above",
    [
        "Nursery,North\n",
        "Nursery,,North\n,Spring,stocktake\nDrawn up by,,Jo\n",
        "Nursery,North,\nSeason,Spring 2024,\n,,\n",
        "Nursery,North field,EUR\n\n",
        "Nursery,North field,EUR\nFrom,2024-03-01,2024-03-31\n\n",
    ],
)
def test_lines_about_the_table_are_not_its_header(above):
    sheet, line = read(above + text_of([NAMES, *PLANTS])), above.count("\n") + 1
    assert (sheet.header, sheet.rows, sheet.options.header_row) == (NAMES, PLANTS, str(line))
    assert f"line {line} is taken as the header" in sheet.notes[0]


def test_where_two_lines_could_be_the_header_the_note_gives_the_options_that_settle_it():
    text = text_of([["Nursery", "North field", "EUR"], NAMES, *PLANTS])
    assert "--header-row 1-2 joins them, and --header-row 2 skips" in read(text).notes[0]
    assert read(text, header_row="2").header == NAMES
    assert read(text, header_row="1-2").header[2] == "EUR stock"


def test_a_file_with_no_header_keeps_its_first_record():
    sheet = read(text_of(PLANTS))
    assert (sheet.rows, sheet.options.header_row) == (PLANTS, "0")
    assert list(from_grid(sheet).table.columns) == ["column 1", "column 2", "column 3"]
    assert read(text_of(PLANTS), header_row="1").header == PLANTS[0]
    assert "--header-row 0" in read("Ann,North\nBo,South\nCy,North\n").notes[0]


@pytest.mark.parametrize(
    "header", ["place,2021,2022,2023", "0,1,2,3", "place,1/2/20,1/3/20,1/4/20"]
)
def test_years_dates_and_positions_can_be_names(header):
    rows = [[code, stock, stock, stock] for code, _, stock in PLANTS]
    sheet = read(f"{header}\n{text_of(rows)}")
    assert (sheet.header, sheet.rows) == (header.split(","), rows)


def test_an_unnamed_first_column_is_an_index_and_an_indented_title_is_not():
    assert read(",plant\n0,Fern\n1,Ivy\n2,Moss\n").header == ["", "plant"]
    assert read(",Stock list\ncode,plant\nA,Fern\nB,Ivy\n").header == ["code", "plant"]


def test_a_dirty_first_record_is_not_a_header():
    rows = [["G", "Fern", "N/A"], *PLANTS]
    sheet = read(f"code,plant,\n\n{text_of(rows)}")
    assert (sheet.header, sheet.rows) == (["code", "plant", ""], rows)


@pytest.mark.parametrize("top", ["code,In,,Out,\n,am,pm,am,pm\n", ",In,,Out,\ncode,am,pm,am,pm\n"])
def test_headings_over_groups_of_columns_join_their_names(top):
    rows = [[code, *[stock] * 4] for code, _, stock in PLANTS]
    sheet = read(top + text_of(rows))
    assert (sheet.header, sheet.rows) == (["code", "In am", "In pm", "Out am", "Out pm"], rows)


def test_a_repeated_name_is_numbered_and_the_files_own_is_kept():
    stored = from_grid(read("note,note,note 2\na,b,c\n"))
    assert list(stored.table.columns) == ["note", "note 3", "note 2"]
    assert stored.header == {"note 3": "note"}
    assert "'note 3'" in stored.notes[0]


@pytest.mark.parametrize("later", ['Pot 5"', "Pot"])
def test_a_quote_in_tab_separated_text_swallows_no_rows(later):
    rows = changed(G2='"Royal fern', G8=later)
    sheet = read(text_of([NAMES, *rows], "\t"))
    assert (sheet.rows, sheet.options.quoting) == (rows, "none")


def test_a_quoted_line_break_stays_and_is_noted_only_if_its_lines_could_be_rows():
    sheet = read(text_of([NAMES, *changed(G2='"Royal\nfern"')], "\t"))
    assert (sheet.rows, sheet.options.quoting) == (changed(G2="Royal\nfern"), None)
    text = text_of([NAMES, *(rows := changed(G2='"Royal fern', G8='Pot 5"'))])
    assert "lines 4 to 10 into one row" in read(text).notes[0]
    assert read(text, quoting="none").rows == rows


def test_backslash_escapes_are_read_and_other_backslashes_stay():
    text = text_of([NAMES, *changed(G1=r'"Fern, \"Royal\""', G2=r"Ivy\, wild", G3=r"C:\ivy")])
    assert read(text).rows == changed(G1='Fern, "Royal"', G2="Ivy, wild", G3=r"C:\ivy")
    assert read(text_of([NAMES, *changed(G1='"C:\\"')])).rows == changed(G1="C:\\")


def test_a_cell_may_be_of_any_length():
    rows = changed(G0="leaf " * 40_000)
    table = from_grid(read(text_of([NAMES, *rows]))).table
    assert list(map(list, Table.from_csv(table.to_csv()).tuples())) == rows


@pytest.mark.parametrize(("name", "delimiter"), [("~", "~"), ("tab", "\t"), (r"\t", "\t")])
def test_any_delimiter_can_be_given(name, delimiter):
    assert read(text_of([NAMES, *PLANTS], delimiter), delimiter=name).rows == PLANTS


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (b"", {}, "empty"),
        (b"\n,,\n", {}, "empty"),
        (bytes(range(256)), {}, "not text"),
        (b"a,b,c\n1,2,3\n4,5", {}, "line 3 has 2 fields"),
        (b'a,b\n1,"2', {}, "line 2 is not CSV"),
        (b"a,b\n1,2\n", {"header_row": "9"}, "no line 9"),
        (b"a,b\n\n1,2\n", {"header_row": "2"}, "line 2 is empty"),
        (b"a,b\n", {"header_row": "2-1"}, "cannot be '2-1'"),
        (b"a,b\n", {"encoding": "rot13"}, "no encoding 'rot13'"),
        (b"a,b\n", {"delimiter": "::"}, "one character"),
    ],
)
def test_what_is_not_a_table_is_refused_with_the_cause(data, options, reason):
    with pytest.raises(ScrubgymError, match=reason):
        read_sheet(data, FileOptions(**options))


@pytest.mark.parametrize(
    "text",
    [
        "_row,a\n1,x\n2,y\n",
        "_row ,a \n1,x\n2,y\n",
        'a;"_row"\r\nx;1\r\ny;2.0\r\n',
        "```csv\n_row,a\n1,x\n2,y\n```\n",
        'Here it is, with "_row" kept:\n\n```\n_row,a\n1,x\n2,y\n```\nAnything else?',
    ],
)
def test_an_output_is_found_by_its_row_column(text):
    table = read_output(text.encode(), 2)
    assert (list(table.columns), table["a"].tolist(), list(table.ids)) == (
        ["a"],
        ["x", "y"],
        [1, 2],
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a,b\n1,2\n", "no _row column"),
        ("_row,a,a\n1,2,3\n", "'a' twice"),
        ("_row,a,\n1,x,y\n2,x\n", "line 3 has 2 fields"),
        ("_row,a\n1,x\n2", "line 3 has 1 field where"),
        ("_row,a\n" + "1,x\n" * 1009, "limit of 1,008 rows"),
    ],
    ids=lambda given: given[:20],
)
def test_an_output_that_is_not_its_table_is_refused_with_the_cause(text, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_output(text.encode(), 2)
