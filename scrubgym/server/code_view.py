"""What the page shows of a task of any family that is played by code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scrubgym.core.bundle import Task
from scrubgym.core.task_folder import output_file
from scrubgym.core.views import FamilyView, TableView


@dataclass(frozen=True)
class CodeView(FamilyView):
    """Shows the task's inputs, and the output file once there is one."""

    script = Path(__file__).with_name("page") / "code.js"
    family: FamilyView

    def tabs(self, task: Task, output: bytes) -> tuple[Sequence[TableView], Mapping[str, str]]:
        name, tables, texts = output_file(task), self.family.inputs(task), self.family.texts(task)
        written = self.family.written(name, output) if output else []
        if isinstance(written, str):
            return tables, {**texts, name: written}
        return [*tables, *written], texts
