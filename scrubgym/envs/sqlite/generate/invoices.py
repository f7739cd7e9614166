"""Draws the basis of a reconciliation: its terms, its names, exchange rates and invoices."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import get_args

from scrubgym.core.streams import Stream
from scrubgym.envs.sqlite.domain_parents import PAYERS
from scrubgym.envs.sqlite.goals.books import Books, Invoice, Rate, payable
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.goals.terms import BusinessRule, OptionalRule, Terms
from scrubgym.envs.sqlite.levels import business_rules_at
from scrubgym.envs.sqlite.spec import ReconciliationSpec
from scrubgym.recipes.domains import domain_names, load_domain
from scrubgym.seeds.pools import pool
from scrubgym.seeds.variation import restyled_names
from scrubgym.tables.numbers import EXACT

_TABLES = {
    "rates": ("exchange_rates", "fx_rates", "rates"),
    "invoices": ("invoices", "bills", "receivables"),
    "payments": ("payments", "receipts", "remittances"),
    "refunds": ("refunds", "repayments", "reversals"),
    "report": ("reconciliation", "reconciliation_report", "settlement_report", "balances"),
}
_COLUMNS = {
    "invoice_id": ("invoice_id", "invoice_no"),
    "payment_id": ("payment_id", "payment_no"),
    "refund_id": ("refund_id", "refund_no"),
    "issued_on": ("issued_on", "invoice_date"),
    "paid_on": ("paid_on", "received_on", "value_date"),
    "refunded_on": ("refunded_on", "refund_date"),
    "reference": ("bank_reference", "transfer_ref"),
    "currency": ("currency", "currency_code"),
    "amount": ("amount", "gross_amount"),
    "status": ("status", "state"),
    "valid_from": ("valid_from", "effective_date"),
    "rate": ("rate", "fx_rate"),
    "item": ("item", "document"),
    "invoiced": ("invoiced", "billed"),
    "paid": ("paid", "received"),
    "refunded": ("refunded", "returned"),
    "balance": ("balance", "outstanding"),
    "outcome": ("outcome", "verdict"),
}
_DOLLARS = {"USD": 1, "EUR": 1.09, "GBP": 1.27, "CHF": 1.13, "CAD": 0.74, "SEK": 0.095, "PLN": 0.25}
_FOREIGN_SHARE = 0.3
_DAYS_BEFORE, _DAYS_AFTER = 170, 10
"""Invoices are issued in this span around the cut-off."""


@dataclass(frozen=True)
class Business:
    """A business that can issue any number of sets of invoices, all under the same terms."""

    goal: Reconciliation
    parties: Sequence[str]
    rows: tuple[int, int]

    @classmethod
    def drawn(cls, spec: ReconciliationSpec, rng: Stream) -> "Business":
        domain = rng.choice(spec.domains or domain_names())
        party, fake = PAYERS[domain]
        asked = spec.kinds if spec.level is None else business_rules_at(spec.level, rng)
        goal = Reconciliation(_terms(asked, rng), _names(party, rng))
        return cls(goal, pool(fake, rng.choice(load_domain(domain).locales)).tolist(), spec.rows)

    def books(self, rng: Stream) -> Books:
        """Draw exchange rates and invoices, with no payments yet."""
        terms, size = self.goal.terms, rng.randint(*self.rows)
        foreign = rng.sample([code for code in _DOLLARS if code != terms.currency], 3)
        parties = rng.sample(self.parties, min(size // 6, len(self.parties)))
        share = _FOREIGN_SHARE * ("currency" in terms)
        invoices = [
            Invoice(
                f"INV-{number}",
                rng.choice(parties),
                terms.cut_off + timedelta(rng.randint(-_DAYS_BEFORE, _DAYS_AFTER)),
                rng.choice(foreign) if rng.random() < share else terms.currency,
                payable(rng.randint(8_000, 900_000)),
                "posted",
            )
            for number in sorted(rng.sample(range(100_000, 1_000_000), size))
        ]
        return Books([rate for code in foreign for rate in _rates(code, terms, rng)], invoices)


def _terms(asked: Sequence[OptionalRule], rng: Stream) -> Terms:
    every: tuple[OptionalRule, ...] = get_args(OptionalRule)
    others = [rule for rule in every if rule != "currency"]
    chosen = asked or ["currency", *rng.sample(others, rng.randint(5, len(others)))]
    rules: list[BusinessRule] = [rule for rule in every if rule in chosen]
    return Terms(
        rules=(*rules, "rounding") if "currency" in rules else tuple(rules),
        currency=rng.choice(("USD", "EUR", "GBP")),
        void=rng.choice(("void", "cancelled", "annulled")),
        cut_off=date(2022, 1, 1) + timedelta(rng.randrange(3 * 365)),
        cut_off_day_counts=rng.random() < 0.5,
        doubles_share=rng.choice(("reference", "details")),
        rate_of=rng.choice(("day", "month")),
        tolerance=Decimal(rng.choice(("0.05", "0.25", "0.50", "1.00", "2.00", "5.00"))),
    )


def _names(party: str, rng: Stream) -> Mapping[str, str]:
    columns = {role: rng.choice(names) for role, names in _COLUMNS.items()} | {"party": party}
    styled = restyled_names(list(columns.values()), rng)
    tables = {role: rng.choice(names) for role, names in _TABLES.items()}
    return tables | {role: styled[name] for role, name in columns.items()}


def _rates(currency: str, terms: Terms, rng: Stream) -> Iterator[Rate]:
    """Yield rates from before the first invoice's month. `payable` relies on their last digit."""
    level = _DOLLARS[currency] / _DOLLARS[terms.currency]
    day = terms.cut_off - timedelta(_DAYS_BEFORE + 31)
    while day < terms.cut_off + timedelta(60):
        digits = round(level * 1000) * 10 + rng.choice((1, 3, 7, 9))
        yield Rate(currency, day, Decimal(digits).scaleb(-4, EXACT))
        day += timedelta(rng.randint(3, 16))
        level *= rng.uniform(0.98, 1.02)
