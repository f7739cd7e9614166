"""The leaderboard's numbers. A task counts once, with the mean of its repeats."""

import math

import pandas as pd

from scrubgym.core.results import Tokens
from scrubgym.corpus.manifest import StoredFile
from scrubgym.report import intervals


class Figures(StoredFile):
    """One agent's statistics on one set of tasks. A mean is None if there are no values."""

    score: float | None
    low: float | None
    high: float | None
    tasks: int
    """The number of tasks with a score. A task has none if all its episodes errored."""
    episodes: int
    missing: int
    unreadable: int
    errored: int
    pass_rate: float | None
    spoilt: float | None
    """The mean over the tasks whose output could be read, as is `rows_lost`."""
    rows_lost: float | None
    tokens: Tokens | None
    """The total token usage, including errored episodes."""
    tokens_per_episode: float | None = None
    """The mean over the episodes with a score whose tokens were counted."""
    tokens_per_pass: float | None = None
    """The tokens of those episodes, divided by the number of them that passed."""
    steps: float | None = None
    """The mean over the episodes with a score that took steps, as is `wasted_steps`."""
    wasted_steps: float | None = None

    @staticmethod
    def of(episodes: pd.DataFrame) -> "Figures":
        tasks = episodes.groupby("id")[["score", "passed", "spoilt", "rows_lost"]].mean()
        scores = tasks["score"].dropna().to_numpy()
        low, high = intervals.of_scores(scores) if len(scores) else (None, None)
        used = episodes[["prompt", "completion"]].dropna()
        scored = episodes.dropna(subset="score")
        spent = (scored["prompt"] + scored["completion"]).dropna()
        passes = scored["passed"][spent.index].sum()
        return Figures(
            score=_mean(tasks["score"]),
            low=low,
            high=high,
            tasks=len(scores),
            episodes=len(episodes),
            missing=episodes["missing"].sum(),
            unreadable=episodes["unreadable"].sum(),
            errored=episodes["errored"].sum(),
            pass_rate=_mean(tasks["passed"]),
            spoilt=_mean(tasks["spoilt"]),
            rows_lost=_mean(tasks["rows_lost"]),
            tokens=Tokens.model_validate(used.sum().to_dict()) if len(used) else None,
            tokens_per_episode=_mean(spent),
            tokens_per_pass=spent.sum() / passes if passes else None,
            steps=_mean(scored["steps"]),
            wasted_steps=_mean(scored["wasted_steps"]),
        )


class PairedDifference(StoredFile):
    """The score of `agent` minus that of `other`, on the tasks for which both have a score."""

    agent: str
    other: str
    self_reported: bool
    difference: float | None
    low: float | None
    high: float | None
    tasks: int
    wins: int
    ties: int
    losses: int
    errored: int
    """The episodes of either that errored, on tasks that both ran."""

    @classmethod
    def of(
        cls, agent: str, other: str, self_reported: bool, ours: pd.DataFrame, theirs: pd.DataFrame
    ) -> "PairedDifference":
        """Compare two agents, given the `task_scores` of each."""
        ours, theirs = ours.align(theirs, join="inner", axis="index")
        # The gaps are rounded, since equal means of repeats can differ in the last bit.
        gaps = (ours["score"] - theirs["score"]).dropna().round(12)
        interval = intervals.of_differences(gaps.to_numpy()) if len(gaps) else None
        low, high = interval or (None, None)
        return cls(
            agent=agent,
            other=other,
            self_reported=self_reported,
            difference=_mean(gaps),
            low=low,
            high=high,
            tasks=len(gaps),
            wins=(gaps > 0).sum(),
            ties=(gaps == 0).sum(),
            losses=(gaps < 0).sum(),
            errored=(ours["errored"] + theirs["errored"]).sum(),
        )

    @property
    def leader(self) -> str | None:
        """The agent that is ahead, if the interval leaves out 0."""
        if self.low is None or self.high is None:
            return None
        return self.agent if self.low > 0 else self.other if self.high < 0 else None


def task_scores(episodes: pd.DataFrame) -> pd.DataFrame:
    return episodes.groupby("id").agg({"score": "mean", "errored": "sum"})


def _mean(values: "pd.Series[float]") -> float | None:
    return None if math.isnan(mean := values.mean()) else mean
