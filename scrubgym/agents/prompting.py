"""The prompts for a model, and how its replies become actions. Trainers use the same prompts."""

import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from scrubgym.core.actions import Action
from scrubgym.errors import ScrubgymError, explain

TOOL = "act"

_JOB = (
    "You clean data, one action at a time. The first message has the task and the actions. "
    "Each later one says what your last action did."
)
_OPENING = re.compile(r"\s*(?:```(?:json)?\s*)?(?=\{)", re.IGNORECASE)
_FENCED_OBJECT = re.compile(r"```(?:json)?\s*(?=\{)", re.IGNORECASE)
_OBJECT = re.compile(r'(?=\{\s*")')


def system_prompt(action_type: type[Action], *, tools: bool = False) -> str:
    """Return the prompt that says how to reply. The first observation lists the actions."""
    example, advice = json.dumps(action_type.example), action_type.advice
    how = (
        f"Reply with one call of the tool `{TOOL}`, with arguments such as"
        if tools
        else "Reply with one JSON object and nothing else, such as"
    )
    return f"{_JOB}\n{how} {example}\n{advice} Any other reply wastes a step."


def action_schema(action_type: type[Action]) -> dict[str, Any]:
    """Return an action's JSON Schema without `session_id`, which only a server's client
    fills in.
    """
    schema = action_type.model_json_schema()
    del schema["properties"]["session_id"]
    return schema


def tool_for(action_type: type[Action]) -> dict[str, Any]:
    """Return the one tool that a model is given, in OpenAI's chat completions format."""
    schema = action_schema(action_type)
    function = {"name": TOOL, "description": "Take one action.", "parameters": schema}
    return {"type": "function", "function": function}


def parse_reply(text: str) -> dict[str, Any]:
    """Return the first JSON object in a reply. Thinking, prose and a code fence may surround it."""
    if not _OPENING.match(text):  # Some chat templates write the <think> themselves.
        before, thought, after = text.partition("</think>")
        text = after if thought else before.partition("<think>")[0]
    if not (found := _OPENING.match(text) or _FENCED_OBJECT.search(text) or _OBJECT.search(text)):
        raise ScrubgymError("The reply has no JSON object in it.")
    try:
        # Parsing is not strict, because models write multi-line SQL with unescaped line breaks.
        fields: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, found.end())[0]
        # What a server would refuse is refused here, so that it costs the same step everywhere.
        from_json(json.dumps({"data": fields}), allow_inf_nan=False)
    except json.JSONDecodeError as error:
        raise ScrubgymError(f"The reply is not valid JSON: {error}.") from None
    except (ValueError, RecursionError):
        raise ScrubgymError(
            "The reply has a number, a character or a depth that cannot be read."
        ) from None
    return fields


@dataclass(frozen=True)
class Move:
    """The action parsed from a reply. Whatever the model wrote, `action` is well-formed."""

    action: Action
    wasted: str | None = None
    """Why the reply was not a valid action. `action` then costs a step and changes nothing."""

    @classmethod
    def of(cls, action_type: type[Action], reply: str) -> "Move":
        try:
            return cls(action_type.model_validate(parse_reply(reply) | {"session_id": None}))
        except ScrubgymError as error:
            return cls.forfeit(action_type, str(error))
        except ValidationError as error:
            return cls.forfeit(
                action_type, f"Bad action: {explain(error, action_type.model_fields)}"
            )

    @classmethod
    def forfeit(cls, action_type: type[Action], reason: str) -> "Move":
        action = action_type.model_validate(action_type.forfeit)
        return cls(action, reason if reason[-1] in ".?" else f"{reason}.")

    def feedback(self, text: str, steps_left: int) -> str:
        """The model's next message, given the observation that followed `action`."""
        if self.wasted is None:
            return text
        return self.action.after_forfeit(self.wasted, text, steps_left)
