"""What the page and the report show of a warehouse task."""

import io
import zipfile
from collections.abc import Mapping, Sequence

from scrubgym.core.bundle import Private, Task
from scrubgym.core.serial import from_json
from scrubgym.core.views import MAX_SHOWN_ROWS, FamilyView, TableView
from scrubgym.envs.warehouse.task import Solution, Terms, within
from scrubgym.events.export import read_frame


class WarehouseView(FamilyView):
    def tables(self, task: Task, output: bytes) -> Sequence[TableView]:
        return _views(within(Terms.of(task.rules).exports[0], task.files))

    def texts(self, task: Task) -> Mapping[str, str]:
        files = within(Terms.of(task.rules).exports[0], task.files)
        return {name: data.decode() for name, data in files.items() if name.endswith(".md")}

    def answer(self, data: bytes) -> Sequence[TableView] | str:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            views = _views({name: archive.read(name) for name in archive.namelist()})
        return views or "The answer is the reference solver, packed as a program."

    def report_files(
        self, task: Task, private: Private, output: bytes | None, *, aligned: bool
    ) -> Mapping[str, bytes | None]:
        solution = from_json(Solution, private.rules)
        is_script = Terms.of(task.rules).goal == "write_cleaner" and not (output or b"").startswith(
            b"PK"
        )
        return {
            "Incidents": "\n".join(solution.incidents).encode(),
            "True anomalies": "\n".join(solution.anomalies).encode() or None,
            "Program": output if is_script else None,
        }


def _views(files: Mapping[str, bytes]) -> list[TableView]:
    views = []
    for name, data in files.items():
        if name.endswith(".csv"):
            frame = read_frame(data, MAX_SHOWN_ROWS)
            rows = frame.to_numpy().tolist()
            views.append(TableView(name, list(frame.columns), rows, data.count(b"\n") - 1))
    return views


VIEW = WarehouseView()
