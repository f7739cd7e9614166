import json
import sqlite3
from contextlib import closing
from datetime import date

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scrubgym import ScrubgymError
from scrubgym.tables.files.opening import read_stored
from tests.drafts import HEADER, drafted, sales, write_csv


def typed_sales():
    return [
        [
            date.fromisoformat(day),
            zip_,
            country,
            int(n),
            float(price),
            float(total),
            note or None,
            a,
        ]
        for day, zip_, country, n, price, total, note, a in sales()
    ]


def as_workbook(path):
    book = openpyxl.Workbook()
    for row in [["Sales, 2024"], [], HEADER, *typed_sales()]:
        book.active.append(row)
    book.save(path)


def as_parquet(path):
    rows = [dict(zip(HEADER, [*row[:-1], int(row[-1])], strict=True)) for row in typed_sales()]
    pq.write_table(pa.Table.from_pylist(rows), path)


def as_json_lines(path):
    rows = (dict(zip(HEADER, [*row[:-1], int(row[-1])], strict=True)) for row in typed_sales())
    path.write_text("".join(f"{json.dumps(row, default=str)}\r\n" for row in rows), "utf-8-sig")


def as_database(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE sales ({', '.join(map(json.dumps, HEADER))})")
        rows = [[str(day), *rest, int(account)] for day, *rest, account in typed_sales()]
        db.executemany(f"INSERT INTO sales VALUES ({', '.join('?' * 8)})", rows)


def as_european_export(path):
    rows = sales("%d.%m.%Y", lambda price: price.replace(".", ","))
    write_csv(path, ["Umsatz, 2024"], [[], HEADER, *rows], "cp1252", delimiter=";")


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("xlsx", as_workbook),
        ("parquet", as_parquet),
        ("jsonl", as_json_lines),
        ("db", as_database),
        ("csv", as_european_export),
        ("tsv", lambda path: write_csv(path, HEADER, sales(), "utf-16", delimiter="\t")),
    ],
)
def test_every_format_gives_the_rules_and_rows_of_its_clean_twin(tmp_path, suffix, write):
    (tmp_path / "twin").mkdir()
    twin = drafted(write_csv(tmp_path / "twin/sales.csv", HEADER, sales()))
    write(path := tmp_path / f"sales.{suffix}")
    found = drafted(path)
    assert found.rules() == twin.rules()
    columns = found.rules().columns
    rows = [[c.canonical(v) for c, v in zip(columns, row, strict=True)] for row in found.rows()]
    assert rows == sales()


@pytest.mark.parametrize(("indent", "lines"), [(None, [1, 2]), (1, [2, 5])])
def test_one_array_of_objects_reads_like_json_lines(tmp_path, indent, lines):
    (path := tmp_path / "a.jsonl").write_text(json.dumps([{"a": 1}, {"a": "]"}], indent=indent))
    table = read_stored(path).table
    assert (table["a"].tolist(), table.ids.tolist()) == (["1", "]"], lines)


def test_json_lines_keep_their_digits_and_may_lack_keys(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"a": 1.10, "b": {"c": [1]}}\n\n{"a": 0E8}\n')
    table = read_stored(path).table
    assert table.tuples() == [("1.10", '{"c": [1]}'), ("0E8", None)]
    assert table.ids.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.xlsx", b"PK\3\4 cut short", "not a sound .xlsx"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        ("a.parquet", b"PAR1\x15 cut short", "not sound Parquet"),
        ("a.db", b"SQLite format 3\0" + b"x" * 200, "SQLite says"),
        ("a.jsonl", b'{"a": 1}\n[2]\n', "line 2 is not a JSON object"),
        ("a.jsonl", b'{"a": "\\ud800"}\n', "line 1 is not JSON"),
        ("a.jsonl", b'{"a": 1}\n{"a": "\\u0000"}', "a.jsonl: line 2 has a NUL .* column 'a'"),
        ("a.jsonl", b'[{"a": 1},\n{"a": 2}', "array is not closed"),
        ("a.csv", b"a,b\n1,2\n3,4,5\n", "line 3 has 3 fields.* give --header-row"),
        ("a.csv", b",".join(b"c%d" % n for n in range(201)), "201 columns"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, name, data, reason):
    (path := tmp_path / name).write_bytes(data)
    with pytest.raises(ScrubgymError, match=reason):
        drafted(path)


def test_a_file_past_the_limits_is_refused_unread(tmp_path):
    with (path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(501 << 20)
    with pytest.raises(ScrubgymError, match="limit of 500 MB"):
        read_stored(path)
    pq.write_table(pa.table({"a": pa.nulls(1_000_001)}), path := tmp_path / "long.parquet")
    with pytest.raises(ScrubgymError, match="limit of 1,000,000 rows"):
        read_stored(path)
