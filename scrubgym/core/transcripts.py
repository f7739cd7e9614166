"""The record of one episode of a model, or of a user's own agent."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from scrubgym.core.results import Steps, Tokens


class Turn(BaseModel):
    model_config = ConfigDict(frozen=True)

    prompt: str | None = None
    """The newest message that the model was sent. It was sent the earlier turns too."""
    left_out: int = 0
    """How many of the oldest turns were dropped from the prompt to fit the context budget."""
    reply: str | None = None
    reasoning: dict[str, Any] | None = None
    """The reasoning fields that came with the reply, under the endpoint's own names."""
    action: dict[str, Any] | None
    """The agent's action, or None if its reply was not one."""
    wasted: str | None = None
    """Why the reply was not an action."""
    reward: float | None = None
    tokens: Tokens | None = None
    seconds: float
    """How long the reply took, excluding earlier attempts that failed."""


class EpisodeRecord(BaseModel):
    """The steps of one episode, and any error that ended it."""

    model_config = ConfigDict(frozen=True)

    system: str | None = None
    steps: tuple[Turn, ...] = ()
    errored: str | None = None
    """Why the agent could not be reached. Such an episode has no output and no score."""
    failed: str | None = None
    """The failure, if it was the agent's own fault. The episode is still scored on its output."""
    log: str | None = None
    """A traceback, or the end of what a program printed."""

    @property
    def step_counts(self) -> Steps | None:
        wasted = sum(step.action is None for step in self.steps)
        return Steps(taken=len(self.steps), wasted=wasted) if self.steps else None

    @property
    def tokens(self) -> Tokens | None:
        """The total token usage, or None unless the endpoint reported it for every step."""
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
    """The settings that identify the agent. A run resumes only episodes with the same settings."""
    output: str | None
    """The SHA-256 of the output file."""
    score: float | None
    """The score from replaying the actions, or None without actions or without a private half."""
    seconds: float

    def to_bytes(self) -> bytes:
        """Serialize as JSON.

        A lone surrogate has no UTF-8 form, so it is written as a JSON escape.
        """
        fields = self.model_dump()
        steps = fields.pop("steps")
        text = json.dumps({"format": 1, **fields, "steps": steps}, indent=2, ensure_ascii=False)
        return f"{text}\n".encode(errors="backslashreplace")
