"""Quoting SQL names and values. Everything from a recipe or from data must go through here."""

import string
from collections.abc import Iterable

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: str | None) -> str:
    return "NULL" if value is None else "'" + value.replace("'", "''") + "'"


def name_list(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def value_list(values: Iterable[str | None]) -> str:
    return ", ".join(map(literal, values))


def folded(name: str) -> str:
    """Normalize a name's case as SQLite does when it compares names, which is for ASCII only."""
    return name.translate(_ASCII_LOWER)
