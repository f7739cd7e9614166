"""Grades a view on the visible rows and then on hidden ones. Each run is a trial."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

from scrubgym.core.bundle import Expectation, Private
from scrubgym.core.reuse import reusable
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.grade.rows import SOURCES_UNCHANGED, compared, damage_to, units_of
from scrubgym.envs.sqlite.storage.reading import Reader, read_tables
from scrubgym.envs.sqlite.storage.writing import create_statements, fill
from scrubgym.envs.sqlite.task import Trial, hidden_file, report_file
from scrubgym.expectations.alignment import Alignment, same_as_answer
from scrubgym.expectations.tables.suite import public_half, suite_values
from scrubgym.sandbox.sql.database import opened
from scrubgym.sandbox.sql.pool import SqlError
from scrubgym.tables.rules import Rules
from scrubgym.tables.sql import quoted
from scrubgym.tables.table import Table

_TRIALS: tuple[Trial, ...] = get_args(Trial)


def suite(goal: Reconciliation) -> tuple[Expectation, ...]:
    reports = (
        same_as_answer(_name_of(trial), f"the report on the {trial} rows equals the answer")
        for trial in _TRIALS
    )
    return (*public_half(goal.report), *reports, SOURCES_UNCHANGED)


def align(goal: Reconciliation, given: bytes, private: Private, output: bytes) -> Alignment:
    def stored(name: str) -> Table:
        return Table.from_csv(private.files[name])

    visible, *sources = read_tables(output, [goal.report, *goal.sources])
    damage = damage_to(goal.sources, _given_sources(goal, given), sources)
    hidden_rows = [(rules, stored(hidden_file(rules.table))) for rules in goal.sources]
    reports = (visible, _report_on(hidden_rows, goal.report, output))

    trials = []
    for trial, got in zip(_TRIALS, reports, strict=True):
        plain, want = stored(report_file(trial, plain=True)), stored(report_file(trial))
        units, unlisted = compared(goal.report, plain, got, want)
        trials.append((units_of(_name_of(trial), units, unlisted, private.ledger), damage))

    (item,) = goal.report.key
    lost = set(stored(report_file("visible"))[item]) - set(visible.columns.get(item, ()))
    values = partial(suite_values, goal.report, visible, {})
    return Alignment(tuple(trials), values, rows_lost=len(lost))


@reusable
def _given_sources(goal: Reconciliation, given: bytes) -> Sequence[Table]:
    return read_tables(given, goal.sources)


def _report_on(contents: Sequence[tuple[Rules, Table]], report: Rules, output: bytes) -> Table:
    """Run the output's view on other rows.

    The source tables are recreated, which removes any triggers on them. All else is kept.
    """
    statements = create_statements(contents)
    try:
        with opened(output) as db:
            before = Reader(db)
            found = [(before.type_of(rules.table), quoted(rules.table)) for rules, _ in contents]
            drops = [f"DROP {kind} {name}" for kind, name in found if kind]
            db.run(";\n".join([*drops, *statements]))
            fill(db, contents)
            return Reader(db).table(report)
    except SqlError as error:
        raise SqlError(f"on the hidden rows, {error}") from None


def _name_of(trial: Trial) -> str:
    return f"({trial} report)"
