"""Finds an action that a model wrote as a fenced block of code."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from scrubgym.agents.replies import without_thinking
from scrubgym.errors import ScrubgymError

_OPENING = re.compile(r"(?P<before>[^`]*)(?P<fence>`{3,})[ \t]*(?P<language>[\w+-]*)\s*")
_PLACE = re.compile("\0([0-9]+)\0")


def fenced_action(reply: str, fields: Mapping[str, str]) -> dict[str, Any] | None:
    """Return the reply's last block of code outside any thinking, or None if it has none.

    `fields` says which field of an action takes the code of each language.
    """
    if not fields or reply.lstrip().startswith("{"):
        return None
    # A lone surrogate has no UTF-8 form, so no server would take it.
    prose, blocks = _split(reply.replace("\0", "").encode(errors="backslashreplace").decode())
    for place in reversed(_PLACE.findall(without_thinking(prose))):
        language, code = blocks[int(place)]
        if language not in fields:
            continue
        if code is None:
            if language:
                raise ScrubgymError("The block of code has no closing fence.")
        elif language or not code.lstrip().startswith("{"):  # Or else it is a JSON action.
            return {fields[language]: code}
    return None


def _split(reply: str) -> tuple[str, list[tuple[str, str | None]]]:
    """Replace each block by its number, so that no tag inside code is taken for thinking.

    A block is its language and its code, which is None if the block is never closed.
    """
    lines, position = reply.replace("\r\n", "\n").split("\n"), 0
    prose: list[str] = []
    blocks: list[tuple[str, str | None]] = []
    while position < len(lines):
        line, position = lines[position], position + 1
        if not (opening := _OPENING.fullmatch(line)):
            prose.append(line)
            continue
        fence, end = opening["fence"], position
        while end < len(lines) and not _is_fence(lines[end], fence):
            end += 1
        prose.append(f"{opening['before']}\0{len(blocks)}\0")
        if end < len(lines) and not lines[end].strip().strip("`"):
            code, position = textwrap.dedent("\n".join(lines[position:end])), end + 1
        else:
            prose += lines[position:end]
            code, position = None, end
        blocks.append((opening["language"].lower(), code))
    return "\n".join(prose), blocks


def _is_fence(line: str, fence: str) -> bool:
    """Whether the line closes a block, or opens another because the last was left open."""
    found = _OPENING.fullmatch(line)
    if not (found and found["fence"].startswith(fence)):
        return False
    return not found["before"].strip() or (
        found["before"].endswith(">") and bool(found["language"])
    )
