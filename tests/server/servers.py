"""Real server processes, and plain clients of them."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests
from websockets.sync.client import connect

from scrubgym.corpus.corpus import Corpus
from scrubgym.generation.family import family_of
from tests.manual import ROOT

CORPUS = ROOT / "tests/data/format-1/corpus"
TOKEN = "open-sesame"
PATIENCE = 120
SUBMIT = {"action_type": "submit"}
INSPECT = {"action_type": "inspect"}


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path
    token: str | None = None

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def send(self, method, path, status=200, **options):
        options.setdefault("headers", self.headers)
        response = requests.request(method, self.url + path, timeout=PATIENCE, **options)
        assert response.status_code == status, response.text
        return response

    def get(self, path, status=200, **params):
        return self.send("GET", path, status, params=params).json()

    def post(self, path, body=None, status=200):
        return self.send("POST", path, status, json=body).json()

    def socket(self, path="/ws", **options):
        options.setdefault("additional_headers", self.headers)
        return connect(f"ws{self.url[4:]}{path}", proxy=None, open_timeout=PATIENCE, **options)

    def wait_for_sessions(self, count):
        wait_until(lambda: self.get("/health")["sessions"] == count)


def tell(socket, kind, data=None):
    socket.send(json.dumps({"type": kind, "data": data}))


def hear(socket):
    return json.loads(socket.recv(PATIENCE))["data"]


def ask(socket, kind, data=None):
    tell(socket, kind, data)
    return hear(socket)


def wait_until(found):
    deadline = time.monotonic() + PATIENCE
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@contextmanager
def serving(*arguments, module=("scrubgym", "serve"), env=None, token=None):
    """At its end, the server must stop on Ctrl-C and must have logged no fault."""
    command = [sys.executable, "-m", *module, "--port", "0", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as file:
        environment = {**os.environ, **(env or {})}
        process = subprocess.Popen(command, stdout=file, stderr=file, env=environment, cwd=folder)

        def address():
            assert process.poll() is None, log.read_text()
            return re.search(r"http://127\.0\.0\.1:\d+", log.read_text())

        try:
            yield Server(wait_until(address)[0], process, log, token)
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 0
            assert not re.search("Traceback|failed with|ERROR", log.read_text()), log.read_text()
        finally:
            process.kill()
            process.wait()


def bundle_of(name):
    return next(bundle for bundle in Corpus.open(CORPUS) if bundle.task.name == name)


def solution(environment, task, **options):
    """The reference solver's actions as dicts, and the observation after each, in this process."""
    environment.reset(**options)
    moves, played = family_of(task.env).reference(task), []
    with suppress(StopIteration):
        action = next(moves)
        while True:
            played.append((action.model_dump(exclude_defaults=True), environment.step(action)))
            action = moves.send(played[-1][1])
    assert played[-1][1].score == 1
    return played
