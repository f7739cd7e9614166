"""Many sessions: their limit, their expiry, and how little they feel of each other."""

import asyncio
import json
from contextlib import ExitStack

import psutil
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from benchmarks import soak
from scrubgym.corpus.cache import BundleCache
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import write_whole
from scrubgym.corpus.manifest import Shard, checksum
from scrubgym.corpus.shards import pack_private, pack_public
from tests.server.servers import (
    CORPUS,
    INSPECT,
    PATIENCE,
    SUBMIT,
    ask,
    hear,
    serving,
    tell,
)


@pytest.fixture(scope="module")
def empty():
    """One that no other module leaves sessions in."""
    with serving("--corpus", CORPUS) as server:
        yield server


def test_512_sessions_play_apart_and_the_next_is_turned_away(empty):
    def opened():
        return connect(
            f"ws{empty.url[4:]}/ws", proxy=None, open_timeout=PATIENCE, ping_interval=None
        )

    async def exchange(socket, kind, data):
        await socket.send(json.dumps({"type": kind, "data": data}))
        return json.loads(await socket.recv())["data"]["observation"]

    async def mark(socket, number):
        first = await exchange(socket, "reset", {"task_name": "table_easy"})
        column = first["column_info"][0]["name"]
        cells = [{"_row": 1, "value": f"mine {number}"}]
        action = {"action_type": "correct_values", "column": column, "params": {"cells": cells}}
        assert (await exchange(socket, "step", action))["error"] is None
        return column

    async def play():
        sockets = [await opened() for _ in range(512)]
        column, *_ = await asyncio.gather(*map(mark, sockets, range(512)))
        async with opened() as late:
            assert json.loads(await late.recv())["data"]["code"] == "CAPACITY_REACHED"
            await late.wait_closed()
        assert int(empty.send("POST", "/json/reset", 503).headers["Retry-After"]) > 0
        last = await asyncio.gather(*(exchange(socket, "step", INSPECT) for socket in sockets))
        for socket in sockets:
            socket.transport.abort()
        return [observation["dataset_preview"][0][column] for observation in last]

    assert asyncio.run(play()) == [f"mine {number}" for number in range(512)]
    empty.wait_for_sessions(0)


def test_a_short_soak_gives_the_scores_of_this_process(empty):
    scripts = list(soak.scripts_of(CORPUS, ["tabular", "sqlite", "json"], 7))
    tally = asyncio.run(soak.soak(empty.url, empty.process.pid, scripts, sessions=16, steps=400))
    assert tally.errors == []
    assert tally.dropped
    assert len({script.steps[-1][2] for script in scripts}) > 1
    empty.wait_for_sessions(0)


def test_requests_to_one_session_take_turns(empty):
    session = {"session_id": empty.post("/sqlite/reset")["session_id"]}
    empty.post("/sqlite/step", {"query": "CREATE TABLE tally (n)"} | session)

    async def crowd():
        action = {"query": "INSERT INTO tally VALUES (1)"} | session
        calls = (asyncio.to_thread(empty.post, "/sqlite/step", action) for _ in range(8))
        return [result["step_count"] for result in await asyncio.gather(*calls)]

    assert sorted(asyncio.run(crowd())) == list(range(2, 10))
    action = {"query": "SELECT count(*) AS n FROM tally", "submit": True} | session
    assert empty.post("/sqlite/step", action)["query_result"] == [{"n": 8}]


def test_places_come_back_from_finished_refused_and_silent_clients():
    with serving("--corpus", CORPUS, "--max-sessions", 2, "--ping-timeout", 0.5) as server:
        sessions = []
        for _ in range(3):
            server.post("/reset", {"task_id": "none"}, 422)
            sessions.append(server.post("/reset")["session_id"])
            assert server.post("/reset", {"session_id": sessions[-1]})["session_id"] == sessions[-1]
            server.post("/step", SUBMIT)
        for session, status in zip(sessions, [404, 200, 200], strict=True):
            server.post("/grader", {"session_id": session}, status)

        async def fall_silent():
            socket = await connect(f"ws{server.url[4:]}/ws", proxy=None)
            await socket.send('{"type": "reset"}')
            assert json.loads(await socket.recv())["type"] == "observation"
            socket.transport.pause_reading()  # Still open, but it answers no ping.
            server.wait_for_sessions(0)
            socket.transport.abort()

        asyncio.run(fall_silent())


def test_idle_sessions_expire_under_plain_uvicorn_too():
    env = {"SCRUBGYM_CORPUS": str(CORPUS), "SCRUBGYM_ENV": "sqlite", "SCRUBGYM_IDLE_TIMEOUT": "1.5"}
    with serving(module=("uvicorn", "scrubgym.server:app"), env=env) as server:
        server.post("/reset")
        with server.socket() as socket:
            ask(socket, "reset")
            # This takes longer than the timeout, and a session at work is not idle.
            assert "time limit" in ask(socket, "step", ENDLESS)["observation"]["error"]
            assert hear(socket)["code"] == "SESSION_ERROR"
            with pytest.raises(ConnectionClosed):
                hear(socket)
        server.wait_for_sessions(0)
        assert "expired after 1.5 idle" in server.post("/step", {"submit": True}, 404)["detail"]


ENDLESS = {
    "query": "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"
}


def test_slow_sql_a_slow_draw_and_a_slow_regex_hold_up_nobody(drawn):
    with ExitStack() as stack:
        table, big, database, endless = (
            stack.enter_context(drawn.socket(path)) for path in ["/ws"] * 2 + ["/sqlite/ws"] * 2
        )
        for socket in (table, database, endless):
            ask(socket, "reset", {"seed": 1, "max_steps": 100})

        def overtaken(socket, kind, data):
            """The reply, which must come only after the others have taken several steps."""
            tell(socket, kind, data)
            for _ in range(3):
                assert ask(table, "step", INSPECT)["observation"]["inspection"]
            if socket is endless:
                assert ask(database, "step", {"query": "SELECT 1"})["observation"]["query_result"]
            with pytest.raises(TimeoutError):
                socket.recv(0)
            return hear(socket)["observation"]

        assert "time limit" in overtaken(endless, "step", ENDLESS)["error"]
        first = overtaken(big, "reset", {"task_id": "employee_demo", "rows": 5000})
        params = {"pattern": "(.)", "replacement": r"\1\1"}
        action = {"action_type": "correct_values", "column": "employee_id", "params": params}
        assert overtaken(big, "step", action)["rows_cleaned"] == first["row_count"] >= 5000


def test_a_drawing_process_that_dies_is_replaced_and_none_outlives_the_server():
    def workers():
        children = psutil.Process(server.process.pid).children()
        return [child for child in children if "LokyProcess" in " ".join(child.cmdline())]

    with serving("--recipe", "json-examples", "--reward", "rubric") as server:
        server.post("/reset")
        (worker,) = workers()
        worker.kill()
        server.post("/reset")
        assert server.post("/step", {"repaired_json": "{}"})["reward"] == 0.4
        (worker,) = workers()
    assert not worker.is_running()


def test_the_cache_gives_every_bundle_and_keeps_within_its_memory(tmp_path):
    whole, shards, checksums = Corpus.open(CORPUS), [], {}
    bundles = list(whole)
    for name, part in {"a": bundles[:3], "b": bundles[3:]}.items():
        shards.append(Shard(name=name, split="train", tasks=len(part)))
        for path, data in {
            f"public/{name}": pack_public([bundle.task for bundle in part]),
            f"private/{name}": pack_private([(b.task.id, b.private) for b in part]),
        }.items():
            write_whole(tmp_path / path, data)
            checksums[path] = checksum(data)
    manifest = whole.manifest.model_copy(update={"shards": shards, "checksums": checksums})

    for max_bytes, kept in [(1, {"b"}), (1 << 30, {"a", "b"})]:
        cache = BundleCache(Corpus(tmp_path, manifest), None, max_bytes)
        assert [cache.bundle(cache.places[bundle.task.id]) for bundle in bundles] == bundles
        assert {place.shard for place in cache.places.values() if cache.is_open(place)} == kept
