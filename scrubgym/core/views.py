"""What a family shows of its tasks, on the server's page and in the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from scrubgym.core.bundle import Private, Task
from scrubgym.core.environment import Observation

MAX_SHOWN_ROWS = 500
MAX_SHOWN_BYTES = 1 << 16

UnitTexts = tuple[str, str | None, str]
"""A unit in the input, the output and the answer."""


@dataclass(frozen=True)
class TableView:
    """The first rows of a table, as the page draws them."""

    name: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    total: int = 0
    """How many rows the whole table has."""
    error: str | None = None
    """Why the table cannot be shown."""


class FamilyView:
    """What the server's page and the report show of a family's tasks.

    The defaults suit a family whose output is text. A subclass overrides what differs.
    """

    script: ClassVar[Path | None] = None
    """A JavaScript module with the page's controls. `server/page/controls.js` describes it."""
    scoring: ClassVar[str] = ""
    """A sentence on how units are weighed, if the family has a score of its own."""

    def forms(self) -> Mapping[str, Mapping[str, Any]]:
        """What the script needs in order to build a form for each action, by the action's name."""
        return {}

    def check(self, task: Task, output: bytes, action: Mapping[str, Any]) -> None:
        """Raise ScrubgymError if a form was filled in wrongly, so that the slip costs no step."""

    def texts(self, task: Task) -> Mapping[str, str]:
        """The texts that the page shows during an episode, by heading."""
        return {}

    def result(self, observation: Observation) -> TableView | None:
        """The rows that the last action returned, if it was one that returns rows."""
        return None

    def tables(self, task: Task, output: bytes) -> Sequence[TableView]:
        """The tables that the page shows during an episode. `output` is the work so far."""
        return []

    def tabs(self, task: Task, output: bytes) -> tuple[Sequence[TableView], Mapping[str, str]]:
        """The tables and the texts together. A family overrides those two, and not this."""
        return self.tables(task, output), self.texts(task)

    def inputs(self, task: Task) -> Sequence[TableView]:
        """The task's own tables, for someone who plays by code."""
        return self.tables(task, b"")

    def written(self, name: str, data: bytes) -> Sequence[TableView] | str:
        """The output file that code has written so far. It is untrusted, and may be anything."""
        if b"\0" in (start := data[:MAX_SHOWN_BYTES]):
            return f"A binary file of {len(data):,} bytes."
        return start.decode(errors="backslashreplace") + "…[cut]" * (len(start) < len(data))

    def answer(self, data: bytes) -> Sequence[TableView] | str:
        """The answer's file, as the page shows it once an episode is over."""
        return data.decode(errors="backslashreplace")

    def revealed(self, private: Private) -> Mapping[str, Sequence[str]]:
        """Sentences on what was wrong with a task, by heading. They give the answer away."""
        return {}

    def abridged(self, task: Task, part: str, texts: UnitTexts) -> UnitTexts:
        """A wrong unit's three texts, as they are listed. `part` is the name of its `Units`."""
        return texts

    def report_files(
        self, task: Task, private: Private, output: bytes | None, *, aligned: bool
    ) -> Mapping[str, bytes | None]:
        """The files that a report prints for a failed task, by heading. None is left out.

        If the output could be `aligned` with the answer, the report lists the wrong units too.
        """
        return {}
