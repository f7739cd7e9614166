"""The reference solver, which parses the text leniently and repairs the content by the schema."""

from collections.abc import Generator, Iterator
from typing import Any

from scrubgym.core.bundle import Task
from scrubgym.corruptions.documents.reading import read
from scrubgym.corruptions.documents.repairing import repair
from scrubgym.documents.writing import write
from scrubgym.envs.json_repair.env.actions import JsonAction
from scrubgym.envs.json_repair.task import JsonTask, counted
from scrubgym.errors import UnreadableError

_LOOK = """\
print(open("input.txt", encoding="utf-8").read())
print(open("schema.json", encoding="utf-8").read())"""

_IMPORTS = "import json, jsonschema\nfrom decimal import Decimal"

# As floats, many prices are not multiples of 0.01.
_CHECK = """\
schema = json.load(open("schema.json", encoding="utf-8"), parse_float=Decimal)
jsonschema.validate(json.loads(text, parse_float=Decimal), schema)
with open("output.json", "w", encoding="utf-8") as file:
    file.write(text)"""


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


def worked_code(task: Task) -> Iterator[str]:
    """Read the text and the schema, then write the repaired document and check it."""
    action = next(reference(task))
    text = action.repaired_json
    literal = f"r'''{text}\n'''" if text.isprintable() and "'''" not in text else repr(text)
    yield _LOOK
    yield f"{_IMPORTS}\n\n# {action.explanation}\ntext = {literal}\n{_CHECK}"
