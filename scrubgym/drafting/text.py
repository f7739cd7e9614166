"""Formats a recipe as YAML in a consistent style, with comments."""

import math
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

SpecKeys = dict[str, Any]
"""A part of a recipe, as the keys that will be written."""

_BARE = re.compile(r"[^\W_][\w ./+-]*(?<! )|-[0-9.]+|[./][\w./+-]*")
_WIDTH = 120


@dataclass(frozen=True)
class Draft:
    text: str
    doubts: tuple[str, ...] = ()
    """The warnings that the user should read before building the recipe."""
    dirt: str | None = None
    """A JSON report of the cells and rows that were already dirty."""


def safe_name(text: str, default: str) -> str:
    return re.sub(r"[\W_]+", "_", text).strip("_")[:40] or default


def from_folder(folder: Path, path: Path) -> str:
    """Return the path relative to `folder` if they are near, so that they can move together."""
    folder, path = folder.resolve(), path.resolve()
    near = [parent for parent in (folder, *folder.parents[:2]) if parent != parent.parent]
    return (
        Path(os.path.relpath(path, folder)) if any(map(path.is_relative_to, near)) else path
    ).as_posix()


def as_loaded(value: Any) -> Any:
    """Return the value as the recipe loader would read it back, with every scalar as text."""
    if isinstance(value, dict):
        return {key: as_loaded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_loaded, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def as_yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(k)}: {as_yaml(item)}" for k, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    if _BARE.fullmatch(text := as_loaded(value)):
        return str(text)
    style = "'" if text.isprintable() else '"'
    return yaml.safe_dump(text, default_style=style, allow_unicode=True, width=math.inf).strip()


def comment(text: str, indent: int = 0) -> list[str]:
    """Wrap text as YAML comments. A user's names may hold control characters, which are removed."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    return [f"{' ' * indent}# {line}" for line in textwrap.wrap(printable, 98 - indent)]


def entry_lines(name: str, keys: Mapping[str, Any], remark: str, width: int) -> Iterator[str]:
    """Yield a column's YAML, on one line if it fits and otherwise with one key on each line."""
    line = f"      {as_yaml(name) + ':':<{width}} {as_yaml(dict(keys))}"
    if len(line) <= _WIDTH:
        yield f"{line}  # {remark}"
        return
    yield f"      {as_yaml(name)}:  # {remark}"
    yield from _block(keys, 8)


def rule_lines(keys: Mapping[str, Any], remark: str) -> Iterator[str]:
    """Yield an entry of a table's `rules`, laid out as a column is."""
    if len(line := f"      - {as_yaml(dict(keys))}") <= _WIDTH:
        yield f"{line}  # {remark}"
        return
    first, *rest = _block(keys, 8)
    yield from (f"      - {first.lstrip()}  # {remark}", *rest)


def _block(keys: Mapping[str, Any], indent: int) -> Iterator[str]:
    for key, value in keys.items():
        start = f"{' ' * indent}{as_yaml(key)}:"
        if len(line := f"{start} {as_yaml(value)}") <= _WIDTH or isinstance(value, str):
            yield line
        elif not isinstance(value, dict):
            yield from _wrapped(start, map(as_yaml, value), "[]", indent)
        elif any(isinstance(item, dict) for item in value.values()):
            yield from (start, *_block(value, indent + 2))
        else:
            pairs = (f"{as_yaml(k)}: {as_yaml(v)}" for k, v in value.items())
            yield from _wrapped(start, pairs, "{}", indent)


def _wrapped(start: str, items: Iterable[str], brackets: str, indent: int) -> Iterator[str]:
    yield f"{start} {brackets[0]}"
    line = margin = " " * (indent + 1)
    for item in items:
        if len(line) + len(item) > _WIDTH - 2 and line.strip():
            yield line
            line = margin
        line += f" {item},"
    yield from (line, f"{' ' * indent}{brackets[1]}")
