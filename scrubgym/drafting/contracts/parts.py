"""The base of the models that a contract's file is read into."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from scrubgym.drafting.contracts.clauses import Kind, Unsupported

_KINDS: dict[Kind, str] = {
    "bool": "bool.*",
    "int": "(?:u|big|small|tiny)?int(?:eger)?[0-9]*|long|short|year",
    "float": "(?:float|double|decimal|numeric|number|real).*",
    "datetime": "(?:datetime|timestamp).*",
    "date": "date",
    "text": "str(?:ing)?|text|n?(?:var)?char.*|uuid",
}


class Part(BaseModel):
    """Keys that state no rule, such as descriptions, are ignored."""

    model_config = ConfigDict(extra="ignore", frozen=True, defer_build=True)


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


Text = Annotated[str, BeforeValidator(_as_text)]
"""A scalar as the file has it. Numbers keep their digits, because the readers never parse them."""
Listed = BeforeValidator(_as_list)
"""Accepts one item in place of a list, and a key with nothing after it as an empty list."""
Names = Annotated[tuple[Text, ...], Listed]


def unreadable(name: str, column: object, error: ValidationError) -> Unsupported:
    """A custom test may take anything under a familiar name, and must not spoil the whole file."""
    reason = f"its `{error.errors()[0]['loc'][0]}` is not a plain value"
    return Unsupported(name, (column,) if isinstance(column, str) else (), reason)


def kind_of(type_name: str) -> Kind | None:
    """Return the column type for a type of SQL, pandas or Spark, if a recipe has one."""
    name = type_name.strip().lower().removesuffix("type")
    return next((kind for kind, names in _KINDS.items() if re.fullmatch(names, name)), None)
