"""A cleaned table is graded as a table task is. Its context tables must be as they were."""

from dataclasses import replace

from scrubgym.errors import UnreadableError
from scrubgym.expectations.lineup import Lineup, Units
from scrubgym.expectations.sqlite.rows import SOURCES_UNCHANGED, damage_to
from scrubgym.expectations.tables.key import AnswerKey
from scrubgym.expectations.tables.lineup import lined_up
from scrubgym.expectations.tables.suite import table_suite
from scrubgym.model.bundle import Expectation, Private
from scrubgym.model.serial import to_json
from scrubgym.model.sqlite.cleaning import Cleaning, unstored
from scrubgym.model.tables.table import ROW, Table
from scrubgym.model.tables.task import TableTask
from scrubgym.sandbox.reading import read_tables, table_task


def suite(goal: Cleaning) -> tuple[Expectation, ...]:
    return (*table_suite(goal.rules), SOURCES_UNCHANGED)


def line_up(goal: Cleaning, given: bytes, private: Private, output: bytes) -> Lineup:
    task = table_task(given, goal.rules, goal.context)
    table, *context = read_tables(output, [goal.rules, *goal.context])
    if ROW in table.columns:
        table = unstored(table)
    elif len(table):
        raise UnreadableError(f"`{goal.rules.table}` has no {ROW} column, which it must keep")
    damage = damage_to(goal.context, list(task.context.values()), context)
    return as_table_task(task, private, table, damage)


def as_table_task(task: TableTask, private: Private, table: Table, *more: Units) -> Lineup:
    lineup = lined_up(AnswerKey(task, replace(private, rules=to_json(task.rules))), table)
    return replace(lineup, trials=tuple((*trial, *more) for trial in lineup.trials))
