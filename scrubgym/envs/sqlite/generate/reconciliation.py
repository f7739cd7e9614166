"""Draws a reconciliation task, which has a visible and a hidden set of books on the same terms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from scrubgym.core.bundle import Bundle, Seed
from scrubgym.core.ledger import Ledger, LedgerEntry
from scrubgym.core.streams import Stream
from scrubgym.envs.sqlite.generate.bundling import bundle
from scrubgym.envs.sqlite.generate.invoices import Business
from scrubgym.envs.sqlite.generate.scenarios import add_scenarios
from scrubgym.envs.sqlite.goals.books import Books, Line, reconcile, table_of
from scrubgym.envs.sqlite.goals.terms import BusinessRule
from scrubgym.envs.sqlite.grade.reconciliation import suite
from scrubgym.envs.sqlite.grade.rows import compared
from scrubgym.envs.sqlite.solver.reconciliation import create_view
from scrubgym.envs.sqlite.spec import ReconciliationSpec
from scrubgym.envs.sqlite.storage.writing import write_database
from scrubgym.envs.sqlite.task import ANSWER, Trial, hidden_file, report_file
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Table
from scrubgym.tables.task import TableSeed


@dataclass(frozen=True)
class ReconciliationMaker:
    plan: TaskPlan
    spec: ReconciliationSpec

    def seed(self) -> Seed:
        (rates, quoted), invoices, *_ = self._contents(self._issued())
        return TableSeed(*invoices, {rates.table: quoted}).packed()

    def corrupt(self, packed: Seed, rng: Stream) -> Bundle:
        """Draw the payments and refunds. The invoices are redrawn, which is faster than parsing."""
        goal, terms = self._business.goal, self._business.goal.terms
        books: dict[Trial, Books] = {
            "visible": add_scenarios(self._issued(), terms, rng.fork("visible")),
            "hidden": add_scenarios(self._business.books(rng), terms, rng.fork("hidden")),
        }
        reports = {trial: reconcile(rows, terms) for trial, rows in books.items()}
        visible = self._contents(books["visible"])

        tables = {hidden_file(rules.table): t for rules, t in self._contents(books["hidden"])}
        for trial, rows in books.items():
            tables[report_file(trial)] = table_of(goal.report, reports[trial])
            plain = reconcile(rows, terms.only())
            tables[report_file(trial, plain=True)] = table_of(goal.report, plain)
        entries = tuple(self._entry(rule, books, reports) for rule in terms.rules)
        return bundle(
            self.plan,
            goal,
            brief=goal.brief(self.plan.stream("wording")),
            given=write_database(visible),
            answers={
                ANSWER: write_database(visible, create_view(goal)),
                **{name: table.to_csv(ids=False) for name, table in tables.items()},
            },
            ledger=Ledger(entries, own_mix=bool(self.spec.kinds)),
            suite=suite(goal),
        )

    @cached_property
    def _business(self) -> Business:
        return Business.drawn(self.spec, self.plan.stream("business"))

    def _issued(self) -> Books:
        return self._business.books(self.plan.stream("seed"))

    def _contents(self, books: Books) -> list[tuple[Rules, Table]]:
        records: Iterable[Iterable[tuple[object, ...]]] = books
        pairs = zip(self._business.goal.sources, records, strict=True)
        return [(rules, table_of(rules, rows)) for rules, rows in pairs]

    def _entry(
        self, rule: BusinessRule, books: Mapping[Trial, Books], reports: Mapping[Trial, list[Line]]
    ) -> LedgerEntry:
        """Record the units that are wrong without this rule. Each trial must have some."""
        goal, units = self._business.goal, []
        for trial, report in reports.items():
            without = reconcile(books[trial], goal.terms.without(rule))
            lines_of = {line.item: line for line in report}
            same = {line.item for line in without if line == lines_of.get(line.item)}
            lax, right = (
                table_of(goal.report, (line for line in lines if line.item not in same))
                for lines in (without, report)
            )
            if not (decided := compared(goal.report, lax, lax, right).units):
                raise Redraw(f"no {trial} row exercises the rule {rule}; raise `rows`", [rule])
            units += decided
        places, _, dirty, clean, _ = zip(*units, strict=True)
        return LedgerEntry(rule, goal.report.table, "restore", (), places, clean, dirty)
