import json
import sqlite3
from contextlib import closing

import pytest

from scrubgym import ScrubgymError
from scrubgym.generation.certification import draw_task
from scrubgym.generation.family import family_of
from scrubgym.generation.plan import TaskPlan
from scrubgym.tables.task import TableSeed
from tests.drafts import drafted

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE "Line Items" (
        id INTEGER PRIMARY KEY, sold DATETIME, units INT,
        what REFERENCES parts, kind REFERENCES kinds);
    CREATE TABLE parts (code INTEGER PRIMARY KEY, title TEXT, colour TEXT, photo BLOB,
        inside REFERENCES parts);
    CREATE TABLE kinds (id INTEGER PRIMARY KEY, label TEXT);
    CREATE TABLE unused (id, note);
    CREATE VIEW everything AS SELECT * FROM parts;
"""


@pytest.fixture
def database(tmp_path):
    (tmp_path / "db").mkdir()
    with closing(sqlite3.connect(path := tmp_path / "db/shop #1?.sqlite")) as db:
        db.executescript(SCHEMA)
        colours = ["Crimson", "Silver", "Indigo"]
        parts = [
            (n, f"Pièce & {n * n}", colours[n % 3], b"\xff", n // 2 or None) for n in range(1, 61)
        ]
        lines = [
            (n, f"2024-03-{n % 28 + 1:02} 00:00:00", n * n % 17, n * 7 % 60 + 1, n % 2)
            for n in range(300)
        ]
        db.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?)", parts)
        db.executemany("INSERT INTO kinds VALUES (?, ?)", [(0, "Retail"), (1, "Trade")])
        db.executemany('INSERT INTO "Line Items" VALUES (?, ?, ?, ?, ?)', lines)
        db.commit()
    return path


@pytest.fixture
def found(database, tmp_path):
    return drafted(database, out=tmp_path / "shop.yaml")


def order(found, name, split="train", index=0):
    entry = next(entry for entry in found.recipe.entries if entry.spec.name == name)
    return TaskPlan.of(found.recipe, entry, index, split, 1)


def test_keys_are_taken_and_what_is_skipped_is_explained(found):
    assert found.rules("Line_Items").key == ("id",)
    assert found.relations("Line_Items") == [
        "Every `what` is in the column `code` of the table `parts`",
        "Every `kind` is in the column `id` of the table `kinds`",
    ]
    for reason in ("unused is empty", "kinds has 2 distinct rows", "'photo' is left out"):
        assert reason in found.notes


def test_nothing_is_written_to_the_database_or_beside_it(database, tmp_path):
    before = database.read_bytes()
    drafted(database, out=tmp_path / "shop.yaml")
    assert list(database.parent.iterdir()) == [database]
    assert database.read_bytes() == before


def test_table_picks_the_tasks_and_parents_come_as_context(database, tmp_path):
    found = drafted(database, out=tmp_path / "shop.yaml", tables=["line items"])
    assert {entry.spec.table for entry in found.recipe.entries} == {"Line_Items"}
    assert list(found.file.tables) == ["parts", "kinds", "Line_Items"]
    with pytest.raises(ScrubgymError, match="Did you mean 'parts'"):
        drafted(database, tables=["part"])


def test_a_parents_row_is_in_one_split_whether_as_a_record_or_as_context(found):
    def parts(split):
        own, lines = (
            TableSeed.opened(family_of("sqlite").draw_seed(order(found, name, split)))
            for name in ("parts_clean", "Line_Items_clean")
        )
        return {*own.table["code"], *lines.context["parts"]["code"]}

    assert len(parts("test")) == 12
    assert len(parts("train")) > 40
    assert parts("train").isdisjoint(parts("test"))


def test_a_cleaning_task_has_a_balanced_mix(found):
    assert len(draw_task(order(found, "Line_Items_clean")).private.ledger.kinds) >= 4


def test_a_normalization_task_is_the_real_join(found, database):
    bundle = draw_task(order(found, "Line_Items_normalize_parts"))
    (parent,) = json.loads(bundle.task.rules)["parents"]
    assert parent == {"table": "parts", "columns": ["title", "colour", "inside"], "id": "what"}
    query = 'SELECT id, units, title, colour FROM "{}" line JOIN parts ON parts.{} = line.what'
    with closing(sqlite3.connect(":memory:")) as answer, closing(sqlite3.connect(database)) as real:
        answer.deserialize(bundle.private.files["answer.sqlite"])
        rows = set(answer.execute(query.format("Line_Items", "what")))
        assert rows <= set(real.execute(query.format("Line Items", "code")))
    assert len(rows) == 180 == 5 * len({title for _, _, title, _ in rows})
