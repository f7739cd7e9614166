"""Grades a cleaned table as a table task. Its context tables must be unchanged."""

from dataclasses import replace

from scrubgym.core.bundle import Expectation, Private
from scrubgym.core.reuse import reusable
from scrubgym.envs.sqlite.goals.cleaning import Cleaning, unstored
from scrubgym.envs.sqlite.grade.rows import SOURCES_UNCHANGED, damage_to
from scrubgym.envs.sqlite.storage.reading import read_tables, table_task
from scrubgym.errors import UnreadableError
from scrubgym.expectations.alignment import Alignment, Units
from scrubgym.expectations.tables.alignment import aligned
from scrubgym.expectations.tables.key import AnswerKey
from scrubgym.expectations.tables.suite import table_suite
from scrubgym.tables.table import ROW, Table
from scrubgym.tables.task import ANSWER, TableTask


def suite(goal: Cleaning) -> tuple[Expectation, ...]:
    return (*table_suite(goal.rules), SOURCES_UNCHANGED)


def align(goal: Cleaning, given: bytes, private: Private, output: bytes) -> Alignment:
    task = table_task(given, goal.rules, goal.context)
    table, *context = read_tables(output, [goal.rules, *goal.context])
    if ROW in table.columns:
        table = unstored(table)
    elif len(table):
        raise UnreadableError(f"`{goal.rules.table}` has no {ROW} column, which it must keep")
    damage = damage_to(goal.context, list(task.context.values()), context)
    return as_table_task(task, private, table, damage)


def as_table_task(task: TableTask, private: Private, table: Table, *more: Units) -> Alignment:
    alignment = aligned(_answer_key(task, private), table)
    return replace(alignment, trials=tuple((*trial, *more) for trial in alignment.trials))


@reusable
def _answer_key(task: TableTask, private: Private) -> AnswerKey:
    return AnswerKey(task, task.rules, Table.from_csv(private.files[ANSWER]), private.ledger)
