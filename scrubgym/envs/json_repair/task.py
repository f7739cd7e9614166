"""The files of a JSON task, and their parsed forms."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from scrubgym.core.bundle import Seed, Task
from scrubgym.core.serial import from_json
from scrubgym.core.streams import Stream
from scrubgym.core.wording import worded
from scrubgym.documents.schemas import Schema, schema_of
from scrubgym.documents.strict import parse
from scrubgym.documents.values import JsonValue
from scrubgym.documents.writing import write

INPUT, SCHEMA, ANSWER = "input.txt", "schema.json", "answer.json"
_SEED = "seed.json"

_OPENING = (
    (
        "Repair the broken JSON, so that it parses strictly and satisfies its schema.",
        "This JSON is broken. Make it parse strictly and satisfy its schema.",
        "Turn the text into strict JSON that is valid under its schema.",
    ),
    ("Hand in the whole document and nothing else.", "Submit only the document, in full."),
    ("Key order and whitespace are free.", "The order of keys and the whitespace do not matter."),
)
_CLOSING = (
    "A right value that you spoil cancels a repair, and covering up a wrong one counts twice.",
    "Each correct value that you damage cancels a repair, and a fault that you hide counts twice.",
)
_RULES = """\
- Nothing has been cut off. Keep every value, and change only what is wrong.
- Comments, a model's thinking, and any other text around the document are not part of it.
- `\\b` and `\\f` are never escapes here. In a string that has one, or any other bad escape, every \
backslash is a literal one. But if its only bad escapes are `\\'` and `\\_`, they mean `'` and `_`.
- A value of the wrong type or letter case is converted. A comma in a number groups thousands.
- A misspelt or misplaced key is put right, and an extra wrapper is taken off. Any other key that \
the schema forbids is removed.
- A required key that is missing takes its `const` or `default`. Optional keys are not added."""


def write_brief(rng: Stream) -> str:
    return "\n\n".join([" ".join(worded(_OPENING, rng)), _RULES, rng.choice(_CLOSING)])


@dataclass(frozen=True)
class JsonSeed:
    document: JsonValue
    schema: Schema

    @classmethod
    def opened(cls, seed: Seed) -> "JsonSeed":
        return cls(parse(seed.files[_SEED]), schema_of(seed.rules.encode()))

    def packed(self) -> Seed:
        return Seed(self.schema.text.decode(), {_SEED: write(self.document).encode()})

    def problems(self) -> list[str]:
        return [f"the schema rejects {found}" for found in self.schema.violations(self.document)]


@dataclass(frozen=True)
class Stated:
    """The content of a task's `rules`. The schema is in a separate file."""

    hint: str


@dataclass(frozen=True)
class JsonTask:
    """The parsed public half of a JSON task."""

    text: str
    schema: Schema
    hint: str

    @classmethod
    def opened(cls, task: Task) -> "JsonTask":
        hint = from_json(Stated, task.rules).hint
        return cls(task.files[INPUT].decode(), schema_of(task.files[SCHEMA]), hint)


def counted(kinds: Iterable[str]) -> str:
    """Count faults by kind, as text such as `comment (1), trailing comma (2)`."""
    return ", ".join(f"{k.replace('_', ' ')} ({n})" for k, n in sorted(Counter(kinds).items()))
