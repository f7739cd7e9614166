"""The business rules of a reconciliation, and their wording."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Literal

OptionalRule = Literal[
    "voided_rows",
    "cut_off",
    "double_payments",
    "currency",
    "unmatched_items",
    "tolerance",
    "partial_payments",
    "overpayments",
]
BusinessRule = Literal[OptionalRule, "rounding"]
"""`rounding` comes with `currency`, since nothing else leaves fractions of a cent."""


@dataclass(frozen=True)
class Terms:
    """The rules that are in force, and the parameters of every rule, whether in force or not."""

    rules: tuple[BusinessRule, ...]
    currency: str
    void: str
    """The status of a voided row."""
    cut_off: date
    cut_off_day_counts: bool
    doubles_share: Literal["reference", "details"]
    rate_of: Literal["day", "month"]
    tolerance: Decimal

    def __contains__(self, rule: BusinessRule) -> bool:
        return rule in self.rules

    def only(self, *rules: BusinessRule) -> "Terms":
        return replace(self, rules=tuple(rule for rule in self.rules if rule in rules))

    def without(self, rule: BusinessRule) -> "Terms":
        return self.only(*(other for other in self.rules if other != rule))

    def describe(self, names: Mapping[str, str]) -> list[str]:
        """Return the wording of each rule, in the order in which the rules apply."""
        marked = {role: f"`{name}`" for role, name in names.items()}
        return [
            line.format_map(marked) for line in (*self._rows(), *self._sums(), *self._outcome())
        ]

    def _rows(self) -> Iterator[str]:
        if "voided_rows" in self:
            yield f"An invoice, payment or refund whose {{status}} is '{self.void}' does not count"
        if "cut_off" in self:
            late = "after" if self.cut_off_day_counts else "on or after"
            yield f"An invoice, payment or refund dated {late} {self.cut_off} does not count"
        if "double_payments" in self:
            shared = {
                "reference": "{reference}",
                "details": "{invoice_id}, {paid_on}, {currency} and {amount}",
            }[self.doubles_share]
            yield (
                f"Of the payments that count so far, those with the same {shared} are one payment "
                "entered twice. Only the first counts, by {paid_on} and then by {payment_id}"
            )
        yield "A refund counts only if its payment counts. It is in that payment's currency"

    def _sums(self) -> Iterator[str]:
        if "currency" in self:
            day = "its own row's date"
            day = day if self.rate_of == "day" else f"the first day of the month of {day}"
            yield (
                f"Each {{amount}} that is not in {self.currency} is multiplied by its currency's "
                f"{{rate}} with the latest {{valid_from}} on or before {day}"
            )
        if "rounding" in self:
            yield (
                "Each converted amount is rounded to the nearest cent, halves away from zero, "
                "before it is added to or taken from any other"
            )
        yield (
            "Each invoice that counts has one row. {item} is its {invoice_id}, {invoiced} its "
            "amount, {paid} the sum of its payments and {refunded} the sum of their refunds. "
            "A sum of nothing is 0"
        )
        unmatched = "A payment that counts, but names no invoice that counts,"
        if "unmatched_items" in self:
            yield (
                f"{unmatched} has a row of its own, with its refunds. {{item}} is its "
                "{payment_id}, {invoiced} is 0, and {outcome} is always 'unmatched'"
            )
        else:
            yield f"{unmatched} is left out"
        yield "{balance} is {invoiced} - {paid} + {refunded}, to the cent"

    def _outcome(self) -> Iterator[str]:
        margin = self.tolerance if "tolerance" in self else 0
        cases = [f"'open' where {{balance}} is above {margin}"]
        if "partial_payments" in self:
            cases += ["but 'partial' if {paid} is then above {refunded}"]
        if "overpayments" in self:
            cases += [f"'overpaid' where {{balance}} is below {-margin}"]
        yield f"An invoice's {{outcome}} is {', '.join(cases)}, and otherwise 'settled'"
