"""The reference solver: read the text leniently, then put the content right by the schema."""

from collections.abc import Generator
from typing import Any

from scrubgym.corruptions.json_repair.mending import mend
from scrubgym.corruptions.json_repair.reading import read
from scrubgym.errors import UnreadableError
from scrubgym.model.bundle import Task
from scrubgym.model.json_repair.actions import JsonAction
from scrubgym.model.json_repair.task import JsonTask, counted
from scrubgym.model.json_repair.writing import write


def reference(public: Task) -> Generator[JsonAction, Any, None]:
    """It never guesses: a text with no single reading is handed back as it is."""
    task = JsonTask.opened(public)
    try:
        reading = read(task.text, task.schema.shape)
    except UnreadableError as error:
        yield JsonAction(repaired_json=task.text, explanation=f"Left as it is: {error}.")
        return
    mended = mend(reading.document, task.schema.shape)
    found = counted([*reading.repairs, *(kind for kind, _ in mended.faults)])
    yield JsonAction(repaired_json=write(mended.document), explanation=f"Mended: {found}.")
