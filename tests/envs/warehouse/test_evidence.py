"""The likelihoods that decide what the reference solver does, and which rows are scored."""

from dataclasses import replace

import numpy as np
import pytest

from scrubgym.corruptions.events.kinds.late_posting import LatePosting
from scrubgym.corruptions.events.kinds.tax_included import TaxIncluded
from scrubgym.envs.warehouse.generate.placing import corrupted
from scrubgym.envs.warehouse.generate.rivals import disputed_rows
from scrubgym.envs.warehouse.solver.evidence import Evidence, Hypothesis
from scrubgym.envs.warehouse.solver.relaxation import first_guess
from scrubgym.envs.warehouse.solver.scopes import Condition, bounds_on, rows_in, scope_columns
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
VAT, SCOPE = TaxIncluded("price", 1.5, "VAT"), (Condition("shop", 0), Condition("pay", 1))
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


@pytest.mark.parametrize("incident", [VAT, LatePosting(2)])
def test_a_scan_gives_what_repairing_a_scope_would_do_to_each_day(incident):
    evidence = Evidence(DIRTY, TOTALS, [LatePosting, TaxIncluded])
    before, repair = evidence.residual_of(DIRTY), evidence.repairs[incident]
    rows = np.flatnonzero(IN_SCOPE)
    after = evidence.residual_of(DIRTY.overwritten(rows, incident.undo(DIRTY.take(rows))))
    expected = (before**2 - after**2)[:-1].reshape(-1, DAYS).sum(axis=0)[4:12]

    (scan,) = (scan for scan in evidence.scans if repair in scan.repairs)
    candidates = [scan.candidate(number) for number in range(scan.squares.shape[1])]
    gains = 2 * scan.products(4, 11, before) - scan.squares[4:12]
    assert gains[:, candidates.index((repair, SCOPE))] == pytest.approx(expected, rel=1e-3, abs=0.1)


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


WEIGHED = replace(
    TRUTH.with_columns({"kg": RNG.uniform(1, 99, ROWS).round(1)}),
    schema=replace(
        SCHEMA,
        header=(*SCHEMA.header, "kg"),
        amounts=(*SCHEMA.amounts, Amount("kg", 1)),
        bounds_in_scopes=True,
    ),
)
HEAVY = (Condition("shop", 0), Condition("kg", 50, ">="))
HEAVY_ROWS = np.flatnonzero(rows_in(HEAVY, WEIGHED) & (DAY >= 5) & (DAY <= 9))


def test_a_bound_is_a_round_figure_on_a_column_that_the_incident_leaves_alone():
    assert bounds_on("kg", WEIGHED) == [Condition("kg", 50, "<"), Condition("kg", 50, ">=")]
    assert scope_columns(VAT, WEIGHED) == ("shop", "pay", "kg")


def test_the_search_finds_a_scope_with_a_bound():
    evidence = Evidence(corrupted(WEIGHED, HEAVY_ROWS, VAT), TOTALS, [LatePosting, TaxIncluded])
    (found,) = find_incidents(evidence, controls_may_be_wrong=True)
    assert (found.repair.incident, found.scope, found.first, found.last) == (VAT, HEAVY, 5, 9)


def test_the_rows_beside_a_bound_are_disputed_since_it_need_not_be_round():
    noisy = tuple(replace(control, noise=0.025) for control in SCHEMA.controls)
    truth = replace(WEIGHED, schema=replace(WEIGHED.schema, controls=noisy))
    dirty = corrupted(truth, HEAVY_ROWS, VAT)
    evidence = Evidence(dirty, TOTALS, [TaxIncluded])
    hypothesis = Hypothesis(evidence.repairs[VAT], HEAVY, 5, 9)
    weights = truth["kg"][disputed_rows(evidence, hypothesis, evidence.residual_of(dirty), truth)]
    assert 35 < weights.min() < 50 < weights.max() < 65


def test_the_first_guess_separates_incidents_that_move_the_same_totals():
    light = (Condition("pay", 0), Condition("kg", 50, "<"))
    dirty = corrupted(WEIGHED, HEAVY_ROWS, VAT)
    dirty = corrupted(dirty, np.flatnonzero(rows_in(light, dirty) & (DAY >= 6) & (DAY <= 10)), VAT)
    evidence = Evidence(dirty, TOTALS, [TaxIncluded])
    guesses = first_guess(evidence, evidence.residual_of(dirty))
    assert {(h.scope, h.first, h.last) for h in guesses} == {(HEAVY, 5, 9), (light, 6, 10)}
