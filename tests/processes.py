"""Real processes, on loopback, that a test starts and ends."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

PATIENCE = 150
"""Only a guard against hanging. Nothing here is a test of speed."""


def wait_for(condition, pause=0.02):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def running(module, *arguments, log, env=None, cwd=None):
    with log.open("ab") as output:
        command = [sys.executable, "-m", module, *map(str, arguments)]
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | (env or {}), cwd=cwd
        )
    try:
        yield process
    finally:
        family = descendants(process) if process.poll() is None else []
        process.kill()
        process.wait()
        for member in filter(is_alive, family):
            member.kill()


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
