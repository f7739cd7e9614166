"""What an agent sees of a table, as data and as text."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, computed_field

from scrubgym.core.environment import Observation
from scrubgym.envs.tabular.env.rewards import Rubric
from scrubgym.tables.grid import NULL, grid
from scrubgym.tables.inspection import Inspect, Page, ShownValue
from scrubgym.tables.operations import OPERATIONS
from scrubgym.tables.text import listed

PREVIEW_ROWS = 5
_NUMBER_TYPES = ("int", "float", "money")
_WITHOUT_COLUMN = [name for name, operation in OPERATIONS.items() if not operation.needs_column]

GUIDE = "\n".join(
    [
        'An action is {"action_type": ..., "column": ..., "params": {...}}. '
        "Params are optional; their defaults come from the stated rules. "
        f"Every operation needs a column, except {listed(_WITHOUT_COLUMN)}. "
        f'An empty cell is shown as {NULL}, and is null in params; "null" in quotes is text.',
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
    issues: int | None


class Metrics(BaseModel):
    """The first four are null if breaches are hidden. The last two are null while sealed."""

    model_config = ConfigDict(frozen=True)

    data_quality_score: float | None = Field(None, description="1 less the issues for each cell.")
    completeness_ratio: float | None = Field(
        None, description="The share of required cells that are filled."
    )
    uniqueness_ratio: float | None = Field(
        None, description="The share of rows that share no key with another."
    )
    type_consistency: float | None = Field(
        None, description="The share of filled cells that are of their type."
    )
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
    issues_remaining: int | None = Field(
        description="Breaches of the stated rules. 0 is not yet clean."
    )
    rubric: Rubric | None
    metrics: Metrics

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dataset_info(self) -> dict[str, Any]:
        """The same facts in the form that clients of AutoClean-Ai read."""
        columns, rows, unique = self.column_info, self.row_count, self.metrics.uniqueness_ratio
        return {
            "shape": [rows, len(columns)],
            "columns": [c.name for c in columns],
            "dtypes": {c.name: c.type for c in columns},
            "null_counts": {c.name: c.missing for c in columns},
            "null_percentages": {c.name: round(100 * c.missing / (rows or 1), 2) for c in columns},
            "numeric_columns": [c.name for c in columns if c.type in _NUMBER_TYPES],
            "categorical_columns": [c.name for c in columns if c.type not in _NUMBER_TYPES],
            "duplicate_count": None if unique is None else round((1 - unique) * rows),
            "quality_score": self.metrics.data_quality_score,
        }

    def _text(self) -> str:
        status = f"{self.steps_left} steps left."
        if self.issues_remaining is not None:
            status = f"{self.issues_remaining} breaches of stated rules. {status}"
        if self.step_count == 0:
            if self.issues_remaining is not None:
                flagged = ", ".join(f"{c.name} {c.issues}" for c in self.column_info if c.issues)
                status += f"\nBy column: {flagged or 'none'}."
            names = list(self.dataset_preview[0]) if self.dataset_preview else []
            preview = grid(names, [list(row.values()) for row in self.dataset_preview])
            table = f"{self.row_count} rows, of which the first are:\n{preview}"
            return f"{self.brief}\n\n{GUIDE}\n\n{table}\n\n{status}"
        if page := self.inspection:
            more = f"Page {page.page} of {page.pages}. " if page.pages > 1 else ""
            return f"{grid(page.columns, page.rows)}\n{more}{self.steps_left} steps left."
        return self.feedback if self.done else f"{self.feedback} {status}"
