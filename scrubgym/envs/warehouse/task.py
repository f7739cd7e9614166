"""The files and the stated rules of a warehouse task."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Goal = Literal["repair_warehouse", "write_cleaner"]

ANSWER = "answer.zip"
OUTPUT = "output.zip"
PROGRAM = "output.py"
CLEANER_SECONDS = 120


@dataclass(frozen=True)
class Terms:
    """A task's public rules. Each export describes itself in its own `schema.json`."""

    goal: Goal
    exports: tuple[str, ...]
    """The folder of each visible export, with its slash. That of a lone one is ''."""

    @classmethod
    def of(cls, rules: str) -> "Terms":
        stated = json.loads(rules)
        return cls(stated["goal"], tuple(stated["exports"]))


@dataclass(frozen=True)
class Solution:
    """A task's private rules."""

    graded: tuple[str, ...]
    """The folder of each export that is graded."""
    unscored: Mapping[str, tuple[int, ...]]
    """The ids of the rows that the evidence does not settle, by folder and table."""
    incidents: tuple[str, ...]
    """Each entry of the ledger, in words."""
    anomalies: tuple[str, ...]


def within(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files in a folder, named from that folder."""
    return {n.removeprefix(folder): data for n, data in files.items() if n.startswith(folder)}


def under(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {folder + name: data for name, data in files.items()}
