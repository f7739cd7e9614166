"""What the page and the report show of a table task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from scrubgym.core.bundle import Private, Task
from scrubgym.core.environment import Observation, validated
from scrubgym.core.views import MAX_SHOWN_ROWS, FamilyView, TableView
from scrubgym.envs.tabular.env.observation import TableObservation
from scrubgym.errors import UnreadableError
from scrubgym.tables.actions import TableAction
from scrubgym.tables.files.outputs import read_output
from scrubgym.tables.inspection import Inspect, shown
from scrubgym.tables.operations import OPERATIONS
from scrubgym.tables.operations.base import OperationContext, Params
from scrubgym.tables.table import ROW, Table
from scrubgym.tables.task import ANSWER, INPUT, TableTask


class TabularView(FamilyView):
    script = Path(__file__).with_name("view.js")

    def forms(self) -> Mapping[str, Mapping[str, Any]]:
        models: list[tuple[str, type[Params]]] = [("inspect", Inspect), *OPERATIONS.items()]
        forms = {
            name: {"guide": model.guide, "schema": model.model_json_schema()}
            for name, model in models
        }
        return {**forms, "undo": {"guide": "takes back the last change", "schema": {}}}

    def check(self, task: Task, output: bytes, action: Mapping[str, Any]) -> None:
        """Try the action on a copy of the table. This needs only the public half."""
        tried: TableAction = validated(TableAction, action, "action")
        if tried.column_index is not None:  # The page names its columns.
            return
        context = OperationContext(TableTask.opened(task), Table.from_csv(output), tried.column)
        if tried.action_type == "inspect":
            Inspect.given(tried.params).model_copy(update={"page": 1}).look(context, [])
        elif operation := OPERATIONS.get(tried.action_type):
            operation.given(tried.params).apply(context)

    def result(self, observation: Observation) -> TableView | None:
        if not isinstance(observation, TableObservation) or not (page := observation.inspection):
            return None
        title = f"Result, page {page.page} of {page.pages}" if page.pages > 1 else "Result"
        return TableView(title, page.columns, page.rows, len(page.rows))

    def tables(self, task: Task, output: bytes) -> Sequence[TableView]:
        context = TableTask.opened(task).context
        return [
            _first_rows("table", Table.from_csv(output)),
            *(_first_rows(name, table, ids=False) for name, table in context.items()),
        ]

    def inputs(self, task: Task) -> Sequence[TableView]:
        table, *context = self.tables(task, task.files[INPUT])
        return [replace(table, name=INPUT), *context]

    def written(self, name: str, data: bytes) -> Sequence[TableView]:
        try:
            return [_first_rows(name, read_output(data))]
        except UnreadableError as error:
            return [TableView(name, error=str(error))]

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
