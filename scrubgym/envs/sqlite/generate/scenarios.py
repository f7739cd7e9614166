"""The payment scenarios of invoices. In each, some rule or its boundary decides the result.

Scenarios are used whether or not their rule is in force, so applying a rule that the brief does not
state is wrong too. Only those that would make no sense without their rule are left out.
"""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal, localcontext
from itertools import count, cycle

from scrubgym.core.streams import Stream
from scrubgym.envs.sqlite.goals.books import (
    CENT,
    Accountant,
    Books,
    Invoice,
    Payment,
    Refund,
    payable,
)
from scrubgym.envs.sqlite.goals.terms import BusinessRule, Terms
from scrubgym.tables.numbers import EXACT


class _Bookkeeper:
    """Enters payments and refunds. Ids are random, so they reveal nothing about the scenario."""

    def __init__(self, books: Books, terms: Terms, rng: Stream) -> None:
        self.terms, self.rng = terms, rng
        self.invoices = {invoice.id: invoice for invoice in books.invoices}
        self.payments: list[Payment] = []
        self.refunds: list[Refund] = []
        self.accountant = Accountant(books, terms)
        self._numbers = iter(rng.sample(range(100_000, 1_000_000), 8 * len(books.invoices)))

    def pay(
        self,
        invoice: Invoice,
        percent: int = 100,
        *,
        short_by: Decimal | None = None,
        day: date | None = None,
        status: str = "cleared",
    ) -> Payment:
        """Enter a payment. One with `short_by` is in the report's currency, to keep it exact."""
        currency, due = invoice.currency, invoice.amount
        if short_by is not None or self.rng.random() < 0.3:
            currency, due = self.terms.currency, self.accountant.worth(invoice, invoice.currency)
        amount = payable(int((due - (short_by or 0)) * percent))
        day = day or self._soon_after(invoice.day)
        return self.enter(Payment("", invoice.id, self.reference(), day, currency, amount, status))

    def enter(self, payment: Payment) -> Payment:
        self.payments.append(payment._replace(id=f"PAY-{next(self._numbers)}"))
        return self.payments[-1]

    def refund(
        self, payment: Payment, percent: int, *, day: date | None = None, status: str = "cleared"
    ) -> None:
        amount, day = payable(int(payment.amount * percent)), day or self._soon_after(payment.day)
        self.refunds.append(Refund(f"REF-{next(self._numbers)}", payment.id, day, amount, status))

    def reference(self) -> str:
        return f"TR{next(self._numbers)}"

    def some(self) -> int:
        return self.rng.randint(20, 80)

    def _soon_after(self, day: date) -> date:
        return day + timedelta(self.rng.randint(0, 20))


Scenario = Callable[[_Bookkeeper, Invoice], object]


def _unpaid(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    pass


def _instalments(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    first = bookkeeper.pay(invoice, share := bookkeeper.some())
    bookkeeper.pay(invoice, 100 - share, day=first.day + timedelta(bookkeeper.rng.randint(1, 14)))


def _equal_instalments(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    """Pay two equal halves, which are duplicates by their details but not by their reference."""
    bookkeeper.enter(bookkeeper.pay(invoice, 50)._replace(reference=bookkeeper.reference()))


def _entered_twice(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    first = bookkeeper.pay(invoice)
    delay = bookkeeper.rng.randint(0, 3) * (bookkeeper.terms.doubles_share == "reference")
    bookkeeper.enter(first._replace(day=first.day + timedelta(delay)))


def _rounded_down_twice(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    """Make two foreign payments whose rounded-off fractions would add up to another cent."""
    currency = bookkeeper.rng.choice(bookkeeper.accountant.books.rates).currency
    rate = bookkeeper.accountant.rate(currency, invoice.day)
    due = bookkeeper.accountant.worth(invoice, invoice.currency)
    for percent in (30, 70):
        cents = next(n for n in count(int(due / rate * percent)) if 30 < n * rate % 1 * 100 < 45)
        details = (invoice.day, currency, payable(cents), "cleared")
        bookkeeper.enter(Payment("", invoice.id, bookkeeper.reference(), *details))


def _at_the_tolerance(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    bookkeeper.pay(invoice, short_by=bookkeeper.terms.tolerance * bookkeeper.rng.choice((1, 1, -1)))


def _past_the_tolerance(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    bookkeeper.pay(
        invoice, short_by=(bookkeeper.terms.tolerance + CENT) * bookkeeper.rng.choice((1, -1))
    )


def _at_the_cut_off(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    bookkeeper.pay(invoice, day=max(invoice.day, bookkeeper.terms.cut_off))


def _refunded_late(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    payment = bookkeeper.pay(invoice)
    bookkeeper.refund(
        payment, bookkeeper.some(), day=max(payment.day, bookkeeper.terms.cut_off) + timedelta(1)
    )


def _refunded_twice(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    """Refund a payment twice, so that joining before summing would count the payment twice."""
    payment = bookkeeper.pay(invoice)
    bookkeeper.refund(payment, bookkeeper.some() // 2)
    bookkeeper.refund(payment, bookkeeper.some() // 2)


def _misaddressed(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    named = bookkeeper.rng.choice((None, invoice.id[:-1]))
    bookkeeper.payments[-1] = payment = bookkeeper.pay(invoice)._replace(invoice=named)
    if bookkeeper.rng.random() < 0.3:
        bookkeeper.refund(payment, bookkeeper.some())


def _void_invoice(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    bookkeeper.invoices[invoice.id] = invoice._replace(status=bookkeeper.terms.void)
    if bookkeeper.rng.random() < 0.5:
        bookkeeper.pay(invoice)


def _void_payment(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    voided = bookkeeper.pay(invoice, status=bookkeeper.terms.void)
    if bookkeeper.rng.random() < 0.5:
        bookkeeper.refund(voided, bookkeeper.some())
    # The payment is re-entered. Deduplicating before dropping void rows could keep the wrong one.
    else:
        bookkeeper.enter(voided._replace(status="cleared"))


def _void_refund(bookkeeper: _Bookkeeper, invoice: Invoice) -> None:
    bookkeeper.refund(bookkeeper.pay(invoice), bookkeeper.some(), status=bookkeeper.terms.void)


# Each scenario, its weight, and the rule without which it is left out.
_SCENARIOS: tuple[tuple[Scenario, int, BusinessRule | None], ...] = (
    (lambda bookkeeper, invoice: bookkeeper.pay(invoice), 5, None),
    (lambda bookkeeper, invoice: bookkeeper.pay(invoice, bookkeeper.some()), 2, None),
    (lambda bookkeeper, invoice: bookkeeper.pay(invoice, 100 + bookkeeper.some()), 2, None),
    (
        lambda bookkeeper, invoice: bookkeeper.refund(bookkeeper.pay(invoice), bookkeeper.some()),
        1,
        None,
    ),
    (lambda bookkeeper, invoice: bookkeeper.refund(bookkeeper.pay(invoice), 100), 1, None),
    (_unpaid, 1, None),
    (_instalments, 2, None),
    (_equal_instalments, 1, None),
    (_at_the_tolerance, 2, None),
    (_past_the_tolerance, 1, None),
    (_at_the_cut_off, 1, None),
    (_refunded_late, 1, None),
    (_refunded_twice, 1, None),
    (_misaddressed, 2, None),
    (_rounded_down_twice, 2, "rounding"),
    (_entered_twice, 2, "double_payments"),
    (_void_invoice, 1, "voided_rows"),
    (_void_payment, 2, "voided_rows"),
    (_void_refund, 1, "voided_rows"),
)


def add_scenarios(books: Books, terms: Terms, rng: Stream) -> Books:
    """Assign a scenario to each invoice. They are cycled, not sampled, so that none is missed."""
    scenarios = [
        scenario
        for scenario, weight, rule in _SCENARIOS
        if rule is None or rule in terms
        for _ in range(weight)
    ]
    bookkeeper = _Bookkeeper(books, terms, rng)
    with localcontext(EXACT):
        for invoice, scenario in zip(
            rng.sample(books.invoices, len(books.invoices)), cycle(scenarios)
        ):
            scenario(bookkeeper, invoice)
    invoices = list(bookkeeper.invoices.values())
    return Books(books.rates, invoices, sorted(bookkeeper.payments), sorted(bookkeeper.refunds))
