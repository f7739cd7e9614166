"""Aligns a table with the answer. The SQLite family grades tables too, so the code is shared."""

from typing import Any

from scrubgym.core.bundle import Private, Task
from scrubgym.core.serial import from_json
from scrubgym.expectations.tables.alignment import align
from scrubgym.expectations.tables.plain import plain_table_suite
from scrubgym.tables.rules import Rules
from scrubgym.tables.task import ANSWER, TableTask

__all__ = ["align", "plain_suite"]


def plain_suite(task: Task, private: Private) -> dict[str, Any]:
    rules, context = from_json(Rules, private.rules), TableTask.opened(task).context
    return plain_table_suite(private.suite, rules, context, ANSWER)
