"""Several agents on one corpus, side by side. It holds totals alone, so it can be published."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import pandas as pd

from scrubgym.corpus.manifest import Manifest, StoredFile
from scrubgym.report.figures import Figures, PairedDifference, task_scores
from scrubgym.report.scorecard import ByKind, Scorecard

REFERENCE = "reference"


class GradedAgent(Figures):
    """Its own figures, and those by one thing or another, leave out the anchors."""

    agent: str
    self_reported: bool
    ceiling: bool
    """It is the reference solver, and has solved these tasks as it did to certify them."""
    covered: int
    """The tasks that the run was given, with the anchors and those that errored."""
    anchors: Figures | None
    by_difficulty: dict[str, Figures]
    by_family: dict[str, Figures]
    by_split: dict[str, Figures]
    by_task: dict[str, Figures]
    by_kind: ByKind


class Standings(StoredFile):
    tasks: dict[str, int]
    """How many the corpus has of each name."""
    entrants: tuple[GradedAgent, ...]
    """Those that the maintainer ran, then the self-reported ones; in each, the best first."""
    differences: tuple[PairedDifference, ...]
    """Every pair within each of those two groups, but for the ceiling."""

    @property
    def size(self) -> int:
        return sum(self.tasks.values())


class Leaderboard(Standings):
    """Its own standings are those on the certified tasks."""

    format: Literal[1] = 1
    name: str
    corpus: str
    guessable: bool
    uncertified: Standings | None
    """On tasks made from real dirt, where a perfect score may be out of reach."""

    @classmethod
    def of(cls, manifest: Manifest, cards: Sequence[Scorecard]) -> "Leaderboard":
        counts = {name: sum(splits.values()) for name, splits in manifest.counts.items()}
        real = {task.name for task in manifest.tasks if not task.certified}
        drawn = {name: count for name, count in counts.items() if name not in real}
        others = {name: count for name, count in counts.items() if name in real}
        return cls(
            **dict(_standings(drawn, cards, certified=True)),
            name=" ".join(filter(None, [manifest.name, manifest.release])),
            corpus=manifest.fingerprint,
            guessable=manifest.guessable,
            uncertified=_standings(others, cards, certified=False) if others else None,
        )

    def parts(self) -> Iterator[tuple[bool, Standings]]:
        """The standings that anyone is in, each with whether its tasks are certified."""
        if self.entrants:
            yield True, self
        if self.uncertified:
            yield False, self.uncertified


class _Ranked(NamedTuple):
    entrant: GradedAgent
    scores: pd.DataFrame


def _standings(tasks: dict[str, int], cards: Sequence[Scorecard], certified: bool) -> Standings:
    present = [card for card in cards if (card.episodes["certified"] == certified).any()]
    ranked = sorted((_ranked(card, certified) for card in present), key=_rank)
    differences = [
        PairedDifference.of(a.agent, b.agent, a.self_reported, ours, theirs)
        for (a, ours), (b, theirs) in combinations(ranked, 2)
        if a.self_reported == b.self_reported and not (a.ceiling or b.ceiling)
    ]
    entrants = tuple(entrant for entrant, _ in ranked)
    return Standings(tasks=tasks, entrants=entrants, differences=tuple(differences))


def _ranked(card: Scorecard, certified: bool) -> _Ranked:
    given = card.episodes[card.episodes["certified"] == certified]
    fresh, anchors = given[~given["anchor"]], given[given["anchor"]]

    def by(label: str) -> dict[str, Figures]:
        return {str(name): Figures.of(group) for name, group in fresh.groupby(label, sort=False)}

    figures = Figures.of(fresh)
    is_reference = card.agent == REFERENCE and not card.self_reported
    entrant = GradedAgent(
        **dict(figures),
        agent=card.agent,
        self_reported=card.self_reported,
        ceiling=certified and is_reference and figures.score == 1,
        covered=given["id"].nunique(),
        anchors=Figures.of(anchors) if len(anchors) else None,
        by_difficulty=by("difficulty"),
        by_family=by("family"),
        by_split=by("split"),
        by_task=by("task"),
        by_kind=card.by_kind[certified],
    )
    return _Ranked(entrant, task_scores(fresh))


def _rank(ranked: _Ranked) -> tuple[bool, bool, bool, float, str]:
    e = ranked.entrant
    return e.self_reported, not e.ceiling, e.score is None, -(e.score or 0), e.agent
