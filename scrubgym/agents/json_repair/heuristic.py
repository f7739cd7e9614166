"""The json-repair package: what someone with broken JSON would otherwise reach for."""

import json
from typing import Any

from scrubgym.model.bundle import Task
from scrubgym.model.json_repair.task import INPUT, SCHEMA


def heuristic(task: Task) -> bytes:
    """Guided by the schema. Where the package cannot satisfy that, it mends the syntax alone."""
    from json_repair import repair_json  # Only this agent needs it.

    text = task.files[INPUT].decode()
    schema = json.loads(task.files[SCHEMA], object_hook=_without_steps)
    try:
        repaired = repair_json(text, schema=schema, schema_repair_mode="salvage")
    except ValueError:
        repaired = repair_json(text)
    return str(repaired).encode()


def _without_steps(schema: dict[str, Any]) -> dict[str, Any]:
    """The package validates floats, and would give up on 55.3 as no multiple of 0.1."""
    return {k: v for k, v in schema.items() if not (k == "multipleOf" and isinstance(v, float))}
