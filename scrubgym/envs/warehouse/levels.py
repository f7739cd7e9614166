"""What each level asks of an agent."""

import math
from dataclasses import dataclass, replace
from typing import Literal

TOP_LEVEL = 13
"""The highest level that adds something new. Those above it have more rows and more incidents."""


@dataclass(frozen=True)
class Level:
    rows: int
    periods: int
    incidents: int
    conditions: tuple[int, int]
    """The fewest and the most labels that a scope names."""
    window: tuple[int, int]
    """The shortest and the longest incident, in periods."""
    told: Literal["effects", "kinds", "count", "nothing"]
    """What the brief says of the incidents."""
    logged: float = 1
    """The share of the incidents whose cause is in the change log."""
    steps: int = 30
    several_tables: bool = False
    anomalies: int = 0
    """True anomalies that the controls bear out."""
    noise: float = 0
    """How much of its declared noise each control has."""
    gaps: float = 0
    """How much of its declared share of missing totals each control has."""
    strength: tuple[float, float] = (1e3, math.inf)
    """Bounds on how far an incident moves the totals: its sum of squared standard deviations."""
    shown_in_rows: float = 1
    """The largest share of the incidents that can be found without the controls."""
    uncovered_anomalies: int = 0
    """True anomalies that fall in gaps of the controls, so that only a ticket explains them."""
    control_faults: int = 0
    variations: int = 0
    """Real lulls and shifts in amounts, which no ticket explains."""
    bounded: float = 0
    """The chance that a scope has a bound on an amount or on the hour, where it can."""
    crossing: float = 0
    """The largest share of an incident's rows that may lie in the scopes of others."""


def _built_in() -> list[Level]:
    levels = [Level(600, 14, 1, conditions=(1, 1), window=(4, 7), told="effects")]

    def then(**changes: object) -> None:
        levels.append(replace(levels[-1], **changes))  # type: ignore[arg-type]

    then(rows=3_000, periods=28, incidents=2, conditions=(1, 2), told="kinds")
    then(rows=10_000, periods=56, incidents=4, window=(5, 12), told="count", anomalies=1)
    then(
        rows=20_000,
        periods=84,
        incidents=8,
        told="nothing",
        anomalies=2,
        several_tables=True,
    )
    then(incidents=10, conditions=(2, 3), noise=0.25, gaps=0.25, strength=(600, 2e4), logged=0.6)
    then(
        rows=30_000,
        periods=112,
        incidents=12,
        noise=0.6,
        gaps=0.6,
        strength=(250, 1500),
        logged=0.3,
    )
    then(incidents=14, anomalies=3, uncovered_anomalies=2, control_faults=4)
    then(incidents=18, noise=1, gaps=1, strength=(130, 450), steps=20)
    # With less noise, the controls can settle incidents that are too small to show in the rows.
    then(incidents=24, noise=0.3, strength=(110, 400), shown_in_rows=0.05, variations=150)
    then(incidents=30, strength=(90, 300), steps=12)
    # The rest is for agents that search every scope of labels, and take the best fit first.
    then(rows=24_000, periods=84, bounded=0.8, noise=0.2, strength=(130, 400))
    then(incidents=32, crossing=0.2, noise=0.14, strength=(220, 700), steps=6)
    then(logged=0, steps=5)
    return levels


_LEVELS = _built_in()


def level_of(number: int) -> Level:
    if number <= TOP_LEVEL:
        return _LEVELS[number - 1]
    top, scale = _LEVELS[-1], 1 + (number - TOP_LEVEL) / 4
    grown = (
        "rows",
        "periods",
        "incidents",
        "anomalies",
        "uncovered_anomalies",
        "control_faults",
        "variations",
    )
    return replace(top, **{name: round(getattr(top, name) * scale) for name in grown})
