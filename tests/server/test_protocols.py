"""What MCP and OpenEnv require beyond a plain episode, and how a server stops."""

import json
import socket as sockets
import time
from contextlib import ExitStack

import pytest
from openenv.core.env_server.mcp_types import CallToolAction, ListToolsAction
from openenv.core.mcp_client import MCPToolClient
from websockets.exceptions import InvalidStatus

from scrubgym.server.origins import is_foreign
from tests.server.servers import CORPUS, INSPECT, SUBMIT, ask, serving, tell

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
NOTIFICATION = {"jsonrpc": "2.0", "method": "ping"}


def test_openenvs_tool_actions_are_steps(stored):
    with MCPToolClient(base_url=stored.url).sync() as client:
        client.reset(seed=1)
        (tool,) = client.step(ListToolsAction()).observation.tools
        assert (tool.name, "action_type" in tool.input_schema["properties"]) == ("act", True)
        for name, kind in [("new_task", "tool_not_found"), ("act", "invalid_args")]:
            assert client.step(CallToolAction(tool_name=name)).observation.error.error_type == kind
        result = client.step(CallToolAction(tool_name="act", arguments=SUBMIT))
        assert (result.done, result.reward, client.state().step_count) == (True, 0, 1)
        assert result.observation.result["content"][0]["text"] == "Submitted."

    session = {"session_id": stored.post("/reset")["session_id"]}
    listed = stored.post("/step", {"action": {"type": "list_tools"}} | session)
    assert [tool["name"] for tool in listed["observation"]["tools"]] == ["act"]
    action = CallToolAction(tool_name="act", arguments=INSPECT).model_dump()
    assert stored.post("/step", {"action": action} | session)["observation"]["error"] is None


def test_a_page_of_another_site_is_refused(stored):
    foreign = "https://elsewhere.example"
    for path in ("/mcp", "/sqlite/mcp"):
        stored.send("POST", path, 403, json=PING, headers={"Origin": foreign})
        stored.send("POST", path, json=PING, headers={"Origin": stored.url})
    for path in ("/ws", "/json/mcp"):
        with pytest.raises(InvalidStatus, match="403"), stored.socket(path, origin=foreign):
            pass


@pytest.mark.parametrize(
    ("origin", "address", "foreign"),
    [
        ("https://gym.example", "192.0.2.1", False),
        ("https://gym.example", "127.0.0.1", True),
        ("https://gym.example:81", "192.0.2.1", True),
        ("http://localhost:6274", "127.0.0.1", False),
        ("http://localhost.elsewhere.example", "127.0.0.1", True),
        ("https://Allowed.example", "127.0.0.1", False),
        ("null", "192.0.2.1", True),
        ("http://[", "192.0.2.1", True),
    ],
)
def test_which_origins_are_foreign(origin, address, foreign):
    headers = [(b"origin", origin.encode()), (b"host", b"gym.example")]
    scope = {"headers": headers, "server": (address, 80)}
    assert is_foreign(scope, {"https://allowed.example"}) == foreign


def test_a_bad_protocol_version_gets_400(stored):
    stored.send("POST", "/mcp", 400, json=PING, headers={"MCP-Protocol-Version": "1999-01-01"})
    stored.send("POST", "/mcp", json=PING, headers={"MCP-Protocol-Version": "2025-06-18"})


def test_a_notification_gets_no_reply_and_the_subprotocol_is_echoed(stored):
    assert stored.send("POST", "/mcp", 202, json=NOTIFICATION).content == b""
    with stored.socket() as socket:
        tell(socket, "mcp", NOTIFICATION)
        assert ask(socket, "mcp", PING)["id"] == 1
    with stored.socket("/mcp", subprotocols=["mcp"]) as socket:
        assert socket.subprotocol == "mcp"
        for call in (NOTIFICATION, PING):
            socket.send(json.dumps(call))
        assert json.loads(socket.recv())["id"] == 1


@pytest.mark.slow
def test_a_server_with_stalled_clients_stops_without_a_traceback():
    """`serving` checks the exit code and the log, while these clients are still connected."""
    with ExitStack() as clients, serving("--corpus", CORPUS) as server:
        address = ("127.0.0.1", int(server.url.rpartition(":")[2]))
        half_sent, not_reading = (
            clients.enter_context(sockets.create_connection(address)) for _ in range(2)
        )
        half_sent.sendall(b"POST /step HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{")
        not_reading.sendall(b"GET /schema HTTP/1.1\r\nHost: x\r\n\r\n" * 1000)
        idle = clients.enter_context(server.socket(close_timeout=0))
        assert ask(idle, "reset")["done"] is False


def test_a_client_that_leaves_with_requests_in_the_pipeline_causes_no_traceback():
    with serving("--corpus", CORPUS) as server:
        address = ("127.0.0.1", int(server.url.rpartition(":")[2]))
        with sockets.create_connection(address) as client:
            client.sendall(b"GET /openapi.json HTTP/1.1\r\nHost: x\r\n\r\n" * 1000)
            assert client.recv(12) == b"HTTP/1.1 200"
            time.sleep(3)  # The replies fill the buffers, and the server waits to write more.
