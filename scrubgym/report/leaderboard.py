"""The ranking of agents on one corpus. It holds only totals, so it is safe to publish."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import pandas as pd
from pydantic import Field

from scrubgym.core.results import SCORING_VERSION
from scrubgym.corpus.manifest import Manifest, StoredFile
from scrubgym.report.figures import Figures, PairedDifference, task_scores
from scrubgym.report.levels import LevelCurve, level_curves
from scrubgym.report.repeats import Passes, passes_in
from scrubgym.report.scorecard import ByKind, Scorecard

REFERENCE = "reference"


class GradedAgent(Figures):
    """One agent's statistics. The overall figures and the `by_` breakdowns exclude the anchors."""

    agent: str
    self_reported: bool
    scoring: int = 1
    """The scoring version that gave its results."""
    ceiling: bool
    """Whether this is the reference solver with a perfect score on certified tasks."""
    version: int = 1
    """How many different sets of outputs were graded under this name, if it is a submission."""
    covered: int
    """The number of tasks that the run was given, including anchors and those that errored."""
    anchors: Figures | None
    by_difficulty: dict[str, Figures]
    by_family: dict[str, Figures]
    by_split: dict[str, Figures]
    by_task: dict[str, Figures]
    by_kind: ByKind
    uncounted: int = 0
    """The missing and unreadable outputs that `by_kind` omits, as an older version graded them."""
    passes: tuple[Passes, ...] = ()
    """pass@k and pass^k, for a run with repeats."""
    levels: dict[str, LevelCurve] = Field(default_factory=dict)
    """By family, its results on the tasks that have a level."""

    @property
    def has_effort(self) -> bool:
        """Whether anything is known of its steps, tokens or repeats."""
        return bool(self.steps or self.tokens_per_episode or self.passes)


class Standings(StoredFile):
    tasks: dict[str, int]
    """The number of tasks of each name in the corpus."""
    entrants: tuple[GradedAgent, ...]
    """The agents that the maintainer ran, then the self-reported ones, each group best first."""
    differences: tuple[PairedDifference, ...]
    """The comparison of every pair within each of those groups, except for a `ceiling` agent.

    Agents of different scoring versions are not compared.
    """

    @property
    def size(self) -> int:
        return sum(self.tasks.values())


class Leaderboard(Standings):
    """The rankings on a corpus. The inherited fields cover the certified tasks."""

    format: Literal[1] = 1
    name: str
    corpus: str
    guessable: bool
    uncertified: Standings | None
    """The ranking on tasks with real errors, where a perfect score may be impossible."""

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

    @property
    def scoring_notice(self) -> str | None:
        """A warning that names the agents whose results are of another scoring version, if any."""
        others = {
            f"{e.agent} (version {e.scoring})": None
            for _, standings in self.parts()
            for e in standings.entrants
            if e.scoring != SCORING_VERSION
        }
        if not others:
            return None
        return (
            f"Not graded by the current scoring version, {SCORING_VERSION}: {', '.join(others)}. "
            "Scores of different versions do not compare, so grade those outputs again."
        )

    def parts(self) -> Iterator[tuple[bool, Standings]]:
        """Yield each ranking to show, with whether its tasks are certified."""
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
        if (a.self_reported, a.scoring) == (b.self_reported, b.scoring)
        and not (a.ceiling or b.ceiling)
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
        scoring=card.scoring,
        ceiling=certified and is_reference and figures.score == 1,
        version=card.version,
        covered=given["id"].nunique(),
        anchors=Figures.of(anchors) if len(anchors) else None,
        by_difficulty=by("difficulty"),
        by_family=by("family"),
        by_split=by("split"),
        by_task=by("task"),
        by_kind=card.by_kind[certified],
        uncounted=card.uncounted,
        passes=passes_in(fresh),
        levels=level_curves(fresh),
    )
    return _Ranked(entrant, task_scores(fresh))


def _rank(ranked: _Ranked) -> tuple[bool, bool, bool, float, str]:
    e = ranked.entrant
    return e.self_reported, not e.ceiling, e.score is None, -(e.score or 0), e.agent
