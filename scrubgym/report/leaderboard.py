"""Several agents' evaluations on one corpus, side by side."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Literal

from scrubgym.corpus.manifest import Manifest, Stored
from scrubgym.model.results import Evaluation, Fixed, mean_score


class Entrant(Stored):
    agent: str
    self_reported: bool
    score: float | None
    anchor_score: float | None
    pass_rate: float
    spoilt: int
    rows_lost: int
    statuses: dict[str, int]
    by_task: dict[str, float | None]
    """Task names for which the agent handed in nothing at all are left out."""
    by_kind: dict[str, Fixed]


class Leaderboard(Stored):
    format: Literal[1] = 1
    name: str
    corpus: str
    guessable: bool
    tasks: dict[str, int]
    entrants: tuple[Entrant, ...]
    """Those that the maintainer ran, then the self-reported ones; in each, the best first."""

    @classmethod
    def of(cls, manifest: Manifest, evaluations: Iterable[Evaluation]) -> "Leaderboard":
        """Evaluations of any other corpus are passed over."""
        entrants = [_entrant(e) for e in evaluations if e.corpus == manifest.fingerprint]
        return cls(
            name=" ".join(filter(None, [manifest.name, manifest.release])),
            corpus=manifest.fingerprint,
            guessable=manifest.guessable,
            tasks={name: sum(counts.values()) for name, counts in manifest.counts.items()},
            entrants=tuple(
                sorted(entrants, key=lambda e: (e.self_reported, -(e.score or 0), e.agent))
            ),
        )

    @property
    def kinds(self) -> list[str]:
        return sorted({kind for entrant in self.entrants for kind in entrant.by_kind})


def _entrant(evaluation: Evaluation) -> Entrant:
    results = evaluation.tasks
    fixed, units = Counter[str](), Counter[str]()
    for result in results:
        fixed.update({kind: tally.fixed for kind, tally in result.by_kind.items()})
        units.update({kind: tally.of for kind, tally in result.by_kind.items()})
    return Entrant(
        agent=evaluation.agent,
        self_reported=evaluation.self_reported,
        score=evaluation.score,
        anchor_score=evaluation.anchor_score,
        pass_rate=fmean([r.passed for r in results if r.score is not None] or [0]),
        spoilt=sum(result.spoilt for result in results),
        rows_lost=sum(result.rows_lost for result in results),
        statuses=Counter(result.status for result in results),
        by_task={
            name: mean_score(group)
            for name, group in evaluation.by_task().items()
            if any(result.status != "missing" for result in group)
        },
        by_kind={kind: Fixed(fixed=fixed[kind], of=units[kind]) for kind in sorted(units)},
    )
