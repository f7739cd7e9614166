"""Times whole episodes, with resets, over 32 WebSockets. One client process drives each server.

The episodes are those of the soak test: the reference solver's, with some wrong actions.
"""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

import scrubgym
from benchmarks.harness import Benchmark, Comparison, Reading, Side
from benchmarks.side import Figures, sized, timed
from benchmarks.soak import scripts_of

SOCKETS = 32
_ENVS = ("tabular", "json", "sqlite")
_WARM_UP, _SECONDS = sized((3, 8), quick=(1, 3))
_LIVE_SESSIONS = sized(400, quick=100)
_SERVE = ("scrubgym", "serve", "--corpus", "corpus")

Episodes = Sequence[Sequence[str]]


def setup() -> Figures:
    scrubgym.build("starter", "corpus", seed=1, count=sized(30, quick=10))
    for env in _ENVS:
        scripts = scripts_of("corpus", [env], 90)
        episodes = [[script.reset, *(step[0] for step in script.steps)] for script in scripts]
        Path(f"{env}.json").write_text(json.dumps(episodes))
    return {}


def ours(env: str, processes: int = 1) -> Figures:
    with _server(*_SERVE, "--processes", str(processes)) as (url, server):
        return _rate(f"{url}/{env}/ws", _episodes(env), server)


def idle() -> Figures:
    episode = ['{"type": "reset", "data": {}}', *['{"type": "step", "data": {}}'] * 12]
    command = ("uvicorn", "benchmarks.idle_openenv:app", "--log-level", "warning")
    with _server(*command) as (url, server):
        return _rate(f"{url}/ws", [episode], server)


def sessions(env: str) -> Figures:
    """Measure the server's memory for each session that is paused before its last step."""

    async def hold(url: str, server: psutil.Process) -> Figures:
        async with AsyncExitStack() as stack:
            before = server.memory_info().rss
            for episode in islice(cycle(_episodes(env)), _LIVE_SESSIONS):
                client = await stack.enter_async_context(connect(url, proxy=None))
                for message in episode[:-1]:
                    await client.send(message)
                    await client.recv()
            return {"megabytes": (server.memory_info().rss - before) / _LIVE_SESSIONS / 1e6}

    with _server(*_SERVE) as (url, server):
        asyncio.run(_play(f"{url}/{env}/ws", cycle(_episodes(env)), _WARM_UP))
        return asyncio.run(hold(f"{url}/{env}/ws", server))


def _episodes(env: str) -> Episodes:
    episodes: Episodes = json.loads(Path(f"{env}.json").read_text())
    return episodes


def _rate(url: str, episodes: Episodes, server: psutil.Process) -> Figures:
    """Measure the steps for each second, and for each second of the busiest process's CPU."""

    async def play_all(seconds: float) -> int:
        supply = cycle(episodes)
        return sum(await asyncio.gather(*(_play(url, supply, seconds) for _ in range(SOCKETS))))

    asyncio.run(play_all(_WARM_UP))
    before = _cpu_seconds(server)
    with timed() as figures:
        steps = asyncio.run(play_all(_SECONDS))
    busiest = max(used - before.get(pid, 0) for pid, used in _cpu_seconds(server).items())
    return {"rate": steps / figures["seconds"], "cpu_rate": steps / busiest}


def _cpu_seconds(server: psutil.Process) -> dict[int, float]:
    family = [server, *server.children(recursive=True)]
    return {process.pid: sum(process.cpu_times()[:2]) for process in family}


async def _play(url: str, episodes: Iterator[Sequence[str]], seconds: float) -> int:
    """Play the episodes and return the number of steps.

    Resets take time, but do not count as steps.
    """
    steps, end = 0, time.perf_counter() + seconds
    async with connect(url, proxy=None) as client:
        while time.perf_counter() < end:
            for message in (episode := next(episodes)):
                await client.send(message)
                assert json.loads(await client.recv())["type"] == "observation"
            steps += len(episode) - 1
    return steps


@contextmanager
def _server(*command: str) -> Iterator[tuple[str, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with psutil.Popen([sys.executable, "-m", *command, "--port", str(address[1])]) as server:
        try:
            while not _is_listening(address):
                if server.poll() is not None:
                    raise subprocess.CalledProcessError(server.returncode, server.args)
                time.sleep(0.1)
            yield f"ws://127.0.0.1:{address[1]}", server
        finally:
            server.terminate()


def _is_listening(address: tuple[str, int]) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


BENCHMARK = Benchmark(
    [
        *(
            Comparison(
                f"{env} steps over {SOCKETS} WebSockets",
                "OpenEnv, doing nothing",
                ours=Side("serving", "ours", (env,)),
                peer=Side("serving", "idle"),
                goal="at least",
                target=None if env == "sqlite" else 0.3,
                figure="rate",
            )
            for env in _ENVS
        ),
        Comparison(
            "tabular steps on two processes, for each second of the busiest one's CPU",
            "one process",
            ours=Side("serving", "ours", ("tabular", 2)),
            peer=Side("serving", "ours", ("tabular",)),
            goal="at least",
            target=1.6,
            figure="cpu_rate",
        ),
    ],
    [
        Reading(f"a live {env} session", Side("serving", "sessions", (env,)), "megabytes")
        for env in _ENVS
    ],
    setup=Side("serving", "setup"),
)
