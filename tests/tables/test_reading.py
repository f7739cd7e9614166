import pytest

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.delimited import read_sheet

PLAIN = 'id,name,note\n007,Zoë,NA\n2, x ,"a,b"\n3,,None\n'
ROWS = [["007", "Zoë", "NA"], ["2", " x ", "a,b"], ["3", "", "None"]]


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
        PLAIN.replace("\n", "\n  \n").encode(),
        'id, name, note\n007, Zoë, NA\n2, " x ", "a,b"\n3, , None\n'.encode(),
        PLAIN.rstrip().encode(),
        f"Staff list,,\nExported today\n\n{PLAIN}".encode(),
        "id;name;note\n007;Zoë;NA\n2; x ;a,b\n3;;None\n".encode(),
        "sep=;\nid;name;note\n007;Zoë;NA\n2; x ;a,b\n3;;None\n".encode(),
        "id\tname\tnote\n007\tZoë\tNA\n2\t x \ta,b\n3\t\tNone\n".encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one_and_no_value_changes(data):
    sheet = read_sheet(data)
    assert (sheet.header, sheet.rows) == (["id", "name", "note"], ROWS)


def test_another_scripts_code_page_is_not_taken_for_a_western_one():
    rows = [["Москва", "столица России и крупнейший город"], ["Казань", "город на реке Волге"]] * 5
    text = "город;описание\n" + "".join(f"{city};{about}\n" for city, about in rows)
    assert read_sheet(text.encode("cp1251")).rows == rows


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\n,,\n", "empty"),
        (bytes(range(256)), "not text"),
        (b"a,b,c\n1,2,3\n4,5", "line 3 has 2 fields"),
        (b'a,b\n1,"2', "line 2 is not CSV"),
        (b"a,b,a\n1,2,3\n", "'a' twice"),
    ],
)
def test_what_is_not_a_table_is_refused_with_the_cause(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_sheet(data)
