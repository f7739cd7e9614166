"""The reference solver's episode, written as the conversation that a model would have had."""

import json
import re
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from scrubgym.agents.prompting import TOOL, system_prompt, tool_for
from scrubgym.core.actions import Action
from scrubgym.core.agent import PolicyRun, play
from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.environment import ActionSet
from scrubgym.errors import UnreadableError
from scrubgym.generation.code.actions import CodeAction, CodeObservation
from scrubgym.generation.family import family_of
from scrubgym.sandbox.code import Limits

ReplyStyle = Literal["json", "tools"]
STYLES: tuple[ReplyStyle, ...] = get_args(ReplyStyle)

_FORMAT = 1

TranscriptMessage = dict[str, Any]


@dataclass(frozen=True)
class WorkedEpisode:
    task: Task
    action_type: type[Action]
    played: PolicyRun

    def row(self, style: ReplyStyle) -> dict[str, Any]:
        """Return the dataset row.

        It ends with the last action, since the reply to that teaches nothing.
        """
        task, action_type, by_tool = self.task, self.action_type, style == "tools"
        opening, *later = (observation.text() for observation in self.played.observations)
        messages = [
            _said("system", system_prompt(action_type, tools=by_tool)),
            _said("user", opening),
        ]
        for action, text in zip(self.played.actions, later, strict=True):
            fields = action.model_dump(mode="json", exclude_defaults=True)
            messages += _as_call(fields, text) if by_tool else _as_text(fields, text)
        return {
            "format": _FORMAT,
            "id": task.id,
            "env": task.env,
            "task": task.name,
            "difficulty": task.difficulty,
            "messages": messages[:-1],
            **({"tools": [tool_for(action_type)]} if by_tool else {}),
        }


def worked_episode(bundle: Bundle, actions: ActionSet = "default") -> WorkedEpisode | None:
    """Run the reference solver, and return None unless it solves the task.

    The private half is used only to check that. Code needs it, since a task's certificate covers
    the solver's own actions and not their translation.
    """
    task, family = bundle.task, family_of(bundle.task.env)
    by_code = family.plays_by_code(actions)
    if not task.certified or (by_code and bundle.private is None):
        return None
    environment = family.environment_for(actions)
    played = play(environment, _by_code if by_code else family.reference, task)
    if not (played.output and played.observations[-1].done):
        return None
    try:
        counted = bundle.private and family.count(task, bundle.private, played.output)
    except UnreadableError:
        return None
    solved = played.finished and not (counted and counted.wrong_after)
    return WorkedEpisode(task, environment.action_type, played) if solved else None


def _by_code(task: Task) -> Generator[CodeAction, CodeObservation, None]:
    """Run the family's worked code. A step that fails ends it, with nothing submitted."""
    for code in family_of(task.env).worked_code(task):
        observation = yield CodeAction(code=code)
        if observation.error and observation.error != Limits().cut:
            return
    yield CodeAction(submit=True)


def features(style: ReplyStyle) -> list[dict[str, Any]]:
    """Declare the card's column types.

    If inferred, every action would get the fields of all others.
    """
    names = ("id", "env", "task", "difficulty")
    columns = [{"name": "format", "dtype": "int64"}, *map(_text_column, names)]
    if style == "tools":
        return [*columns, *({"name": name, "list": "json"} for name in ("messages", "tools"))]
    return [*columns, {"name": "messages", "list": [*map(_text_column, ("role", "content"))]}]


def _text_column(name: str) -> dict[str, Any]:
    return {"name": name, "dtype": "string"}


def _said(role: str, content: str) -> TranscriptMessage:
    return {"role": role, "content": content}


def _as_text(action: dict[str, Any], answer: str) -> list[TranscriptMessage]:
    reply = json.dumps(action, ensure_ascii=False)
    if code := action.get("code"):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
        reply = f"{fence}python\n{code}\n{fence}"
    return [_said("assistant", reply), _said("user", answer)]


def _as_call(action: dict[str, Any], answer: str) -> list[TranscriptMessage]:
    call = {"type": "function", "function": {"name": TOOL, "arguments": action}}
    return [_said("assistant", "") | {"tool_calls": [call]}, _said("tool", answer) | {"name": TOOL}]
