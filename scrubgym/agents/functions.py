"""A user's Python function as an agent."""

import json
import pkgutil
import re
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import Any

from scrubgym.core.agent import Attempt, Refused, public_episode, without_keys
from scrubgym.core.bundle import Task
from scrubgym.core.environment import Environment
from scrubgym.core.transcripts import EpisodeRecord, Turn
from scrubgym.errors import ScrubgymError

Function = Callable[[Task], Any]
"""Returns the output's contents, None, or a function from each observation to the next action."""

_MAX_REASON_LENGTH = 300


def load_function(name: str) -> Function:
    """Import `module:callable`. The current folder is searched too, as with `python -m`."""
    if not re.fullmatch(r"[\w.]+:[\w.]+", name) or ".py:" in name:
        raise ScrubgymError(f"{name!r} is not like my_agent:clean, a module and a function in it.")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # It goes last, so that no local file shadows a library.
    try:
        function: Function = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        raise ScrubgymError(f"Cannot load {name}: {_reason(error)}") from None
    if not callable(function):
        raise ScrubgymError(f"{name} is a {type(function).__name__}, which cannot be called.")
    return function


def play_function(
    function: Function, environment: type[Environment[Any, Any]], task: Task, stop: Event
) -> Attempt:
    """Run a function on one task.

    A crash scores 0, because excluding it would let an agent raise its mean by crashing on hard
    tasks.
    """
    turns: list[Turn] = []
    try:
        given = function(task)
        if callable(given):
            given = _acted(given, public_episode(environment, task), turns, stop)
        if not isinstance(given, bytes | str | None):
            raise TypeError(f"it returned a {type(given).__name__}, not a file's contents")
        output = given.encode() if isinstance(given, str) else given
    except Refused:  # The sandbox cannot start, which is no fault of the agent's.
        raise
    except (Exception, SystemExit) as error:
        log = without_keys(traceback.format_exc())
        return Attempt(None, EpisodeRecord(steps=tuple(turns), failed=_reason(error), log=log))
    return Attempt(output, EpisodeRecord(steps=tuple(turns)))


def _acted(
    policy: Callable[[Any], Any], env: Environment[Any, Any], turns: list[Turn], stop: Event
) -> bytes:
    obs = env.reset()
    while not (obs.done or stop.is_set()):
        started = time.monotonic()
        given = policy(obs)
        seconds = round(time.monotonic() - started, 3)
        # The action goes through JSON, so that the transcript holds exactly what the environment
        # got.
        action = json.loads(
            env.action_type.model_validate(given).model_dump_json(exclude_defaults=True)
        )
        obs = env.step(action)
        turns.append(Turn(action=action, seconds=seconds))
    return env.output()


def _reason(error: BaseException) -> str:
    return " ".join(without_keys(f"{type(error).__name__}: {error}").split())[:_MAX_REASON_LENGTH]
