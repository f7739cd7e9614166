"""Converting dataclasses to and from JSON."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def to_json(value: object, *, brief: bool = False) -> str:
    """Serialize a value. `brief` omits the fields that hold None, so those must default to None."""
    shape: Any = type(value)
    return _adapter(shape).dump_json(value, exclude_none=brief).decode()


def from_json(shape: type[T], text: str | bytes) -> T:
    hashable: Any = shape
    value: T = _adapter(hashable).validate_json(text)
    return value
