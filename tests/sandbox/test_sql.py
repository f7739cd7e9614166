import os
import pickle
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from loky import ProcessPoolExecutor

from scrubgym.generation.certification import draw_task
from scrubgym.generation.family import family_of
from scrubgym.recipes.recipe import load_recipe
from scrubgym.sandbox.sql.database import opened
from scrubgym.sandbox.sql.messages import read_reply
from scrubgym.sandbox.sql.pool import SqlError, shared_pool
from scrubgym.sandbox.sql.session import SqlSession
from tests.drawing import order_of

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def numbers():
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE t (n INTEGER PRIMARY KEY, word TEXT)")
        db.executemany("INSERT INTO t VALUES (?, ?)", [(n, f"w{n}") for n in range(1, 101)])
        db.commit()
        return db.serialize()


def count_numbers():
    return SqlSession(numbers(), "").run("SELECT count(*) FROM t").rows


def wait_until(condition):
    while not condition():
        time.sleep(0.01)


@pytest.fixture
def session():
    return SqlSession(numbers(), "seed")


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("ALTER TABLE t RENAME word TO w; ALTER TABLE t RENAME TO u; SELECT max(w) FROM u", "w99"),
        ("ALTER TABLE t ADD x DEFAULT 7; ALTER TABLE t DROP word; SELECT max(x) FROM t", 7),
        ("BEGIN; DELETE FROM t; ROLLBACK; SELECT count(*) FROM t", 100),
        (ENDLESS + "SELECT i FROM n LIMIT 1 OFFSET 4", 5),
        ("SELECT sum(n) OVER (ORDER BY n) FROM t LIMIT 1 OFFSET 3", 10),
        ("SELECT sum(value) FROM json_each('[1, 2, 3]')", 6),
        ("CREATE VIEW v AS SELECT value FROM json_tree('7'); SELECT * FROM v", 7),
        (r"CREATE VIEW v AS SELECT count(*) FROM t WHERE word REGEXP '^w\d$'; SELECT * FROM v", 9),
        ("SELECT NULL REGEXP 'a'", None),
        ("SELECT count(*) FROM pragma_table_info('t')", 2),
        ("ANALYZE; REINDEX; PRAGMA integrity_check", "ok"),
        ("SELECT 1; SELECT ';'; DELETE FROM t; -- the last result is kept", ";"),
        (
            "CREATE TABLE log (n); CREATE TRIGGER logs AFTER DELETE ON t BEGIN "
            "INSERT INTO log VALUES (old.n); END; DELETE FROM t WHERE n = 4; SELECT n FROM log",
            4,
        ),
    ],
)
def test_ordinary_work_is_allowed(session, sql, rows):
    assert session.run(sql).rows == [(rows,)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("ATTACH '{file}' AS other", "ATTACH, DETACH and VACUUM are not allowed"),
        ("VACUUM INTO '{file}'", "ATTACH, DETACH and VACUUM are not allowed"),
        ("SELECT load_extension('{file}')", "extensions are not allowed"),
        ("CREATE VIRTUAL TABLE f USING fts5(a)", "virtual tables are not allowed"),
        ("SELECT * FROM dbstat", "no such table"),
        ("PRAGMA Writable_Schema = ON", "PRAGMA writable_schema is not allowed"),
        ("PRAGMA temp_store = FILE", "PRAGMA temp_store is not allowed"),
        ("PRAGMA max_page_count = 1000000", "PRAGMA max_page_count is not allowed"),
        ("PRAGMA journal_mode = OFF", "setting PRAGMA journal_mode is not allowed"),
        ("UPDATE sqlite_schema SET sql = ''", "may not be modified"),
        ("SELECT 'a' REGEXP '(a)\\1'", "RE2 syntax"),
        ("SELECT CAST(x'ff' AS TEXT)", "not valid UTF-8"),
        ("SELECT '\ud800'", "not valid Unicode"),
        ("SELECT 1\0", "NUL"),
        ("SELECT ?", "binding"),
        ("SELEC 1", "syntax error"),
        (ENDLESS + "SELECT count(*) FROM n", "time limit of 2 seconds"),
        (ENDLESS + "SELECT i FROM n", "limit of 50,000 rows"),
        ("SELECT zeroblob(900000000)", "limit of 2 MB"),
        ("SELECT zeroblob(1000000) FROM t", "result passed the limit of 10 MB"),
        ("SELECT * FROM t a, t b, t c", "limit of 50,000 rows"),
        ("SELECT count(*) FROM t a, t b, t c, t d, t e, t f", "time limit of 2 seconds"),
        ("SELECT zeroblob(1000000), a.n FROM t a, t b ORDER BY random()", "memory limit of 128"),
        ("CREATE TABLE big AS SELECT zeroblob(1000000) FROM t", "size limit of 10 MB"),
        ("CREATE TEMP TABLE big AS SELECT zeroblob(200000) FROM t", "size limit of 10 MB"),
        (
            "SELECT instr(printf('%.*c', 2000000, 'a'), printf('%.*c', 1000000 + n, 'a') || 'b') "
            "FROM t",
            "time limit of 2 seconds",
        ),
    ],
)
def test_a_refused_query_says_why_and_leaves_no_trace(session, tmp_path, sql, message):
    before = session.database
    with pytest.raises(SqlError, match=message):
        session.run("INSERT INTO t VALUES (101, 'new'); " + sql.format(file=tmp_path / "file"))
    assert session.database == before
    assert session.run("SELECT count(*) FROM t").rows == [(100,)]
    assert list(tmp_path.iterdir()) == []


def test_a_regex_that_would_backtrack_for_ever_gives_its_result(session):
    assert session.run("SELECT printf('%.*c', 5000, 'a') || '!' REGEXP '^(a+)+$'").rows == [(0,)]


def test_a_transaction_spans_queries_and_outlives_a_failed_one(session):
    session.run("BEGIN; DELETE FROM t WHERE n > 10")
    session.run("SAVEPOINT half; DELETE FROM t WHERE n > 5")
    with pytest.raises(SqlError):
        session.run("DELETE FROM t; nonsense")
    assert session.run("ROLLBACK TO half; SELECT count(*) FROM t").rows == [(10,)]
    assert SqlSession(session.database, "").run("SELECT count(*) FROM t").rows == [(10,)]
    assert session.run("ROLLBACK; SELECT count(*) FROM t").rows == [(100,)]


def test_an_open_transaction_that_cannot_commit_is_left_out_of_the_file(session):
    session.run("PRAGMA foreign_keys = ON")
    session.run("CREATE TABLE child (n REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
    session.run("BEGIN; INSERT INTO child VALUES (101)")
    assert SqlSession(session.database, "").run("SELECT * FROM child").rows == []
    session.run("INSERT INTO t VALUES (101, 'late'); COMMIT")
    assert SqlSession(session.database, "").run("SELECT * FROM child").rows == [(101,)]


def test_temporary_tables_and_settings_last_but_stay_out_of_the_file(session):
    session.run("CREATE TABLE child (n REFERENCES t); CREATE TEMP TABLE kept AS SELECT 5 AS n")
    session.run("PRAGMA foreign_keys = ON; INSERT INTO t VALUES (500, '')")
    assert session.run("SELECT n, last_insert_rowid() FROM kept").rows == [(5, 500)]
    with pytest.raises(SqlError, match="FOREIGN KEY"):
        session.run("INSERT INTO child VALUES (0)")
    assert list(SqlSession(session.database, "").schema) == ["table t", "table child"]


def test_a_query_that_only_selects_keeps_what_came_before_it(session):
    changing = [
        "CREATE TEMP TABLE kept AS SELECT 7; SELECT 1",
        "SELECT 1; PRAGMA foreign_keys = 1",
        "BEGIN; WITH few AS (SELECT 3) DELETE FROM t WHERE n > (SELECT * FROM few)",
    ]
    for sql in changing:
        assert not session.run(sql).only_read
        assert session.run("SELECT max(n) FROM t").only_read
    state = "SELECT count(*), (SELECT * FROM kept), changes() FROM t"
    assert session.run(state).rows == [(3, 7, 97)]
    assert session.run("PRAGMA foreign_keys").rows == [(1,)]
    assert session.run("ROLLBACK; SELECT count(*) FROM t").rows == [(100,)]


def test_randomness_and_the_clock_replay_exactly():
    def transcript(seed):
        session = SqlSession(numbers(), seed)
        query = "SELECT random(), randomblob(4), datetime('now', 'localtime'), current_date"
        return [session.run(query).rows[0] for _ in range(2)]

    first = transcript("a")
    shared_pool("agents").stop()
    assert transcript("a") == first != transcript("b")
    assert first[0][:2] != first[1][:2]
    assert first[0][2:] == ("2026-01-01 12:00:00", "2026-01-01")


def test_random_values_in_an_open_transaction_do_not_change(session):
    drawn = session.run("BEGIN; UPDATE t SET word = random() WHERE n = 1 RETURNING word").rows
    assert session.run("COMMIT; SELECT word FROM t WHERE n = 1").rows == drawn


def test_a_worker_killed_during_a_query_fails_that_query_alone(session):
    other, pool = SqlSession(numbers(), ""), shared_pool("agents")
    other.run("BEGIN; DELETE FROM t WHERE n > 3")
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(session.run, f"DELETE FROM t; {ENDLESS} SELECT count(*) FROM n")
        wait_until(lambda: pool._busy)
        (worker,) = pool._busy
        assert other.run("SELECT count(*) FROM t").rows == [(3,)]
        worker.process.send_signal(signal.SIGKILL)
        with pytest.raises(SqlError, match="process died"):
            running.result()
    assert session.run("SELECT count(*) FROM t").rows == [(100,)]
    assert other.run("COMMIT; SELECT count(*) FROM t").rows == [(3,)]


def test_a_worker_killed_while_idle_fails_nothing(session):
    with shared_pool("agents").borrowed() as worker:
        pass
    worker.process.kill()
    assert session.run("SELECT 1").rows == [(1,)]


def test_threads_do_not_see_each_others_databases():
    def episode(kept):
        session = SqlSession(numbers(), "")
        session.run(f"DELETE FROM t WHERE n > {kept}")
        return [session.run("SELECT count(*) FROM t").rows[0][0] for _ in range(5)]

    with ThreadPoolExecutor(12) as threads:
        assert list(threads.map(episode, range(24))) == [[kept] * 5 for kept in range(24)]


def test_it_works_inside_a_process_pool():
    with ProcessPoolExecutor(1) as processes:
        assert processes.submit(count_numbers).result() == [(100,)]


SCRIPT = """
import os, sys
from scrubgym.sandbox.sql.pool import shared_pool

def worker_id():
    with shared_pool("agents").borrowed() as worker:
        return worker.process.pid

first = worker_id()
if os.fork() == 0:
    os._exit(worker_id() == first)
assert os.wait()[1] == 0 and worker_id() == first
print(first, flush=True)
os.kill(os.getpid(), 9)
"""


def test_workers_are_not_shared_across_a_fork_and_end_with_a_killed_parent(tmp_path):
    """Workers inherit stderr, so reading it to its end waits for every one of them."""
    (script := tmp_path / "unguarded.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (-signal.SIGKILL, "")
    assert int(done.stdout) > 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_can_write_no_file_and_knows_no_secret(monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "secret")
    shared_pool("agents").stop()
    with shared_pool("agents").borrowed() as worker:
        about = Path(f"/proc/{worker.process.pid}")
        assert b"secret" not in (about / "environ").read_bytes()
    assert resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE) == (0, 0)


def test_a_reply_cannot_name_a_function():
    with pytest.raises(pickle.UnpicklingError, match="not a reply"):
        read_reply(pickle.dumps(os.getcwd))


def test_a_file_in_wal_mode_opens(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "wal.sqlite")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 3")
    with opened(path.read_bytes()) as db:
        assert db.run("SELECT * FROM t").rows == [(3,)]


def test_a_task_is_certified_in_other_processes_than_those_that_run_an_agents_sql():
    def living(pool):
        return [worker for worker in shared_pool(pool)._idle if worker.process.poll() is None]

    shared_pool("agents").stop()
    bundle = draw_task(order_of(load_recipe("sqlite"), name="medium_schema_normalization"))
    assert living("grading")
    assert not living("agents")
    family_of("sqlite").environment(lambda _: bundle).reset()
    assert living("agents")


def test_the_change_counters_last_from_step_to_step_as_on_one_connection():
    queries = [
        "CREATE TABLE a (n); INSERT INTO a VALUES (1), (2), (3)",
        "SELECT 1",
        "INSERT INTO a VALUES (changes())",
        "UPDATE a SET n = 0 WHERE n = 3",
        "DELETE FROM a WHERE n = 9",
        "BEGIN; UPDATE a SET n = n + 1",
        "COMMIT",
        "CREATE VIEW v AS SELECT changes()",
    ]
    session, counters = SqlSession(numbers(), ""), "SELECT changes(), total_changes()"
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        for query in queries:
            session.run(query)
            for statement in query.split(";"):
                db.execute(statement)
            assert session.run(counters).rows == db.execute(counters).fetchall(), query
