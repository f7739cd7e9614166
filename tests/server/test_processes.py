"""A server of two processes offers what one does, and leaves none behind."""

import asyncio
import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
import requests
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from openenv.core import GenericEnvClient
from websockets.exceptions import ConnectionClosed

import scrubgym
from benchmarks import soak
from scrubgym.errors import ScrubgymError
from tests.processes import descendants, free_port, is_alive, running, wait_for
from tests.server.servers import (
    CORPUS,
    INSPECT,
    PATIENCE,
    TOKEN,
    Server,
    ask,
    bundle_of,
    hear,
    serving,
    solution,
    wait_until,
)

LIMIT = 12
ROUND = range(4)
"""This many connections in a row reach both processes."""


@pytest.fixture(scope="module")
def started():
    """At its end, Ctrl-C must stop every process, although a socket is open."""
    options = ("--corpus", CORPUS, "--processes", 2, "--max-sessions", LIMIT)
    with ExitStack() as stack:
        with serving(*options) as server:
            yield server
            ask(stack.enter_context(server.socket()), "reset")
            family = descendants(server.process)
        assert not any(map(is_alive, family))


@pytest.fixture
def pair(started):
    yield started
    started.wait_for_sessions(0)


def owner(session_id):
    return session_id.partition("-")[0]


def one_in_each(server):
    """Return the id of a new session in each process, and end the others that it took."""
    opened = [server.post("/reset")["session_id"] for _ in ROUND]
    kept = list({owner(each): each for each in opened}.values())
    for spare in set(opened) - set(kept):
        server.post("/submit", {"session_id": spare})
    assert len(kept) == 2
    return kept


def test_openenv_clients_are_spread_evenly_and_play_as_in_process(pair):
    task = bundle_of("table_easy").task
    played = solution(scrubgym.make(env="tabular", corpus=CORPUS), task, task_id=task.id)
    with ExitStack() as stack:
        clients = [
            stack.enter_context(GenericEnvClient(base_url=pair.url).sync()) for _ in range(7)
        ]
        ids = [client.reset(task_id=task.id).observation["session_id"] for client in clients]
        assert sorted(Counter(map(owner, ids)).values()) == [3, 4]
        for action, expected in played:
            assert [client.step(action).reward for client in clients] == [expected.reward] * 7
        assert [pair.post("/grader", {"session_id": each})["score"] for each in ids] == [1] * 7


def test_a_session_answers_on_new_connections_and_on_one_that_others_share(pair):
    sessions = one_in_each(pair)
    for step in ROUND:
        action = INSPECT | {"session_id": sessions[0]}
        assert pair.post("/step", action)["step_count"] == step + 1
    with requests.Session() as kept:
        for session, steps in zip(sessions, [len(ROUND), 0], strict=True):
            named = {"session_id": session}
            large = json.dumps({"action": INSPECT | named}) + " " * (1 << 20)
            assert kept.post(f"{pair.url}/step", large).json()["step_count"] == steps + 1
            assert kept.get(f"{pair.url}/state", params=named).json()["step_count"] == steps + 1
            assert kept.post(f"{pair.url}/json/step", json=named).status_code == 404
            assert kept.post(f"{pair.url}/reset", json=named).json()["session_id"] == session
            assert kept.post(f"{pair.url}/submit", json=named).json()["done"]
    for unknown in ("0-none", "1-none", "2-none", "none", 1):
        pair.post("/grader", {"session_id": unknown}, 404)


def test_a_request_that_names_no_session_goes_to_the_latest(pair):
    for _ in ROUND:
        session = pair.post("/reset")["session_id"]
        assert [pair.post("/step", INSPECT)["step_count"] for _ in ROUND] == [1, 2, 3, 4]
        assert pair.post("/submit")["session_id"] == session
    assert "no episode yet" in pair.post("/sqlite/grader", status=409)["detail"]


def test_a_socket_joins_a_session_of_either_process(pair):
    session = pair.post("/reset")["session_id"]
    for step in ROUND:

        def join():
            with pair.socket(f"/ws?session_id={session}") as socket:
                if "code" in (reply := ask(socket, "step", INSPECT)):
                    return None  # The owner has yet to see that the last socket closed.
                with pair.socket(f"/ws?session_id={session}") as second:
                    assert "Another socket" in hear(second)["message"]
                return reply

        assert wait_until(join)["observation"]["step_count"] == step + 1
    wait_until(lambda: pair.post("/submit", {"session_id": session})["done"])


def test_mcp_and_the_page_reach_their_sessions(pair):
    async def over_mcp():
        async with (
            streamable_http_client(f"{pair.url}/mcp") as (read, write, _),
            ClientSession(read, write) as client,
        ):
            await client.initialize()
            await client.call_tool("new_task", {})
            return [(await client.call_tool("act", INSPECT)).meta["step_count"] for _ in ROUND]

    def call(method, **params):
        return pair.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    assert asyncio.run(over_mcp()) == [1, 2, 3, 4]
    session = call("openenv/session/create")["result"]
    for _ in ROUND:
        assert not call("tools/call", name="new_task", **session)["result"]["isError"]
    assert call("openenv/session/close", **session)["result"]["closed"]

    page = {"session_id": pair.post("/web/reset")["session_id"]}
    for step in ROUND:
        pair.post("/web/step", {"action": INSPECT, "step_count": step} | page)
        assert len(pair.get("/web/view", **page)["steps"]) == step + 1
    pair.post("/web/close", page)


def test_the_limit_on_sessions_covers_both_processes(pair):
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(requests.post, [f"{pair.url}/reset"] * 2 * LIMIT))
    assert Counter(reply.status_code for reply in replies) == {200: LIMIT, 503: LIMIT}
    assert [pair.get("/health")["sessions"] for _ in ROUND] == [LIMIT] * len(ROUND)
    for reply in filter(None, replies):
        pair.post("/submit", {"session_id": reply.json()["session_id"]})


def test_a_short_soak_gives_the_scores_of_this_process(pair):
    scripts = list(soak.scripts_of(CORPUS, ["tabular", "json"], 4))
    tally = asyncio.run(soak.soak(pair.url, pair.process.pid, scripts, sessions=4, steps=200))
    assert tally.errors == []


def test_a_process_that_dies_takes_only_its_own_sessions_and_is_replaced(pair):
    sessions = one_in_each(pair)
    dying, staying = descendants(pair.process)
    with ExitStack() as stack:
        sockets = [stack.enter_context(pair.socket(f"/ws?session_id={each}")) for each in sessions]
        dying.suspend()
        # The running process relays some of these, so they are under way when the owner dies.
        with ThreadPoolExecutor(8) as threads:
            urls = [f"{pair.url}/state?session_id={each}" for each in sessions * 4]
            asked = [threads.submit(requests.get, url) for url in urls]
            wait_until(lambda: any(each.done() for each in asked))
            dying.kill()
        statuses = [each.result().status_code for each in asked]
        assert statuses in ([200, 404] * 4, [404, 200] * 4)
        with pytest.raises(ConnectionClosed):
            hear(sockets[statuses.index(404)])
    assert f"process {dying.pid} was killed by signal 9" in pair.log.read_text()
    assert pair.get("/health")["sessions"] == 1
    assert is_alive(staying)
    for session in [sessions[statuses.index(200)], *one_in_each(pair)]:
        assert pair.post("/submit", {"session_id": session})["done"]


def test_every_process_wants_the_token_and_sigterm_ends_them_all(tmp_path):
    port, log = free_port(), tmp_path / "log"
    options = ("--recipe", "json-examples", "--processes", 2, "--port", port, "--token", TOKEN)
    with running("scrubgym", "serve", *options, log=log) as process:
        wait_for(lambda: process.poll() is not None or "Serving" in log.read_text())
        server = Server(f"http://127.0.0.1:{port}", process, log, TOKEN)
        session = server.post("/reset")["session_id"]
        for _ in ROUND:
            server.send("GET", f"/state?session_id={session}", 401, headers={})
        family = descendants(process)
        assert len(family) > len(psutil.Process(process.pid).children()) == 2
        process.terminate()
        assert process.wait(PATIENCE) == 0
        wait_for(lambda: not any(map(is_alive, family)))
    assert len(log.read_text().splitlines()) == 1, log.read_text()


def test_the_server_stops_with_the_reason_when_a_process_cannot_start(tmp_path):
    with pytest.raises(ScrubgymError, match=re.escape(str(tmp_path))):
        scrubgym.serve(corpus=tmp_path, port=0, processes=2)


def test_a_benchmark_refuses_several_processes():
    with pytest.raises(ScrubgymError, match="--benchmark cannot be used with --processes"):
        scrubgym.serve(benchmark=True, processes=2)
