import json
import random

import pytest

import scrubgym
from scrubgym.errors import UnreadableError
from scrubgym.generation.family import family_of
from scrubgym.pipeline.grading import grade_outputs
from tests.drawing import counted, drawn
from tests.envs.sqlite.databases import (
    HARD,
    MEDIUM,
    NAMES,
    answer,
    built_in,
    edited,
    given,
    goal_of,
    selected,
    shop,
    started,
    wrong_after,
)

FAMILY = family_of("sqlite")
LOOP = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
OWN = 'id, "e""mail\'", sku, price, quantity, total, "select", placed'


@pytest.fixture
def cleaning():
    return drawn(shop(goal="clean", corruptions=[{"kind": "broken_lookup"}]))


@pytest.fixture
def normalization():
    return drawn(shop(goal="normalize", parents={"customers": "customer"}))


def named(bundle, script):
    return script.format_map({r: f'"{name}"' for r, name in goal_of(bundle)["names"].items()})


def wrapped(bundle, select):
    """The answer, with its view renamed to `right_one` and this one standing in front of it."""
    ((view,),) = selected(answer(bundle), "SELECT sql FROM sqlite_master WHERE type = 'view'")
    kept = view.replace(named(bundle, "{report}"), "right_one", 1)
    front = named(bundle, f"DROP VIEW {{report}}; CREATE VIEW {{report}} AS {select}")
    return edited(answer(bundle), f"{kept}; {front}")


@pytest.mark.parametrize(
    ("script", "wrong"),
    [
        ("UPDATE orders SET quantity = quantity || '.0', total = total + 0.001", 0),
        ("CREATE TABLE scratch AS SELECT 1", 0),
        ("UPDATE orders SET customer = upper(customer) WHERE _row = 1", 1),
        ("UPDATE orders SET customer = CAST(customer AS BLOB) WHERE _row = 1", 1),
        ('UPDATE orders SET "e""mail\'" = \'\' WHERE _row = (SELECT min(_row) FROM orders '
         'WHERE "e""mail\'" IS NULL)', 1),
        ("DELETE FROM orders WHERE _row = 1", 9),
        ("ALTER TABLE orders ADD note", 1),
        ("DROP TABLE orders", 80 * 9),
        ("UPDATE products SET price = price + 1 WHERE rowid = 1", 1),
        ("DROP TABLE products", 8 * 2),
    ],
)  # fmt: skip
def test_a_cleaned_table_is_counted_cell_by_cell(cleaning, script, wrong):
    assert wrong_after(cleaning, script) == wrong


def test_a_table_that_lost_its_row_ids_is_unreadable(cleaning):
    with pytest.raises(UnreadableError, match="no _row column"):
        wrong_after(cleaning, "ALTER TABLE orders RENAME _row TO n")


def rebuilt(constraints):
    return f"""
        CREATE TABLE new ({OWN}, customer_id, {constraints});
        INSERT INTO new SELECT {OWN}, customer_id FROM orders;
        DROP TABLE orders; ALTER TABLE new RENAME TO orders"""


@pytest.mark.parametrize(
    ("script", "wrong"),
    [
        ("UPDATE customers SET customer_id = -customer_id; "
         "UPDATE orders SET customer_id = -customer_id", 0),
        (rebuilt("PRIMARY KEY (id), FOREIGN KEY (customer_id) REFERENCES Customers"), 0),
        (rebuilt("PRIMARY KEY (id)"), 1),
        (rebuilt("UNIQUE (id), FOREIGN KEY (customer_id) REFERENCES customers"), 1),
        (rebuilt("PRIMARY KEY (id), FOREIGN KEY (customer_id) REFERENCES customers (customer)"), 1),
        (rebuilt("PRIMARY KEY (id), FOREIGN KEY (quantity) REFERENCES customers"), 1),
        (rebuilt("CHECK (1)") + "; CREATE TRIGGER fake BEFORE INSERT ON orders BEGIN "
         "SELECT RAISE(ABORT, 'FOREIGN KEY constraint failed'); END", 2),
        ("DROP INDEX idx_customers_customer; "
         "INSERT INTO customers SELECT 99, customer FROM customers LIMIT 1", 1),
        ("INSERT INTO customers VALUES (99, 'Nobody')", 1),
        ("ALTER TABLE orders ADD customer", 1),
        ("ALTER TABLE customers ADD quantity", 1),
        ("DROP TABLE orders", 80 * 9 + 2),
    ],
)  # fmt: skip
def test_keys_parents_and_columns_are_units(normalization, script, wrong):
    assert wrong_after(normalization, script) == wrong


def test_a_foreign_key_that_is_declared_but_broken_is_a_unit(normalization):
    flat = goal_of(normalization)["rules"]["table"]
    right = selected(
        answer(normalization), "SELECT id, customer FROM orders NATURAL JOIN customers"
    )
    untouched, _ = min(
        set(right) & set(selected(given(normalization), f"SELECT id, customer FROM {flat}"))
    )
    script = f"UPDATE orders SET customer_id = 999 WHERE id = '{untouched}'"
    assert wrong_after(normalization, script) == 2  # The key, and the name that is not found.


def test_wrong_before_is_the_plain_attempts_cells_parents_and_keys(normalization):
    flat = goal_of(normalization)["rules"]["table"]
    ((spellings,),) = selected(given(normalization), f"SELECT count(DISTINCT customer) FROM {flat}")
    ((parents,),) = selected(answer(normalization), "SELECT count(*) FROM customers")
    cells = len(list(normalization.private.ledger.faults()))
    tally = counted(normalization, answer(normalization))
    assert tally.wrong_before == cells + (spellings - parents) + 3


def test_a_view_of_constants_is_right_on_the_visible_rows_and_still_scores_nothing():
    bundle = built_in(HARD)
    output = FAMILY.agent("constant_view").solve(bundle.task)
    visible, _ = FAMILY.align(bundle.task, bundle.private, output).trials
    assert all((units.got == units.want).all() for units in visible)
    assert counted(bundle, output).score == 0


@pytest.mark.parametrize(
    ("script", "wrong"),
    [
        ("CREATE INDEX mine ON {payments} ({invoice_id}); CREATE TABLE notes (a)", 0),
        ("CREATE TRIGGER t BEFORE INSERT ON {invoices} BEGIN SELECT RAISE(IGNORE); END", 0),
        ("UPDATE {invoices} SET {party} = 'Someone' WHERE rowid <= 3", 3),
        ("INSERT INTO {rates} VALUES ('XXX', '2020-01-01', 1)", 1),
        ("ALTER TABLE {refunds} ADD note", 1),
    ],
)
def test_a_change_to_a_source_table_is_damage(script, wrong):
    assert wrong_after(built_in(HARD), named(built_in(HARD), script)) == wrong


def test_a_report_row_that_appears_twice_is_one_unit_and_a_lost_one_is_six():
    bundle = built_in(HARD)
    first = "SELECT * FROM (SELECT * FROM right_one ORDER BY 1 LIMIT 1)"
    twice = wrapped(bundle, f"SELECT * FROM right_one UNION ALL {first}")
    lost = wrapped(bundle, f"SELECT * FROM right_one EXCEPT {first}")
    assert [counted(bundle, output).wrong_after for output in (twice, lost)] == [1, 6]


def test_a_temporary_view_is_not_handed_in():
    bundle = built_in(HARD)
    ((view,),) = selected(answer(bundle), "SELECT sql FROM sqlite_master WHERE type = 'view'")
    query = view.replace("CREATE VIEW", "CREATE TEMP VIEW")
    assert started(bundle).step({"query": query, "submit": True}).score == 0


def test_a_view_that_fails_only_on_hidden_rows_says_so():
    bundle = built_in(HARD)
    ((seen,),) = selected(given(bundle), named(bundle, "SELECT min({invoice_id}) FROM {invoices}"))
    trap = f"json(iif((SELECT min({{invoice_id}}) FROM {{invoices}}) = '{seen}', '1', 'bad'))"
    with pytest.raises(UnreadableError, match="on the hidden rows, malformed JSON"):
        counted(bundle, wrapped(bundle, f"SELECT * FROM right_one WHERE {trap}"))


def test_a_damaged_file_is_graded_or_unreadable_and_nothing_else():
    bundle, rng, unreadable = built_in(MEDIUM), random.Random(0), 0
    for _ in range(30):
        data = bytearray(answer(bundle))
        for _ in range(20):
            data[rng.randrange(16, rng.choice((200, len(data))))] = rng.randrange(256)
        try:
            assert 0 <= counted(bundle, bytes(data)).score <= 1
        except UnreadableError:
            unreadable += 1
    assert unreadable


def test_the_suite_and_the_environment_count_alike():
    bundles = [built_in(name) for name in NAMES]
    for agent in ("heuristic", "drop_rows"):
        outputs = {b.task.id: FAMILY.agent(agent).solve(b.task) for b in bundles}
        results = grade_outputs(bundles, lambda b, outputs=outputs: outputs[b.task.id])
        for bundle, result in zip(bundles, results, strict=True):
            direct = counted(bundle, outputs[bundle.task.id])
            assert (result.wrong_after, result.score) == (direct.wrong_after, direct.score)
            assert not result.passed


@pytest.mark.slow
def test_unpacked_answers_pass_and_hostile_outputs_stop_no_other(tmp_path):
    corpus, tasks, outputs = (tmp_path / name for name in ("corpus", "tasks", "outputs"))
    scrubgym.build("sqlite", corpus, seed=3, count=2, workers=1)
    scrubgym.unpack(corpus, tasks, answers=True)
    outputs.mkdir()
    folders = sorted(tasks.iterdir())
    for folder in folders:
        (outputs / f"{folder.name}.sqlite").write_bytes((folder / "answer.sqlite").read_bytes())

    text, _, looping, _, huge, _ = (outputs / f"{folder.name}.sqlite" for folder in folders)
    report = json.loads((folders[2] / "task.json").read_text())["rules"]["names"]["report"]
    text.write_text("not a database")
    looping.write_bytes(
        edited(looping.read_bytes(), f"DROP VIEW {report}; CREATE VIEW {report} AS {LOOP}")
    )
    child = json.loads((folders[4] / "task.json").read_text())["rules"]["child"]
    blob = f"DROP TABLE {child}; CREATE VIEW {child} AS SELECT zeroblob(900000000)"
    huge.write_bytes(edited(huge.read_bytes(), blob))

    results = sorted(scrubgym.grade(corpus, outputs, workers=1).tasks, key=lambda r: r.id)
    assert [(r.status, r.score, r.passed) for r in results] == [
        ("unreadable", 0, False),
        ("graded", 1, True),
    ] * 3
    reasons = ("not a SQLite database", "time limit of 2 seconds", "limit of 2 MB")
    assert all(reason in r.reason for reason, r in zip(reasons, results[::2], strict=True))
