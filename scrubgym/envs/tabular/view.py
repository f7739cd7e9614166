"""What the page and the report show of a table task."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import ClassVar

from scrubgym.core.bundle import Private, Task
from scrubgym.core.views import MAX_SHOWN_ROWS, FamilyView, TableView
from scrubgym.tables.inspection import Inspect, shown
from scrubgym.tables.operations import OPERATIONS
from scrubgym.tables.table import ROW, Table
from scrubgym.tables.task import ANSWER, INPUT, TableTask


class TabularView(FamilyView):
    script = Path(__file__).with_name("view.js")
    guides: ClassVar = {
        "inspect": Inspect.guide,
        **{name: operation.guide for name, operation in OPERATIONS.items()},
        "undo": "takes back the last change",
    }

    def tables(self, task: Task, output: bytes) -> Sequence[TableView]:
        context = TableTask.opened(task).context
        return [
            _first_rows("table", Table.from_csv(output)),
            *(_first_rows(name, table, ids=False) for name, table in context.items()),
        ]

    def answer(self, data: bytes) -> Sequence[TableView]:
        return [_first_rows("table", Table.from_csv(data))]

    def report_files(
        self, task: Task, private: Private, output: bytes | None, *, aligned: bool
    ) -> Mapping[str, bytes | None]:
        if aligned:  # The report shows the rows that went wrong.
            return {}
        return {"Input": task.files[INPUT], "Output": output, "Answer": private.files[ANSWER]}


VIEW = TabularView()


def _first_rows(name: str, table: Table, *, ids: bool = True) -> TableView:
    columns = {ROW: table.ids.astype(str), **table.columns} if ids else table.columns
    rows = islice(zip(*columns.values(), strict=True), MAX_SHOWN_ROWS)
    return TableView(
        name,
        list(columns),
        [[shown(cell and str(cell)) for cell in row] for row in rows],
        len(table),
    )
