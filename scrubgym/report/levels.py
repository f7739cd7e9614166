"""An agent's results against the level of the tasks."""

import pandas as pd

from scrubgym.core.skill import Posterior, Skill
from scrubgym.corpus.manifest import StoredFile
from scrubgym.report.figures import Figures


class LevelCurve(StoredFile):
    """One agent's results on those tasks of one family that have a level."""

    by_level: dict[int, Figures]
    skill: Skill | None
    """The level at which it passes half. It takes scores at two levels or more."""
    tokens_per_pass: float | None

    @classmethod
    def of(cls, episodes: pd.DataFrame) -> "LevelCurve":
        tasks = episodes.groupby("id")[["level", "passed"]].mean().dropna()
        levels = tasks["level"].astype(int).tolist()
        outcomes = zip(levels, tasks["passed"], strict=True)
        spread = len(set(levels)) > 1
        return cls(
            by_level={
                level: Figures.of(episodes[episodes["level"] == level])
                for level in sorted(set(episodes["level"].astype(int)))
            },
            skill=Posterior(outcomes, min(levels), max(levels)).skill if spread else None,
            tokens_per_pass=Figures.of(episodes).tokens_per_pass,
        )


def level_curves(episodes: pd.DataFrame) -> dict[str, LevelCurve]:
    """Return a curve for each family, since the levels of different families do not compare."""
    by_family = episodes.dropna(subset="level").groupby("family", sort=False)
    return {str(family): LevelCurve.of(group) for family, group in by_family}
