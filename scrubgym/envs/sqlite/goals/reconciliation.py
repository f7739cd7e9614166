"""The reconciliation goal, which is a view that matches invoices with payments and refunds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from scrubgym.core.streams import Stream
from scrubgym.envs.sqlite.goals.terms import Terms
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.rules.kinds.reference import Reference

OUTCOMES = ("settled", "open", "partial", "overpaid", "unmatched")


def _money(name: str, least: float | None = None) -> Column:
    return Column(name, "money", min=least, decimals=2)


_INVOICE, _PAYMENT = Column("invoice_id", "id"), Column("payment_id", "id")
_CURRENCY = Column("currency", "text", pattern="[A-Z]{3}")
_AMOUNT, _STATUS = _money("amount", 0.01), Column("status", "text")

# Each table's columns, under the names of their roles.
_COLUMNS = {
    "rates": (_CURRENCY, Column("valid_from", "date"), Column("rate", "float", decimals=4)),
    "invoices": (
        *(_INVOICE, Column("party", "text"), Column("issued_on", "date")),
        *(_CURRENCY, _AMOUNT, _STATUS),
    ),
    "payments": (
        *(_PAYMENT, replace(_INVOICE, if_lost="empty"), Column("reference", "text")),
        *(Column("paid_on", "date"), _CURRENCY, _AMOUNT, _STATUS),
    ),
    "refunds": (
        *(Column("refund_id", "id"), _PAYMENT, Column("refunded_on", "date")),
        *(_AMOUNT, _STATUS),
    ),
    "report": (
        Column("item", "id", unique=True),
        *(_money("invoiced", 0), _money("paid", 0), _money("refunded", 0), _money("balance")),
        Column("outcome", "choice", values=OUTCOMES),
    ),
}


@dataclass(frozen=True)
class Reconciliation:
    terms: Terms
    names: Mapping[str, str]
    """What this task calls each table and column, by role."""
    goal: Literal["reconcile"] = "reconcile"

    @cached_property
    def sources(self) -> tuple[Rules, ...]:
        """The rules of rates, invoices, payments and refunds. A payment's invoice may not exist."""
        payment = self.names["payment_id"]
        of_payment = Reference(payment, self.names["payments"], payment)
        return (
            self._rules("rates", key_columns=2),
            self._rules("invoices"),
            self._rules("payments"),
            replace(self._rules("refunds"), relations=(of_payment,)),
        )

    @cached_property
    def report(self) -> Rules:
        return self._rules("report")

    def brief(self, rng: Stream) -> str:
        rates, invoices, payments, refunds = (f"`{rules.table}`" for rules in self.sources)
        columns = ", ".join(f"`{name}`" for name in self.report.by_name)
        rules = "\n".join(
            f"{number}. {rule}." for number, rule in enumerate(self.terms.describe(self.names), 1)
        )
        view, currency = f"`{self.report.table}`", self.terms.currency
        openings = (
            f"Create the view {view}, which reconciles {invoices} with {payments} and {refunds}, "
            f"in {currency}. Exchange rates are in {rates}. The view's columns are {columns}.",
            f"Reconcile {invoices} against {payments} and {refunds} in a view called {view}, with "
            f"the columns {columns}. Report in {currency}, using the exchange rates in {rates}.",
        )
        closings = (
            "The view is also run on other rows in the same four tables, and the worse result "
            "counts. Leave those tables as they are: a change to one counts as damage.",
            "Do not change the four tables, since a change counts as damage. The grader also "
            "fills them with other rows and runs your view again, and keeps the worse result.",
        )
        return f"{rng.choice(openings)}\n\nRules, in order:\n{rules}\n\n{rng.choice(closings)}"

    def _rules(self, role: str, key_columns: int = 1) -> Rules:
        columns = tuple(replace(column, name=self.names[column.name]) for column in _COLUMNS[role])
        return Rules(self.names[role], columns, tuple(c.name for c in columns[:key_columns]))
