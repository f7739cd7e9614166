"""What an agent sees of a JSON task, as data and as text."""

from typing import Any

from pydantic import Field
from pydantic_core import to_json

from scrubgym.core.environment import Observation
from scrubgym.core.rubric import JsonRubric

_CHECKS = ("valid_json", "schema_valid", "exact_match")
_GUIDE = 'An action is {"repaired_json": "..."}, and each task takes one.'


class JsonObservation(Observation):
    session_id: str
    broken_json: str
    target_schema: dict[str, Any]
    hint: str
    step_number: int = Field(description="Which of the episode's tasks this is, from 1.")
    total_tasks: int
    feedback: str = Field(description="What the parser and the schema say of the last output.")
    rubric: JsonRubric | None = Field(description="Of the last output. Null while sealed.")

    def extra_info(self) -> dict[str, Any]:
        return {"checks": {name: self.rubric and getattr(self.rubric, name) for name in _CHECKS}}

    def _text(self) -> str:
        if self.done:
            return self.feedback
        schema = to_json(self.target_schema).decode()
        paragraphs = (
            self.feedback if self.step_count else f"{self.brief}\n\n{_GUIDE}",
            f"Task {self.step_number} of {self.total_tasks}. {self.hint}",
            f"Schema:\n{schema}",
            f"Broken JSON:\n{self.broken_json}",
        )
        return "\n\n".join(paragraphs)
