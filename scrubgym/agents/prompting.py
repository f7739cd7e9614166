"""The prompts for a model, and how its replies become actions. Trainers use the same prompts."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from scrubgym.agents.fences import fenced_action
from scrubgym.agents.replies import parse_reply
from scrubgym.core.actions import Action
from scrubgym.errors import ScrubgymError, explain

TOOL = "act"

_JOB = (
    "You clean data, one action at a time. The first message has the task and the actions. "
    "Each later one says what your last action did."
)


def system_prompt(action_type: type[Action], *, tools: bool = False) -> str:
    """Return the prompt that says how to reply. The first observation lists the actions."""
    example, advice = json.dumps(action_type.example), action_type.advice
    if tools:
        how = f"Reply with one call of the tool `{TOOL}`, with arguments such as"
    elif action_type.fences:
        how = "Reply with one fenced `python` or `bash` block, or with one JSON object such as"
    else:
        how = "Reply with one JSON object and nothing else, such as"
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


def strict_schema(schema: dict[str, Any]) -> dict[str, Any] | None:
    """Return the schema as OpenAI's strict mode takes it, with every field required.

    Return None if a field holds an object, as `params` does: strict mode has no open objects.
    """
    fields = schema["properties"]
    if '"type": "object"' in json.dumps([fields, schema.get("$defs")]):
        return None
    plain = {
        name: {key: value for key, value in field.items() if key != "default"}
        for name, field in fields.items()
    }
    return schema | {"properties": plain, "required": list(fields)}


@dataclass(frozen=True)
class Move:
    """The action parsed from a reply. Whatever the model wrote, `action` is well-formed."""

    action: Action
    wasted: str | None = None
    """Why the reply was not a valid action. `action` then costs a step and changes nothing."""

    @classmethod
    def of(cls, action_type: type[Action], reply: str) -> "Move":
        try:
            fenced = fenced_action(reply, action_type.fences)
            fields = fenced or parse_reply(reply, action_type.model_fields)
            return cls(action_type.model_validate(fields | {"session_id": None}))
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
