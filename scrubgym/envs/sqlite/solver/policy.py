"""The reference solver. It queries before it writes, so that a transcript shows its evidence."""

from collections.abc import Generator, Iterator

from scrubgym.core.bundle import Task
from scrubgym.envs.sqlite.env.actions import SqlAction
from scrubgym.envs.sqlite.goals.cleaning import Cleaning
from scrubgym.envs.sqlite.goals.normalization import Normalization
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.solver.cleaning import repair_queries
from scrubgym.envs.sqlite.solver.normalization import split
from scrubgym.envs.sqlite.solver.reconciliation import create_view
from scrubgym.envs.sqlite.storage.reading import table_task
from scrubgym.envs.sqlite.task import INPUT, goal_in
from scrubgym.tables.sql import quoted


def reference(task: Task) -> Generator[SqlAction, object, None]:
    for query in queries(task):
        yield SqlAction(query=query)
    yield SqlAction(submit=True)


def queries(task: Task) -> Iterator[str]:
    match goal := goal_in(task.rules):
        case Cleaning():
            yield _peek(goal.rules.table)
            yield from repair_queries(table_task(task.files[INPUT], goal.rules, goal.context))
        case Normalization():
            yield _peek(goal.rules.table)
            flat = table_task(task.files[INPUT], goal.rules)
            clean = yield from repair_queries(flat)
            yield split(goal, clean)
            yield "PRAGMA foreign_key_check"
        case Reconciliation():
            yield from (_peek(rules.table) for rules in goal.sources)
            yield from _survey(goal)
            yield create_view(goal)
            outcome, balance = (quoted(goal.names[role]) for role in ("outcome", "balance"))
            yield (
                f"SELECT {outcome}, count(*), min({balance}), max({balance}) "
                f"FROM {quoted(goal.report.table)} GROUP BY 1"
            )


def _peek(table: str) -> str:
    return f"SELECT * FROM {quoted(table)} LIMIT 5"


def _survey(goal: Reconciliation) -> Iterator[str]:
    names = {role: quoted(name) for role, name in goal.names.items()}
    queries = (
        "SELECT {status}, {currency}, count(*), max({paid_on}) FROM {payments} GROUP BY 1, 2",
        "SELECT count(*), count(DISTINCT {reference}), count({invoice_id}), "
        "sum({invoice_id} IN (SELECT {invoice_id} FROM {invoices})) AS matched FROM {payments}",
    )
    return (query.format_map(names) for query in queries)
