"""The actions that an agent can take on a table."""

from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from scrubgym.core.actions import Action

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
    "repair_text",
    "correct_values",
    "inspect",
    "undo",
    "submit",
]
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)
LEGACY_ACTION_TYPES = (
    "drop_nulls",
    "fill_nulls",
    "filter_rows",
    "drop_columns",
    "convert_types",
    "validate_email",
    "outlier_removal",
    "normalize",
    "revert",
)
"""The actions of AutoClean-Ai. They are accepted, but are in no schema that a model reads."""

MAX_CELLS = 20
"""How many single cells one action can set."""
MAX_ITEMS = 1000
"""How many entries a map, or a list of rows, can have."""


def _or_legacy(name: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    return name if name in LEGACY_ACTION_TYPES else validate(name)


class TableAction(Action):
    """One step in the tabular environment."""

    advice = (
        "An action's options go in `params`. `confidence`, from 0 to 1, is optional. "
        "Submit when the table is clean."
    )
    example: ClassVar = {"action_type": "inspect", "params": {"view": "problems"}}
    forfeit: ClassVar = {"action_type": "correct_values", "column": ""}
    submission: ClassVar = {"action_type": "submit"}
    tool_summary = "Take one action on the table."
    tool_arguments: ClassVar = {
        "action_type": "The action.",
        "column": "A column's name.",
        "column_index": "Or its position, from 0, leaving out `_row`.",
        "params": "The action's options.",
        "confidence": "From 0 to 1.",
        "reasoning": "Never graded.",
    }

    action_type: Annotated[ActionType, WrapValidator(_or_legacy)]
    column_index: int | None = Field(None, description="A position in `column_info`.")
    column: str | None = Field(None, description="A column's name. It wins over `column_index`.")
    params: dict[str, Any] | None = None
    confidence: float | None = Field(None, ge=0, le=1)
    reasoning: str | None = None


def act(action_type: ActionType, column: str | None = None, /, **params: Any) -> TableAction:
    """Build a table action. `column` names its column, and the keywords become its `params`."""
    return TableAction(action_type=action_type, column=column, params=params or None)
