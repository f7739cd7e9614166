"""What the page and the report show of a JSON task."""

from collections.abc import Mapping
from pathlib import Path

from scrubgym.core.bundle import Private, Task
from scrubgym.core.views import MAX_SHOWN_BYTES, FamilyView
from scrubgym.documents.strict import parse
from scrubgym.documents.writing import INDENTED, write
from scrubgym.envs.json_repair.task import ANSWER, INPUT, SCHEMA


class JsonView(FamilyView):
    script = Path(__file__).with_name("view.js")

    def texts(self, task: Task) -> Mapping[str, str]:
        schema = write(parse(task.files[SCHEMA]), INDENTED)
        return {"Schema": schema, "Input": task.files[INPUT].decode(errors="backslashreplace")}

    def report_files(
        self, task: Task, private: Private, output: bytes | None, *, aligned: bool
    ) -> Mapping[str, bytes | None]:
        title = "Output"
        if aligned and output and len(output) <= MAX_SHOWN_BYTES:
            title, output = "Output, indented", write(parse(output), INDENTED).encode()
        return {"Input": task.files[INPUT], title: output, "Answer": private.files[ANSWER]}


VIEW = JsonView()
