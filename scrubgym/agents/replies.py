"""Finds the action in a model's reply, among thinking, prose, drafts and code fences."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from pydantic_core import from_json

from scrubgym.errors import ScrubgymError

_TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reason|reasoning|reflection|analysis|scratchpad)"
_THINKING_STARTS = re.compile(
    rf"<{_TAG}(?:\s[^<>]{{0,200}})?>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|?>(?:analysis|thought)",
    re.IGNORECASE,
)
_THINKING_ENDS = re.compile(
    rf"</{_TAG}>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
    r"|<\|channel\|>final|<channel\|>|assistantfinal",
    re.IGNORECASE,
)
_OBJECT = re.compile(r'\{\s*(?:"(?P<key>\w*)|\})')
_MARK = re.compile(
    rf"(?P<start>{_THINKING_STARTS.pattern})|(?P<end>{_THINKING_ENDS.pattern})|{_OBJECT.pattern}",
    re.IGNORECASE,
)
_BEFORE_A_VALUE = re.compile(r'(?:"\s*:|[\[,"])\s*\Z')
# It is not strict, because models write multi-line SQL with unescaped line breaks.
_DECODER = json.JSONDecoder(strict=False)
_UNREADABLE = "The reply has a number, a character or a depth that cannot be read."

_Parsed = dict[str, Any] | ScrubgymError


def parse_reply(text: str, fields: Collection[str] = ()) -> dict[str, Any]:
    """Return the reply's final action, which is its last JSON object outside any thinking.

    An object with none of the action's `fields`, such as a quoted row, counts only if there is no
    other. If the final action is broken, this raises, and an earlier draft does not stand in.
    """
    found = list(_objects(without_thinking(text)))
    if not found:
        raise ScrubgymError("The reply has no JSON object in it.")
    _, final = ([each for each in found if each[0].intersection(fields)] or found)[-1]
    if isinstance(final, ScrubgymError):
        raise final
    try:
        # What a server would refuse is refused here, so that it costs the same step everywhere.
        from_json(json.dumps({"data": final}), allow_inf_nan=False)
    except (ValueError, RecursionError):
        raise ScrubgymError(_UNREADABLE) from None
    return final


def without_thinking(text: str) -> str:
    """Remove the thinking blocks. A tag inside a JSON object is data, and stays."""
    kept: list[str] = []
    start = position = broken_until = 0
    while mark := _MARK.search(text, position):
        position = mark.end()
        if mark["start"]:
            kept.append(text[start : mark.start()])
            end = _end_of_thinking(text, mark)
            start = position = end.end() if end else len(text)
        elif mark["end"]:  # Some chat templates write the opening tag themselves.
            kept, start, broken_until = [], position, 0
        elif mark.start() >= broken_until:
            parsed, stop = _decode(text, mark.start())
            if isinstance(parsed, dict):
                position = stop
            else:
                broken_until = stop
    return "\n".join([*kept, text[start:]])


def _end_of_thinking(text: str, start: re.Match[str]) -> re.Match[str] | None:
    """A tag is closed only by its own name, since `<think>` may hold a `<reflection>`."""
    if tag := re.match(r"<([\w:]+)", start[0]):
        return re.compile(f"</{tag[1]}>", re.IGNORECASE).search(text, start.end())
    return _THINKING_ENDS.search(text, start.end())


def _objects(text: str) -> Iterator[tuple[set[str], _Parsed]]:
    """Yield each outermost object with its keys. Of a broken one, only the first key is known."""
    position, in_broken = 0, False
    while found := _OBJECT.search(text, position):
        start = found.start()
        parsed, position = _decode(text, start)
        if not (in_broken and _BEFORE_A_VALUE.search(text, max(0, start - 80), start)):
            in_broken = not isinstance(parsed, dict)
            yield set(parsed) if isinstance(parsed, dict) else {found["key"]}, parsed


def _decode(text: str, start: int) -> tuple[_Parsed, int]:
    """Return the object at `start` or why it is broken, and where the decoder stopped."""
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        return ScrubgymError(f"The reply is not valid JSON: {error}."), max(error.pos, start + 1)
    except (ValueError, RecursionError):
        return ScrubgymError(_UNREADABLE), len(text)
