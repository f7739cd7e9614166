"""The Python report, against figures worked out by hand."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import get_args

import pytest

from scrubgym.envs.sqlite.goals.books import (
    Books,
    Invoice,
    Payment,
    Rate,
    Refund,
    payable,
    reconcile,
)
from scrubgym.envs.sqlite.goals.terms import BusinessRule, Terms


def march(day):
    return date(2024, 3, day)


TERMS = Terms(
    get_args(BusinessRule), "USD", "void", march(20), True, "reference", "day", Decimal(1)
)
BOOKS = Books(
    [Rate("EUR", march(1), Decimal("1.1003")), Rate("EUR", march(10), Decimal("1.2007"))],
    [
        Invoice("A", "", march(2), "EUR", Decimal(20), "posted"),
        Invoice("B", "", march(2), "USD", Decimal(100), "posted"),
        Invoice("C", "", march(2), "USD", Decimal(100), "void"),
        Invoice("D", "", march(2), "USD", Decimal(100), "posted"),
        Invoice("E", "", march(21), "USD", Decimal(100), "posted"),
    ],
    [
        Payment("1", "A", "r1", march(10), "EUR", Decimal(20), "cleared"),
        Payment("2", "B", "r2", march(4), "USD", Decimal(99), "cleared"),
        Payment("3", "B", "r2", march(3), "USD", Decimal(99), "cleared"),
        Payment("4", "C", "r4", march(3), "USD", Decimal(7), "cleared"),
        Payment("5", "D", "r5", march(20), "USD", Decimal(100), "cleared"),
    ],
    [
        Refund("x", "2", march(5), Decimal(9), "cleared"),
        Refund("y", "5", march(20), Decimal(30), "cleared"),
        Refund("z", "5", march(21), Decimal(5), "cleared"),
    ],
)


def report(terms):
    return {line.item: " ".join(map(str, line[1:])) for line in reconcile(BOOKS, terms)}


def test_the_report_applies_every_rule_together():
    assert report(TERMS) == {
        "A": "22.01 24.01 0.00 -2.00 overpaid",
        "B": "100.00 99.00 0.00 1.00 settled",
        "D": "100.00 100.00 30.00 30.00 partial",
        "4": "0.00 7.00 0.00 -7.00 unmatched",
    }


def test_the_plain_report_applies_no_rule():
    assert report(TERMS.only()) == {
        "A": "20.00 20.00 0.00 0.00 settled",
        "B": "100.00 198.00 9.00 -89.00 settled",
        "C": "100.00 7.00 0.00 93.00 open",
        "D": "100.00 100.00 35.00 35.00 open",
        "E": "100.00 0.00 0.00 100.00 open",
    }


@pytest.mark.parametrize(
    ("terms", "item", "line"),
    [
        (TERMS.without("rounding"), "A", "22.01 24.01 0.00 -2.01 overpaid"),
        (TERMS.without("tolerance"), "B", "100.00 99.00 0.00 1.00 partial"),
        (replace(TERMS, rate_of="month"), "A", "22.01 22.01 0.00 0.00 settled"),
        (replace(TERMS, cut_off_day_counts=False), "D", "100.00 0.00 0.00 100.00 open"),
        (replace(TERMS, doubles_share="details"), "B", "100.00 198.00 9.00 -89.00 overpaid"),
    ],
)
def test_each_detail_of_the_terms_matters(terms, item, line):
    assert report(terms)[item] == line


def test_no_payable_amount_converts_to_exactly_half_a_cent():
    cents = [int(payable(n) * 100) for n in range(1, 20_001)]
    assert not any(n * rate % 10_000 == 5_000 for n in cents for rate in (951, 10_003, 7_777, 9))
