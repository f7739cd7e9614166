"""The reference solver, which parses the text leniently and repairs the content by the schema."""

from collections.abc import Generator
from typing import Any

from scrubgym.core.bundle import Task
from scrubgym.corruptions.documents.reading import read
from scrubgym.corruptions.documents.repairing import repair
from scrubgym.documents.writing import write
from scrubgym.envs.json_repair.env.actions import JsonAction
from scrubgym.envs.json_repair.task import JsonTask, counted
from scrubgym.errors import UnreadableError


def reference(public: Task) -> Generator[JsonAction, Any, None]:
    """Submit the repaired document. An ambiguous text is submitted unchanged, never guessed at."""
    task = JsonTask.opened(public)
    try:
        reading = read(task.text, task.schema.shape)
    except UnreadableError as error:
        yield JsonAction(repaired_json=task.text, explanation=f"Left as it is: {error}.")
        return
    repaired = repair(reading.document, task.schema.shape)
    found = counted([*reading.repairs, *(kind for kind, _ in repaired.faults)])
    yield JsonAction(repaired_json=write(repaired.document), explanation=f"Mended: {found}.")
