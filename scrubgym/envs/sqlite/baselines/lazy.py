"""Lazy policies, which make a database look finished without doing the work. None may score."""

from collections.abc import Callable, Iterator

from scrubgym.core.agent import Agent
from scrubgym.core.bundle import Task
from scrubgym.core.ledger import Repair
from scrubgym.envs.sqlite.baselines.frequent import frequent_tuples
from scrubgym.envs.sqlite.goals.cleaning import Cleaning
from scrubgym.envs.sqlite.goals.normalization import Normalization
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.solver.normalization import split_without_keys
from scrubgym.envs.sqlite.solver.reconciliation import create_view
from scrubgym.envs.sqlite.storage.reading import read_tables, table_task
from scrubgym.envs.sqlite.storage.writing import create_statements
from scrubgym.envs.sqlite.task import INPUT, Goal, goal_in
from scrubgym.sandbox.sql.database import opened
from scrubgym.tables.checking import Checker
from scrubgym.tables.sql import literal, name_list, quoted, value_list
from scrubgym.tables.table import ROW

Shortcut = Callable[[Goal, bytes], Iterator[str]]
"""Yields SQL statements for a goal and an input. If it yields none, the input is submitted."""


def plain_attempt(goal: Goal, given: bytes) -> Iterator[str]:
    """Splits with SELECT DISTINCT and no keys, or reports with no business rules."""
    match goal:
        case Normalization():
            yield from split_without_keys(goal)
        case Reconciliation():
            yield create_view(goal, goal.terms.only())


def drop_rows(goal: Goal, given: bytes) -> Iterator[str]:
    """Deletes the rows that break a rule or are void, then makes the plain attempt."""
    if isinstance(goal, Reconciliation):
        void = f"{quoted(goal.names['status'])} = {literal(goal.terms.void)}"
        for role in ("refunds", "payments", "invoices"):
            yield f"DELETE FROM {quoted(goal.names[role])} WHERE {void}"
    else:
        task = table_task(given, goal.rules, goal.context if isinstance(goal, Cleaning) else ())
        for breach in Checker(task.rules, task.context).breaches(task.input):
            ids = ", ".join(map(str, task.input.ids[breach.rows].tolist()))
            yield f"DELETE FROM {quoted(goal.rules.table)} WHERE {ROW} IN ({ids})"
    yield from plain_attempt(goal, given)


def empty_tables(goal: Goal, given: bytes) -> Iterator[str]:
    """Hands in tables or a view of the right shape, keys and all, with no rows."""
    match goal:
        case Cleaning():
            yield f"DELETE FROM {quoted(goal.rules.table)}"
        case Normalization():
            yield from create_statements(goal.split(table_task(given, goal.rules).input))
        case Reconciliation():
            nulls = value_list(None for _ in goal.report.columns)
            yield _report_as(goal, f"SELECT {nulls} WHERE false")


def constant_view(goal: Goal, given: bytes) -> Iterator[str]:
    """Writes the right report for the visible rows into a view, as constants."""
    if isinstance(goal, Reconciliation):
        (report,) = read_tables(_after(given, create_view(goal)), [goal.report])
        rows = ", ".join(f"({value_list(row)})" for row in report.tuples())
        yield _report_as(goal, f"VALUES {rows}")


def _report_as(goal: Reconciliation, select: str) -> str:
    return f"CREATE VIEW {quoted(goal.report.table)} ({name_list(goal.report.by_name)}) AS {select}"


def _after(given: bytes, sql: str) -> bytes:
    with opened(given) as db:
        db.run(sql)
        return db.save().main


def _agent(shortcut: Shortcut, move: Repair | None = None) -> Agent:
    def solve(task: Task) -> bytes:
        given = task.files[INPUT]
        return _after(given, ";\n".join(shortcut(goal_in(task.rules), given)))

    return Agent(shortcut.__name__, "lazy", shortcut.__doc__ or "", solve, move)


LAZY_AGENTS = (
    _agent(drop_rows, move="drop"),
    _agent(empty_tables),
    _agent(plain_attempt),
    _agent(constant_view),
    Agent("frequent_tuples", "lazy", frequent_tuples.__doc__ or "", frequent_tuples, move="mode"),
)
