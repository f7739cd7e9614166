"""A view is run on the visible rows and then on hidden ones. Each run is a trial."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

from scrubgym.expectations.lineup import Lineup, same_as_answer
from scrubgym.expectations.sqlite.rows import SOURCES_UNCHANGED, compared, damage_to, units_of
from scrubgym.expectations.tables.suite import public_half, suite_values
from scrubgym.model.bundle import Expectation, Private
from scrubgym.model.sqlite.reconciliation import Reconciliation
from scrubgym.model.sqlite.sql import quoted
from scrubgym.model.sqlite.task import Trial, hidden_file, report_file
from scrubgym.model.tables.rules import Rules
from scrubgym.model.tables.table import Table
from scrubgym.sandbox.database import opened
from scrubgym.sandbox.pool import SqlError
from scrubgym.sandbox.reading import Reader, read_tables
from scrubgym.sandbox.writing import create_statements, fill

_TRIALS: tuple[Trial, ...] = get_args(Trial)


def suite(goal: Reconciliation) -> tuple[Expectation, ...]:
    reports = (
        same_as_answer(_name_of(trial), f"the report on the {trial} rows equals the answer")
        for trial in _TRIALS
    )
    return (*public_half(goal.report), *reports, SOURCES_UNCHANGED)


def line_up(goal: Reconciliation, given: bytes, private: Private, output: bytes) -> Lineup:
    def stored(name: str) -> Table:
        return Table.from_csv(private.files[name])

    visible, *sources = read_tables(output, [goal.report, *goal.sources])
    damage = damage_to(goal.sources, read_tables(given, goal.sources), sources)
    hidden_rows = [(rules, stored(hidden_file(rules.table))) for rules in goal.sources]
    reports = (visible, _report_on(hidden_rows, goal.report, output))

    trials = []
    for trial, got in zip(_TRIALS, reports, strict=True):
        plain, want = stored(report_file(trial, plain=True)), stored(report_file(trial))
        units = list(compared(goal.report, plain, got, want))
        trials.append((units_of(_name_of(trial), units, private.ledger), damage))

    (item,) = goal.report.key
    lost = set(stored(report_file("visible"))[item]) - set(visible.columns.get(item, ()))
    values = partial(suite_values, goal.report, visible, {})
    return Lineup(tuple(trials), values, rows_lost=len(lost))


def _report_on(contents: Sequence[tuple[Rules, Table]], report: Rules, output: bytes) -> Table:
    """The source tables are made anew, which rids them of any trigger. All else is kept."""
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
