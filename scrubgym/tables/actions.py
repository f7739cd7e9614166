"""What an agent can do to a table."""

from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

ActionType = Literal[
    "fix_missing_values",
    "remove_outliers",
    "standardize",
    "deduplicate",
    "remove_duplicates",
    "correct_types",
    "fill_dates",
    "handle_categories",
    "trim_strings",
    "correct_values",
    "inspect",
    "undo",
    "submit",
]
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)

MAX_CELLS = 20
"""How many single cells one action can set."""
MAX_ITEMS = 1000
"""How many entries a map, or a list of rows, can have."""


class TableAction(BaseModel):
    """One step in the tabular environment."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    action_type: ActionType
    column_index: int | None = Field(None, description="A position in `column_info`.")
    column: str | None = Field(None, description="A column's name. It wins over `column_index`.")
    params: dict[str, Any] | None = None
    confidence: float | None = Field(None, ge=0, le=1)
    reasoning: str | None = None
    session_id: str | None = None


def act(action_type: ActionType, column: str | None = None, /, **params: Any) -> TableAction:
    return TableAction(action_type=action_type, column=column, params=params or None)
