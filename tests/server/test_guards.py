"""Tokens, sealing, size limits, and what must never come out."""

import http.client
import json
import re

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

import scrubgym
from scrubgym.server.errors import RequestError
from tests.server.servers import (
    CORPUS,
    INSPECT,
    SUBMIT,
    TOKEN,
    ask,
    bundle_of,
    serving,
    solution,
)

LIMIT = 4 << 20


@pytest.mark.parametrize("prefix", ["", "/json"])
def test_all_but_the_health_check_and_the_pages_need_the_token(locked, prefix):
    paths = locked.get("/openapi.json")["paths"]
    routes = {(method, path) for path, methods in paths.items() for method in methods}
    routes = routes - {("get", "/health")} | {("get", "/web/view")}
    routes |= {("post", f"/web/{name}") for name in ("reset", "step", "close")}
    for given in ("", "Bearer wrong", TOKEN, "Bearer é"):
        for method, path in routes:
            locked.send(method, prefix + path, 401, headers={"Authorization": given})
    for path in ("/health", "/web", "/web/page.js", "/docs", "/openapi.json"):
        locked.send("GET", prefix + path, headers={})
    for path in ("/ws", "/mcp"):
        with pytest.raises(InvalidStatus), locked.socket(prefix + path, additional_headers={}):
            pass


def test_a_request_must_name_its_session_where_that_is_required(locked):
    session = locked.post("/reset")["session_id"]
    for refusal in (
        locked.post("/step", INSPECT, 422),
        locked.post("/grader", {}, 422),
        locked.get("/state", 422),
    ):
        assert refusal["detail"].startswith("session_id:")
    assert locked.post(f"/step?session_id={session}", INSPECT)["step_count"] == 1


def test_a_sealed_server_takes_no_seed_by_any_door(locked):
    for path in ("/reset", "/web/reset"):
        assert "sealed" in locked.post(path, {"seed": 0}, 403)["detail"]
    locked.post("/reset?seed=1", None, 403)
    with locked.socket() as socket:
        params = {"name": "new_task", "arguments": {"seed": 1}}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        assert ask(socket, "mcp", call)["result"]["isError"]
        assert "sealed" in ask(socket, "reset", {"seed": 1})["message"]


def test_a_sealed_server_gives_no_figure_until_the_end(locked):
    task = bundle_of("table_easy").task
    *played, _ = solution(scrubgym.make(env="tabular", corpus=CORPUS), task, task_id=task.id)
    session = {"session_id": locked.post("/reset", {"task_id": task.id})["session_id"]}
    for action, _ in played:
        result = locked.post("/step", action | session)
        assert (result["reward"], result["rubric"], result["score"]) == (0, None, None)
    assert "sealed" in locked.post("/grader", session, 409)["detail"]
    assert not any(locked.get("/state", **session)["rewards"])
    assert locked.post("/step", SUBMIT | session)["reward"] == pytest.approx(
        sum(observation.reward for _, observation in played)
    )
    assert locked.post("/grader", session)["score"] == 1


def test_only_the_page_of_an_unsealed_server_shows_the_answer_and_only_at_the_end(stored, locked):
    bundle = bundle_of("table_hard")
    answer, given = bundle.private.files["answer.csv"].decode(), bundle.task.files["input.csv"]
    public = given.decode() + bundle.task.brief
    hidden = {cell for cell in re.split("[,\n]", answer) if len(cell) > 7 and cell not in public}
    assert hidden

    def leaks(server, transport, action):
        first = server.post(transport, {"task_id": bundle.task.id})
        session = {"session_id": first["session_id"]}
        replies = [first, server.post("/step", action | session)]
        replies += [server.get(path, **session) for path in ("/state", "/web/view", "/tasks")]
        replies += [server.get("/metadata"), server.get("/schema"), server.log.read_text()]
        return {cell for cell in hidden if cell in json.dumps(replies, ensure_ascii=False)}

    assert leaks(stored, "/web/reset", SUBMIT) == hidden
    assert not leaks(stored, "/web/reset", INSPECT)
    assert not leaks(stored, "/reset", SUBMIT)
    assert not leaks(locked, "/web/reset", SUBMIT)


def test_a_fault_of_our_own_is_told_without_its_message(caplog):
    answer = "the hidden value"
    try:
        {}[answer]
    except KeyError as error:
        refusal = RequestError.of(error)
    assert refusal.status == 500
    assert "KeyError" in caplog.text
    assert answer not in f"{refusal} {caplog.text}"


def test_a_corpus_without_its_private_half_is_played_but_not_scored(tmp_path):
    public = scrubgym.export(CORPUS, to="public", out=tmp_path / "public")
    with serving("--corpus", public) as server:
        session = server.post("/web/reset")["session_id"]
        assert server.post("/step", SUBMIT | {"session_id": session})["score"] is None
        assert server.get("/web/view", session_id=session)["review"] is None
        for path in ("/grader", "/baseline"):
            assert "no private half" in server.post(path, {"session_id": session}, 409)["detail"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused_before_it_has_all_come(stored, chunked):
    connection = http.client.HTTPConnection(stored.url.removeprefix("http://"), timeout=60)
    connection.putrequest("POST", "/step")
    if chunked:
        connection.putheader("Transfer-Encoding", "chunked")
        connection.endheaders(b"%x\r\n%b\r\n" % (LIMIT + 1, b" " * (LIMIT + 1)))
    else:
        connection.putheader("Content-Length", str(LIMIT + 1))
        connection.endheaders()
    response = connection.getresponse()
    assert response.status == 413
    assert b"limit of 4 MB" in response.read()
    connection.close()


def test_a_large_message_closes_its_socket(stored):
    def send_too_much():
        with stored.socket() as socket:
            socket.send(" " * (LIMIT + 1))
            socket.recv(60)

    with pytest.raises(ConnectionClosed):
        send_too_much()


def test_the_stated_depth_is_the_real_one(stored):
    def nested(depth):
        return '{"a":' * depth + "1" + "}" * depth

    assert "'a'" in stored.send("POST", "/reset", 422, data=nested(200)).text
    assert "200 levels" in stored.send("POST", "/reset", 413, data=nested(201)).text


def test_a_client_cannot_ask_for_a_table_that_would_fill_the_memory(drawn):
    assert "at most 10,000" in drawn.post("/reset", {"rows": 10_001}, 422)["detail"]
