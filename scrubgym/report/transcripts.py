"""A transcript, arranged and shortened for the report. All of its text is untrusted."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scrubgym.core.transcripts import Transcript, Turn

_MAX_CHARS_IN_ALL = 3_000_000
_MIN_CHARS, _MAX_CHARS = 200, 8000
_PASSAGES_IN_A_STEP = 4
_MAX_STEPS = 60
_MAX_INLINE_CHARS = 80


@dataclass(frozen=True)
class ShownStep:
    number: int
    turn: Turn
    reasoning: str | None
    reply: str | None
    """None if the reply was just the action."""
    settings: str | None
    """The action's short fields, as JSON."""
    texts: Mapping[str, str]
    """The action's long fields, such as its code."""
    output: str | None
    """What the agent was told next. The last step has none, since nothing was sent after it."""


@dataclass(frozen=True)
class ShownTranscript:
    transcript: Transcript
    steps: Sequence[ShownStep]
    """Every step, or the first and the last few of a very long episode."""
    max_chars: int
    """The length to which each passage is cut."""

    @classmethod
    def of(cls, transcript: Transcript, among: int) -> "ShownTranscript":
        """Arrange one of `among` transcripts, which share the page's room equally."""
        turns = transcript.steps
        places = list(range(len(turns)))
        if len(places) > _MAX_STEPS:
            places = places[: _MAX_STEPS // 2] + places[-_MAX_STEPS // 2 :]
        outputs = [*(turn.prompt for turn in turns[1:]), None]
        room = _MAX_CHARS_IN_ALL // (among * _PASSAGES_IN_A_STEP * (len(places) + 1))
        return cls(
            transcript,
            [_step(place + 1, turns[place], outputs[place]) for place in places],
            min(max(room, _MIN_CHARS), _MAX_CHARS),
        )


def _step(number: int, turn: Turn, output: str | None) -> ShownStep:
    action = turn.action or {}
    texts = {name: value for name, value in action.items() if _is_long(value)}
    others = {name: value for name, value in action.items() if name not in texts}
    settings = _json(others) if others or turn.action == {} else None
    is_bare = turn.action is not None and (turn.reply or "").lstrip().startswith("{")
    reply = None if is_bare else turn.reply
    return ShownStep(number, turn, _reasoning(turn.reasoning), reply, settings, texts, output)


def _is_long(value: object) -> bool:
    return isinstance(value, str) and ("\n" in value or len(value) > _MAX_INLINE_CHARS)


def _reasoning(fields: Mapping[str, Any] | None) -> str | None:
    """An endpoint may give the same reasoning under several names, as text and as a structure."""
    texts = dict.fromkeys(value for value in (fields or {}).values() if isinstance(value, str))
    return "\n\n".join(texts) or (_json(fields) if fields else None)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
