"""The rows of a reconciliation, and its report, which is computed in Python without SQL."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, localcontext
from functools import cached_property
from typing import NamedTuple

from scrubgym.envs.sqlite.goals.terms import Terms
from scrubgym.tables.numbers import EXACT
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Table

CENT = Decimal("0.01")
_NOTHING = Decimal("0.00")


class Rate(NamedTuple):
    currency: str
    valid_from: date
    rate: Decimal


class Invoice(NamedTuple):
    id: str
    party: str
    day: date
    currency: str
    amount: Decimal
    status: str


class Payment(NamedTuple):
    id: str
    invoice: str | None
    reference: str
    day: date
    currency: str
    amount: Decimal
    status: str


class Refund(NamedTuple):
    id: str
    payment: str
    day: date
    amount: Decimal
    status: str


class Books(NamedTuple):
    rates: Sequence[Rate]
    invoices: Sequence[Invoice]
    payments: Sequence[Payment] = ()
    refunds: Sequence[Refund] = ()


class Line(NamedTuple):
    item: str
    invoiced: Decimal
    paid: Decimal
    refunded: Decimal
    balance: Decimal
    outcome: str


def table_of(rules: Rules, records: Iterable[Sequence[object]]) -> Table:
    rows = [["" if value is None else str(value) for value in record] for record in records]
    return Table.from_rows(list(rules.by_name), rows)


def payable(cents: int) -> Decimal:
    """Return the amount, plus a cent if converting it could give exactly half a cent.

    Floats round such a half either way, so correct SQL would be marked wrong. The last digit of
    every rate is 1, 3, 7 or 9, so only an odd multiple of 50.00 can give one.
    """
    return Decimal(cents + (cents % 10_000 == 5_000)).scaleb(-2, EXACT)


def _in_cents(figure: Decimal) -> Decimal:
    return figure.quantize(CENT) + _NOTHING  # The sum turns -0.00 into 0.00.


def reconcile(books: Books, terms: Terms) -> list[Line]:
    with localcontext(EXACT):
        return list(Accountant(books, terms).lines())


@dataclass(frozen=True)
class Accountant:
    books: Books
    terms: Terms

    def lines(self) -> Iterator[Line]:
        invoices = {invoice.id: invoice for invoice in self.books.invoices if self._counts(invoice)}
        payments = {payment.id: payment for payment in self._payments()}
        items = {p.id: p.invoice if p.invoice in invoices else p.id for p in payments.values()}

        paid: dict[str | None, Decimal] = defaultdict(Decimal)
        refunded: dict[str | None, Decimal] = defaultdict(Decimal)
        for payment in payments.values():
            paid[items[payment.id]] += self.worth(payment, payment.currency)
        for refund in self.books.refunds:
            if self._counts(refund) and (of := payments.get(refund.payment)):
                refunded[items[of.id]] += self.worth(refund, of.currency)

        due = {item: self.worth(invoice, invoice.currency) for item, invoice in invoices.items()}
        if "unmatched_items" in self.terms:
            due |= {payment: _NOTHING for payment, item in items.items() if item == payment}
        for item, invoiced in due.items():
            came, went = paid.get(item, _NOTHING), refunded.get(item, _NOTHING)
            balance = _in_cents(invoiced - came + went)
            invoiced, came, went = _in_cents(invoiced), _in_cents(came), _in_cents(went)
            outcome = self._outcome(balance, came > went) if item in invoices else "unmatched"
            yield Line(item, invoiced, came, went, balance, outcome)

    def worth(self, row: Invoice | Payment | Refund, currency: str) -> Decimal:
        if currency == self.terms.currency or "currency" not in self.terms:
            return row.amount
        worth = row.amount * self.rate(currency, row.day)
        return worth.quantize(CENT) if "rounding" in self.terms else worth

    def rate(self, currency: str, day: date) -> Decimal:
        day = day if self.terms.rate_of == "day" else day.replace(day=1)
        days, rates = self._quotes[currency]
        if not (earlier := bisect_right(days, day)):
            raise ValueError(f"There is no rate for {currency} on {day}.")
        return rates[earlier - 1]

    @cached_property
    def _quotes(self) -> dict[str, tuple[list[date], list[Decimal]]]:
        """For each currency, the days on which a rate starts, in order, and those rates."""
        quotes: dict[str, tuple[list[date], list[Decimal]]] = defaultdict(lambda: ([], []))
        for currency, valid_from, rate in sorted(self.books.rates):
            days, rates = quotes[currency]
            days.append(valid_from)
            rates.append(rate)
        return quotes

    def _counts(self, row: Invoice | Payment | Refund) -> bool:
        terms = self.terms
        if row.status == terms.void and "voided_rows" in terms:
            return False
        in_time = row.day < terms.cut_off or (row.day == terms.cut_off and terms.cut_off_day_counts)
        return in_time or "cut_off" not in terms

    def _payments(self) -> Iterable[Payment]:
        counted = filter(self._counts, self.books.payments)
        if "double_payments" not in self.terms:
            return counted
        first: dict[object, Payment] = {}
        for p in sorted(counted, key=lambda payment: (payment.day, payment.id)):
            details = (p.invoice, p.day, p.currency, p.amount)
            first.setdefault(p.reference if self.terms.doubles_share == "reference" else details, p)
        return first.values()

    def _outcome(self, balance: Decimal, some_paid: bool) -> str:
        margin = self.terms.tolerance if "tolerance" in self.terms else 0
        if balance > margin:
            return "partial" if some_paid and "partial_payments" in self.terms else "open"
        return "overpaid" if balance < -margin and "overpayments" in self.terms else "settled"
