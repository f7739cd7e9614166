"""What an agent sees of a table, as data and as text."""

from pydantic import BaseModel, ConfigDict, Field

from scrubgym.core.environment import Observation
from scrubgym.envs.tabular.env.rewards import Rubric
from scrubgym.tables.grid import grid
from scrubgym.tables.inspection import Inspect, Page, ShownValue
from scrubgym.tables.operations import OPERATIONS

PREVIEW_ROWS = 5


GUIDE = "\n".join(
    [
        'An action is {"action_type": ..., "column": ..., "params": {...}}. '
        "Params are optional; their defaults come from the stated rules.",
        f"- inspect: {Inspect.guide}",
        *(f"- {name}: {operation.guide}" for name, operation in OPERATIONS.items()),
        "- undo: takes back the last change",
        "- submit: ends the episode",
    ]
)


class ColumnInfo(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    type: str
    missing: int
    issues: int


class Metrics(BaseModel):
    """The first four come from the stated rules. The last two are null while sealed."""

    model_config = ConfigDict(frozen=True)

    data_quality_score: float = Field(description="1 less the issues for each cell.")
    completeness_ratio: float = Field(description="The share of required cells that are filled.")
    uniqueness_ratio: float = Field(description="The share of rows that share no key with another.")
    type_consistency: float = Field(description="The share of filled cells that are of their type.")
    cleaning_efficiency: float | None = Field(description="The share of mending steps that gained.")
    action_appropriateness: float | None = Field(description="The mean of that part of the rubric.")


class TableObservation(Observation):
    session_id: str
    dataset_preview: list[dict[str, ShownValue]]
    column_info: list[ColumnInfo]
    row_count: int
    feedback: str
    error: str | None = Field(description="Why the last action could not be carried out.")
    inspection: Page | None
    rows_cleaned: int = Field(description="The rows that the last action changed or dropped.")
    issues_remaining: int = Field(description="Breaches of the stated rules. 0 is not yet clean.")
    rubric: Rubric | None
    metrics: Metrics

    def _text(self) -> str:
        status = f"{self.issues_remaining} breaches of stated rules. {self.steps_left} steps left."
        if self.step_count == 0:
            flagged = ", ".join(f"{c.name} {c.issues}" for c in self.column_info if c.issues)
            names = list(self.dataset_preview[0]) if self.dataset_preview else []
            preview = grid(names, [list(row.values()) for row in self.dataset_preview])
            table = f"{self.row_count} rows, of which the first are:\n{preview}"
            return (
                f"{self.brief}\n\n{GUIDE}\n\n{table}\n\n{status}\nBy column: {flagged or 'none'}."
            )
        if page := self.inspection:
            more = f"Page {page.page} of {page.pages}. " if page.pages > 1 else ""
            return f"{grid(page.columns, page.rows)}\n{more}{self.steps_left} steps left."
        return self.feedback if self.done else f"{self.feedback} {status}"
