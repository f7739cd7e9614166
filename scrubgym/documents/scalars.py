"""Converts numbers and booleans to and from strings. Other values convert to None."""

import re
from decimal import Decimal

from scrubgym.documents.values import JsonValue

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,39})(\.[0-9]{1,40})?")


def is_number(value: JsonValue) -> bool:
    return type(value) in (int, Decimal)


def spelt_number(value: JsonValue) -> str | None:
    return f"{Decimal(value):f}" if is_number(value) else None


def read_number(value: JsonValue) -> int | Decimal | None:
    if not (isinstance(value, str) and (match := _PLAIN_NUMBER.fullmatch(value))):
        return None
    return Decimal(value) if match[1] else int(value)


def spelt_boolean(value: JsonValue) -> str | None:
    return str(value).lower() if isinstance(value, bool) else None


def read_boolean(value: JsonValue) -> bool | None:
    return {"true": True, "false": False}.get(value) if isinstance(value, str) else None
