"""The steps of an episode that is played on the page, kept so that a reload loses nothing."""

from dataclasses import dataclass, field
from typing import Any

from scrubgym.core.environment import Observation

_MAX_ACTION_BYTES = 1 << 17


@dataclass(frozen=True)
class PastStep:
    action: dict[str, Any] | None
    """None if it was too large to keep."""
    reward: float
    feedback: str | None
    error: str | None
    rubric: object


@dataclass
class History:
    seed: int | None
    observation: Observation
    """The latest one."""
    steps: list[PastStep] = field(default_factory=list)
    opening: str = field(init=False)
    """The first observation's text."""

    def __post_init__(self) -> None:
        self.opening = self.observation.text()

    def record(self, action: dict[str, Any], size: int, observation: Observation) -> None:
        """Add a step, whose request had `size` bytes. One after the episode's end is ignored."""
        if self.observation.done:
            return
        self.observation, told = observation, vars(observation).get
        kept = action if size <= _MAX_ACTION_BYTES else None
        self.steps.append(
            PastStep(kept, observation.reward, told("feedback"), told("error"), told("rubric"))
        )
