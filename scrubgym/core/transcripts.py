"""The record of one episode of a model, or of a user's own agent."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from scrubgym.core.results import Tokens


class Turn(BaseModel):
    model_config = ConfigDict(frozen=True)

    prompt: str | None = None
    """The newest message that the model was sent. It was sent the earlier turns too."""
    left_out: int = 0
    """How many of the oldest turns it was not sent, to stay within the context budget."""
    reply: str | None = None
    action: dict[str, Any]
    """What the environment was given. For a wasted step, an action that it can only refuse."""
    wasted: str | None = None
    reward: float | None = None
    tokens: Tokens | None = None
    seconds: float
    """How long the answer took, without the tries that failed before it."""


class EpisodeRecord(BaseModel):
    """What an episode itself shows."""

    model_config = ConfigDict(frozen=True)

    system: str | None = None
    steps: tuple[Turn, ...] = ()
    errored: str | None = None
    """Why the agent could not be reached. Such an episode has no output and no score."""
    failed: str | None = None
    """What went wrong by the agent's own fault. It is scored on what it handed in."""
    log: str | None = None
    """A traceback, or the end of what a program printed."""

    @property
    def tokens(self) -> Tokens | None:
        """None unless the endpoint counted every step."""
        counts = [step.tokens for step in self.steps if step.tokens]
        if not counts or len(counts) < len(self.steps):
            return None
        return Tokens(
            prompt=sum(count.prompt for count in counts),
            completion=sum(count.completion for count in counts),
        )


class Transcript(EpisodeRecord):
    format: Literal[1] = 1
    id: str
    env: str
    repeat: int
    corpus: str
    """The corpus's fingerprint."""
    settings: dict[str, Any]
    """Which agent this was. A run resumes only episodes whose settings are its own."""
    output: str | None
    """The SHA-256 of the file that was handed in."""
    score: float | None
    """From a replay of the actions. None where there are none, or no private half."""
    seconds: float

    def to_bytes(self) -> bytes:
        """Half a surrogate pair in a reply has no UTF-8, and is written as its JSON escape."""
        fields = self.model_dump()
        steps = fields.pop("steps")
        text = json.dumps({"format": 1, **fields, "steps": steps}, indent=2, ensure_ascii=False)
        return f"{text}\n".encode(errors="backslashreplace")
