"""Aligns a table with the answer. The SQLite family grades tables too, so the code is shared."""

from typing import Any

from scrubgym.core.bundle import Private, Task
from scrubgym.core.serial import from_json
from scrubgym.expectations.alignment import Alignment
from scrubgym.expectations.tables.alignment import aligned
from scrubgym.expectations.tables.key import AnswerKey
from scrubgym.expectations.tables.plain import plain_table_suite
from scrubgym.tables.files.outputs import read_output
from scrubgym.tables.rules import Rules
from scrubgym.tables.task import ANSWER, TableTask


def align(task: Task, private: Private, output: bytes) -> Alignment:
    key = AnswerKey.of(TableTask.opened(task), private)
    return aligned(key, read_output(output, len(key.task.input)))


def plain_suite(task: Task, private: Private) -> dict[str, Any]:
    rules, context = from_json(Rules, private.rules), TableTask.opened(task).context
    return plain_table_suite(private.suite, rules, context, ANSWER)
