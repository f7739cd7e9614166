"""A baseline that uses the json-repair package, which is the usual tool for broken JSON."""

import json
from contextlib import suppress
from typing import Any

from scrubgym.core.bundle import Task
from scrubgym.documents.strict import parse
from scrubgym.envs.json_repair.task import JsonTask
from scrubgym.errors import UnreadableError


def heuristic(public: Task) -> bytes:
    """Try the package's plain repair, and its schema-guided one if the schema rejects that.

    The guided repair comes second because it also adds every optional key that has a default. If
    the package has no guided repair for the text, the plain one is returned.
    """
    from json_repair import repair_json  # Only this agent needs it.

    task = JsonTask.opened(public)
    repaired = str(repair_json(task.text))
    if not _satisfies(task, repaired):
        schema = json.loads(task.schema.text, object_hook=_without_steps)
        with suppress(ValueError):
            repaired = str(repair_json(task.text, schema=schema, schema_repair_mode="salvage"))
    return repaired.encode()


def _satisfies(task: JsonTask, text: str) -> bool:
    try:
        return not task.schema.violations(parse(text.encode()))
    except UnreadableError:
        return False


def _without_steps(schema: dict[str, Any]) -> dict[str, Any]:
    """Drop a fractional `multipleOf`, since in the package's floats 55.3 is no multiple of 0.1."""
    return {k: v for k, v in schema.items() if not (k == "multipleOf" and isinstance(v, float))}
