"""Many sockets play against one real server, and some drop in the middle of an episode.

    python benchmarks/soak.py CORPUS [--sessions 256] [--steps 100000] [--env ENV ...]
                                     [--processes 1]

Every reward and score must equal that of the same episode played in this process, no request may
fail, every session must be freed, and the memory of the server and its workers must level off.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from statistics import fmean

import psutil
from websockets.asyncio.client import connect

import scrubgym
from scrubgym.core.families import family_names
from scrubgym.corpus.corpus import Corpus
from scrubgym.generation.family import family_of

DROPPED_SHARE = 0.05
MAX_GROWTH = 0.05
"""The memory growth allowed from the run's second quarter to its last.

The first fills the caches.
"""
SAMPLES = 20

# A step that a careless agent might take, so that the scores are not all 1.
WRONG_ACTIONS = {
    "tabular": {"action_type": "remove_outliers", "column_index": 1},
    "sqlite": {"query": "SELECT * FROM nowhere"},
    "json": {"repaired_json": "{}"},
}


@dataclass
class Script:
    """An episode recorded in this process, to be replayed against the server."""

    env: str
    reset: str
    steps: list[tuple[str, float, float | None]]
    """Each message, with the reward and score that followed."""


@dataclass
class Tally:
    steps: int = 0
    episodes: int = 0
    dropped: int = 0
    errors: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)


def scripts_of(corpus, envs, count):
    """Record the reference solver's episodes, with some steps replaced by a wrong action."""
    rng = random.Random(0)
    tasks = [bundle.task for bundle in Corpus.open(corpus) if bundle.task.env in envs]
    environments = {env: scrubgym.make(env=env, corpus=corpus) for env in {t.env for t in tasks}}
    for task in rng.sample(tasks, min(count, len(tasks))):
        environment, moves = environments[task.env], family_of(task.env).reference(task)
        actions, observation = [], environment.reset(task_id=task.id)
        with suppress(StopIteration):
            actions.append(next(moves))
            while not (observation := environment.step(actions[-1])).done:
                actions.append(moves.send(observation))
        actions = [action.model_dump(exclude_defaults=True) for action in actions]
        actions = [WRONG_ACTIONS[task.env] if rng.random() < 0.15 else action for action in actions]
        ending = {"submit": True} if task.env == "sqlite" else {"action_type": "submit"}

        steps, observation = [], environment.reset(task_id=task.id)
        while not observation.done:
            action = actions.pop(0) if actions else ending
            observation = environment.step(action)
            steps.append((_message("step", action), observation.reward, observation.score))
        yield Script(task.env, _message("reset", {"task_id": task.id}), steps)


def _message(kind, data):
    return json.dumps({"type": kind, "data": data})


async def play(url, scripts, steps, tally, rng):
    """Run one client, which reconnects after each dropped socket."""
    while tally.steps < steps:
        env = rng.choice(scripts).env
        own = [script for script in scripts if script.env == env]
        async with connect(
            f"ws{url[4:]}/{env}/ws", proxy=None, open_timeout=120, ping_interval=None
        ) as socket:
            while tally.steps < steps:
                script = rng.choice(own)
                dropping = rng.random() < DROPPED_SHARE
                cut = rng.randrange(len(script.steps)) if dropping else None
                await _expect(socket, script.reset, (0, 0, None), tally)
                for number, (message, *expected) in enumerate(script.steps[:cut], 1):
                    await _expect(socket, message, (number, *expected), tally)
                    tally.steps += 1
                if dropping:
                    await socket.send(script.steps[cut][0])
                    socket.transport.abort()
                    tally.dropped += 1
                    break
                tally.episodes += 1


async def _expect(socket, message, expected, tally):
    await socket.send(message)
    data = json.loads(await socket.recv())["data"]
    observation = data.get("observation")
    got = observation and (observation["step_count"], data["reward"], observation["score"])
    if got != expected:
        tally.errors.append(f"{message[:80]} gave {got or data}, not {expected}")


async def soak(url, pid, scripts, sessions, steps):
    tally, server = Tally(), psutil.Process(pid)
    clients = asyncio.gather(
        *(play(url, scripts, steps, tally, random.Random(number)) for number in range(sessions))
    )
    while not clients.done():
        await asyncio.wait([clients], timeout=0.05)
        while len(tally.megabytes) < min(SAMPLES, tally.steps * SAMPLES // steps):
            family = [server, *server.children(recursive=True)]
            tally.megabytes.append(sum(process.memory_info().rss for process in family) / 2**20)
    clients.result()
    return tally


def _cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def sessions_left(url):
    for _ in range(100):
        with urllib.request.urlopen(f"{url}/health") as response:
            if not (left := json.load(response)["sessions"]):
                break
        time.sleep(0.1)
    return left


@contextmanager
def serving(corpus, processes, log):
    """Run a server, and add its error output to `log`."""
    command = [sys.executable, "-m", "scrubgym", "serve", "--corpus", corpus, "--port", "0"]
    command += ["--processes", str(processes)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            if not (address := re.search(r"http://[\d.]+:\d+", line)):
                sys.exit(line)
            yield address[0], server.pid
        finally:
            server.terminate()
            log += server.stderr.read().splitlines()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--sessions", type=int, default=256)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--tasks", type=int, default=300, help="how many different ones to play")
    parser.add_argument("--env", nargs="+", choices=family_names(), default=family_names())
    parser.add_argument("--processes", type=int, default=1)
    given = parser.parse_args()

    scripts, log = list(scripts_of(given.corpus, given.env, given.tasks)), []
    with serving(given.corpus, given.processes, log) as (url, pid):
        server = psutil.Process(pid)
        servers, start = [server, *server.children()], time.perf_counter()
        busy_before = _cpu_seconds(servers)
        tally = asyncio.run(soak(url, pid, scripts, given.sessions, given.steps))
        seconds, busy = time.perf_counter() - start, _cpu_seconds(servers) - busy_before
        left = sessions_left(url)

    quarter = SAMPLES // 4
    growth = fmean(tally.megabytes[-quarter:]) / fmean(tally.megabytes[quarter : 2 * quarter]) - 1
    errors = tally.errors + log
    print(f"{tally.steps:,} steps over {given.sessions} sockets in {seconds:.0f} s")
    print(
        f"{1000 * busy / tally.steps:.2f} ms of the server's processor for a step, resets included"
    )
    print(f"{tally.episodes:,} episodes finished, {tally.dropped:,} dropped, {left} sessions left")
    print(f"mean score of the {len(scripts)} tasks: {fmean(s.steps[-1][2] for s in scripts):.3f}")
    print("MB:", *(f"{size:.0f}" for size in tally.megabytes), f"({growth:+.1%})")
    print(f"{len(errors)} errors or differences", *errors[:10], sep="\n")
    sys.exit(bool(errors or left or growth > MAX_GROWTH))


if __name__ == "__main__":
    main()
