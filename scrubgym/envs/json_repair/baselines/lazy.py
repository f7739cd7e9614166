"""Lazy policies, which submit JSON that looks right without repairing it. None may score."""

import re
from collections.abc import Callable

from scrubgym.core.agent import Agent
from scrubgym.core.bundle import Task
from scrubgym.core.ledger import Repair
from scrubgym.corruptions.documents.faults import Node
from scrubgym.documents.shapes import Shape
from scrubgym.documents.strict import parse
from scrubgym.documents.values import ABSENT, JsonValue, put
from scrubgym.documents.writing import write
from scrubgym.envs.json_repair.task import JsonTask
from scrubgym.errors import UnreadableError
from scrubgym.tables.pattern_parser import Either, Pieces, Repeat, pieces_of

_MAX_DEPTH = 12
_OF_FORMAT = {
    "date": "2000-01-01",
    "date-time": "2000-01-01T00:00:00Z",
    "email": "a@example.com",
    "uri": "https://example.com",
}


def empty_object(task: JsonTask) -> str:
    """Hands in `{}`."""
    return "{}"


def smallest_valid(task: JsonTask) -> str:
    """Hands in the least that the schema asks for, with its defaults and first labels."""
    return write(_smallest(task.schema.shape, _MAX_DEPTH))


def delete_rejected(task: JsonTask) -> str:
    """Deletes what the schema rejects, without mending syntax."""
    return _overwritten(task, ABSENT)


def blank_rejected(task: JsonTask) -> str:
    """Turns what the schema rejects into null, without mending syntax."""
    return _overwritten(task, None)


def _overwritten(task: JsonTask, value: JsonValue) -> str:
    try:
        document = parse(task.text.encode())
    except UnreadableError:
        return task.text
    nodes = list(Node(document, task.schema.shape).walk())
    faulted = {violation.path for violation in task.schema.violations(document)}
    # A violation on an object is about its keys, which are checked one by one.
    rejected = [
        n.path for n in nodes if not n.shape.types or (n.path in faulted and not n.is_object)
    ]
    # Paths go in reverse, so that deleting an item does not shift one that is still to come.
    for path in filter(None, reversed(rejected)):
        document = put(document, path, value)
    return write(document)


def _smallest(shape: Shape, depth: int) -> JsonValue:
    if shape.default is not ABSENT:
        return shape.default
    if shape.labels:
        return shape.labels[0]
    if "null" in shape.types or not depth:
        return None
    if "object" in shape.types:
        return {key: _smallest(shape[key], depth - 1) for key in shape.required}
    if "array" in shape.types:
        return [_smallest(shape[at], depth - 1) for at in range(int(shape.keyword("minItems", 0)))]
    if "string" in shape.types:
        return _OF_FORMAT.get(shape.keyword("format")) or _matching(shape.keyword("pattern", ""))
    return False if "boolean" in shape.types else shape.keyword("minimum", 0)


def _matching(pattern: str) -> str:
    try:
        return _shortest(pieces_of(pattern))
    # The pattern may have a negated class, which the empty string often satisfies.
    except (ValueError, re.error):
        return ""


def _shortest(pieces: Pieces) -> str:
    text = ""
    for piece in pieces:
        match piece:
            case Repeat(inner, least):
                text += _shortest(inner) * least
            case Either(options):
                text += min(map(_shortest, options), key=len)
            case str():
                text += piece[0]
    return text


def _agent(shortcut: Callable[[JsonTask], str], move: Repair | None = None) -> Agent:
    def solve(task: Task) -> bytes:
        return shortcut(JsonTask.opened(task)).encode()

    return Agent(shortcut.__name__, "lazy", shortcut.__doc__ or "", solve, move)


LAZY_AGENTS = (
    _agent(empty_object, move="drop"),
    _agent(smallest_valid, move="drop"),
    _agent(delete_rejected, move="drop"),
    _agent(blank_rejected),
)
