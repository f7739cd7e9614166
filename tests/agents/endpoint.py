"""A stand-in for a paid endpoint, on loopback. A test says what it answers."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdefghij"


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    body: dict
    authorization: str
    at: float

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def opening(self):
        return self.messages[1]["content"]

    @property
    def step(self):
        return len(self.messages) // 2 - 1


def said(content, finish_reason="stop", **message):
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    about = {"id": "reply", "object": "chat.completion", "created": 1, "model": "m"}
    return Answer({**about, "choices": [choice], "usage": usage})


def called(*arguments, name="act"):
    calls = [
        {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": each}}
        for n, each in enumerate(arguments)
    ]
    return said(None, "tool_calls", tool_calls=calls)


def failure(status, message="No.", headers=None, **error):
    return Answer({"error": {"message": message, **error}}, status, headers or {})


def giving_up(asked):
    """Ends an episode of any family at once."""
    if "repaired_json" in asked.opening:
        return said('{"repaired_json": "{}"}')
    return said('{"submit": true}' if "SQLite" in asked.opening else '{"action_type": "submit"}')


class Mock:
    def __init__(self):
        self.requests, self.script, self.answer = [], [], giving_up
        """The answers in `script` are given first, in order."""
        self.released = threading.Event()

    def hanging(self, asked):
        self.released.wait()
        return failure(500)

    def reply_to(self, asked):
        self.requests.append(asked)
        answer = self.script.pop(0) if self.script else self.answer
        return answer(asked) if callable(answer) else answer


@contextmanager
def serving():
    mock = Mock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            answer = mock.reply_to(Asked(body, self.headers["Authorization"], time.monotonic()))
            data = answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
            with suppress(OSError):  # The client may have given up.
                self.send_response(answer.status)
                usual = {"Content-Type": "application/json", "Content-Length": len(data)}
                for name, value in (usual | answer.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        mock.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield mock
        finally:
            mock.released.set()
            server.shutdown()
