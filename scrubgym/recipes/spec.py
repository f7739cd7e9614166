"""The base of every part of a recipe. Unknown keys are refused, and errors carry their path."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)

from scrubgym.errors import suggest
from scrubgym.tables.text import tidy

Key = str | int


class SpecError(ValueError):
    """Raised by a validator. `path` leads from the part being validated to the key at fault."""

    def __init__(self, message: str, *path: Key) -> None:
        super().__init__(message)
        self.path = path


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict) and cls.model_config.get("extra") == "forbid":
            for key in data:
                if key not in cls.model_fields:
                    raise SpecError(f"unknown key {key!r}. {suggest(key, cls.model_fields)}", key)
        return data


def doc(description: str, default: Any = None, **limits: Any) -> Any:
    """An optional field, with the description that editors show."""
    return Field(default, description=description, **limits)


def _file_safe(name: str) -> str:
    if not (name.replace("_", "").replace("-", "").isalnum() and len(name) <= 60):
        raise ValueError("a name becomes a file name, so use up to 60 letters, digits, _ and -")
    return name


def _plain(label: str) -> str:
    if not label or label != tidy(label):
        raise ValueError(f"{label!r} is empty or has stray whitespace")
    return label


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(_file_safe)]

# The loader reads every scalar as text, where an editor's YAML parser sees numbers and booleans.
Label = Annotated[
    str,
    Field(max_length=200),
    AfterValidator(_plain),
    WithJsonSchema({"type": ["string", "number", "boolean"]}),
]
OneOrMore = Annotated[
    tuple[str, ...],
    BeforeValidator(_listed),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}}),
]
