"""The likelihoods that decide what the reference solver does, and which rows are scored."""

import numpy as np
import pytest

from scrubgym.corruptions.events.kinds.late_posting import LatePosting
from scrubgym.corruptions.events.kinds.tax_included import TaxIncluded
from scrubgym.envs.warehouse.generate.placing import corrupted
from scrubgym.envs.warehouse.generate.rivals import disputed_rows
from scrubgym.envs.warehouse.solver.evidence import Evidence, Hypothesis
from scrubgym.envs.warehouse.solver.search import find_incidents
from scrubgym.events.controls import ControlGrid
from scrubgym.events.schema import Amount, Control, EventSchema, Label
from scrubgym.events.table import Events

DAYS, ROWS = 20, 2000
SCHEMA = EventSchema(
    "sales",
    "",
    ("id", "on", "shop", "pay", "price"),
    id="id",
    time="on",
    has_clock=False,
    start="1970-01-01",
    periods=DAYS,
    period_days=1,
    labels=(Label("shop", ("a", "b")), Label("pay", ("card", "cash"))),
    amounts=(Amount("price", 2, 0, 999, money=True, taxes={"VAT": 0.5}),),
    controls=(
        Control("tills", "", ("shop",), "price", 0.01),
        Control("bank", "", ("pay",), "price", 0.01),
    ),
)
RNG = np.random.default_rng(0)
DAY = np.sort(RNG.integers(0, DAYS, ROWS))
TRUTH = Events(
    SCHEMA,
    {
        "id": np.arange(ROWS),
        "on": DAY * 86_400,
        "shop": RNG.integers(0, 2, ROWS),
        "pay": RNG.integers(0, 2, ROWS),
        "price": RNG.uniform(10, 50, ROWS).round(2),
    },
    np.ones(ROWS, bool),
    {"shop": ("a", "b"), "pay": ("card", "cash")},
)
TOTALS = ControlGrid(SCHEMA).totals(TRUTH)
VAT, SCOPE = TaxIncluded("price", 1.5, "VAT"), (("shop", 0), ("pay", 1))
IN_SCOPE = (TRUTH["shop"] == 0) & (TRUTH["pay"] == 1)
DIRTY = corrupted(TRUTH, np.flatnonzero(IN_SCOPE & (DAY >= 5) & (DAY <= 9)), VAT)


def test_a_windows_gain_is_the_fall_in_squared_residuals_that_its_repair_gives():
    evidence = Evidence(DIRTY, TOTALS, [LatePosting])
    before, late = evidence.residual_of(DIRTY), LatePosting(1)
    start, gains = evidence.windows(Hypothesis(evidence.repairs[late], SCOPE, 5, 9), before)
    for first, last in [(2, 2), (4, 11), (9, 15)]:
        rows = np.flatnonzero(IN_SCOPE & (first < DAY) & (last + 1 >= DAY))
        after = evidence.residual_of(DIRTY.overwritten(rows, late.undo(DIRTY.take(rows))))
        expected = before @ before - after @ after
        assert gains[first - start, last - start] == pytest.approx(expected, rel=1e-4)


def test_the_search_finds_the_incident_its_scope_and_its_window():
    evidence = Evidence(DIRTY, TOTALS, [LatePosting, TaxIncluded])
    (found,) = find_incidents(evidence, controls_may_be_wrong=True)
    assert (found.repair.incident, found.scope, found.first, found.last) == (VAT, SCOPE, 5, 9)


def test_a_control_that_nothing_bears_out_is_not_believed():
    recorded = TOTALS.copy()
    recorded[0, 5:10] *= 0.85
    recorded[2:] = np.nan
    evidence = Evidence(TRUTH, recorded, [TaxIncluded])
    assert find_incidents(evidence, controls_may_be_wrong=False)
    assert not find_incidents(evidence, controls_may_be_wrong=True)


@pytest.mark.parametrize("missing", [[], [5], [10]])
def test_rows_are_disputed_only_where_a_gap_hides_an_end_of_the_window(missing):
    recorded = TOTALS.copy()
    recorded[:, missing] = np.nan
    evidence = Evidence(DIRTY, recorded, [TaxIncluded])
    truth = Hypothesis(evidence.repairs[VAT], SCOPE, 5, 9)
    disputed = disputed_rows(evidence, truth, evidence.residual_of(DIRTY), TRUTH)
    assert (disputed == (IN_SCOPE & np.isin(DAY, missing))).all()
