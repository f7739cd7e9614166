"""The reference solver. It looks before it writes, so that a transcript shows its evidence."""

from collections.abc import Generator, Iterator

from scrubgym.agents.sqlite.mending import mend
from scrubgym.agents.sqlite.splitting import split
from scrubgym.agents.sqlite.views import create_view
from scrubgym.model.bundle import Task
from scrubgym.model.sqlite.actions import SqlAction
from scrubgym.model.sqlite.cleaning import Cleaning
from scrubgym.model.sqlite.normalization import Normalization
from scrubgym.model.sqlite.reconciliation import Reconciliation
from scrubgym.model.sqlite.sql import quoted
from scrubgym.model.sqlite.task import INPUT, goal_in
from scrubgym.sandbox.reading import table_task


def reference(task: Task) -> Generator[SqlAction, object, None]:
    for query in _queries(task):
        yield SqlAction(query=query)
    yield SqlAction(submit=True)


def _queries(task: Task) -> Iterator[str]:
    match goal := goal_in(task.rules):
        case Cleaning():
            yield _peek(goal.rules.table)
            yield from mend(table_task(task.files[INPUT], goal.rules, goal.context))
        case Normalization():
            yield _peek(goal.rules.table)
            flat = table_task(task.files[INPUT], goal.rules)
            clean = yield from mend(flat)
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
