"""The report's charts, as positions that a template draws in SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scrubgym.report.figures import Figures
from scrubgym.report.leaderboard import GradedAgent

_MAX_TICKS = 10
_MAX_OFFSET = 0.012
"""Agents stand this far apart at a level, so that equal results do not hide each other."""


class Point(NamedTuple):
    x: float
    """The position along the axis, from 0 to 1, as are the values."""
    value: float
    low: float | None
    high: float | None
    title: str


class Series(NamedTuple):
    agent: int
    """The agent's place in the legend."""
    points: Sequence[Point]


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    ticks: Sequence[tuple[float, str]]
    series: Sequence[Series]


def families_with_curves(entrants: Sequence[GradedAgent]) -> set[str]:
    """The families in which some agent has played more than one level."""
    return {family for e in entrants for family, curve in e.levels.items() if curve.skill}


def against_level(
    entrants: Sequence[GradedAgent], family: str, figure: Literal["score", "pass_rate"]
) -> Chart:
    curves = {i: e.levels[family].by_level for i, e in enumerate(entrants) if family in e.levels}
    levels = sorted({level for curve in curves.values() for level in curve})
    start, end = levels[0] - 0.5, levels[-1] + 0.5
    title = "Score" if figure == "score" else "Pass rate"
    gap = min(_MAX_OFFSET, 0.4 / (end - start) / len(curves))

    def points(agent: int, offset: float) -> Iterable[Point]:
        for level, found in curves[agent].items():
            if (value := getattr(found, figure)) is not None:
                bounds = (found.low, found.high) if figure == "score" else (None, None)
                words = f"{entrants[agent].agent}, level {level}: {value:.2f}, n = {found.tasks}"
                yield Point((level - start) / (end - start) + offset, value, *bounds, words)

    series = [
        Series(agent, list(points(agent, gap * (place - (len(curves) - 1) / 2))))
        for place, agent in enumerate(curves)
    ]
    marked = range(levels[0], levels[-1] + 1, math.ceil((end - start) / _MAX_TICKS))
    return Chart(title, "level", [((n - start) / (end - start), str(n)) for n in marked], series)


def against_tokens(entrants: Sequence[GradedAgent]) -> Chart | None:
    """Plot each agent's score against its tokens, or return None if no agent has both."""
    costs = {
        i: math.log10(e.tokens_per_episode)
        for i, e in enumerate(entrants)
        if e.tokens_per_episode and e.score is not None
    }
    if not costs:
        return None
    start, end = math.floor(min(costs.values()) - 0.05), math.ceil(max(costs.values()) + 0.05)
    series = [
        Series(i, [_cost(entrants[i].agent, entrants[i], (cost - start) / (end - start))])
        for i, cost in costs.items()
    ]
    ticks = [((n - start) / (end - start), f"{10**n:,}") for n in range(start, end + 1)]
    return Chart("Score", "tokens an episode, on a log scale", ticks, series)


def _cost(agent: str, found: Figures, x: float) -> Point:
    assert found.score is not None
    words = f"{agent}: {found.score:.2f} for {found.tokens_per_episode:,.0f} tokens an episode"
    return Point(x, found.score, found.low, found.high, words)
