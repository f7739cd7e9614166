"""The base class of every environment's action."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict


class Action(BaseModel):
    """One step in an environment. Its class variables are what a model is told about it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    advice: ClassVar[str]
    """The end of the system prompt: how to fill in an action, and when to submit."""
    example: ClassVar[Mapping[str, Any]]
    """An action that is valid in any task, for the system prompt and the server's documentation."""
    forfeit: ClassVar[Mapping[str, Any]]
    """A valid action that repairs nothing. It is played when a model's reply is not an action."""
    submission: ClassVar[Mapping[str, Any] | None] = None
    """The action that hands in the work as it stands, if there is one. `POST /submit` takes it."""
    tool_summary: ClassVar[str] = "Take one action."
    """The description of the tool that TRL offers a model."""
    tool_arguments: ClassVar[Mapping[str, str]] = {}
    """The tool's arguments in order, each with its description. By default, those of the fields."""
    fences: ClassVar[Mapping[str, str]] = {}
    """The field that takes a fenced block of code in a model's reply, by the block's language."""

    session_id: str | None = None

    def after_forfeit(self, reason: str, text: str, steps_left: int) -> str:
        """Return the message for a model after a wasted step. `text` is the observation's text."""
        return f"Nothing changed. {reason} {steps_left} steps left."
