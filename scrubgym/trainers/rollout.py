"""One episode that a model plays inside a training framework's loop."""

from functools import cached_property
from typing import Literal, get_args

from scrubgym.agents.llm.responses import CUT_OFF
from scrubgym.agents.prompting import Move
from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import ActionSet
from scrubgym.core.results import Fixed
from scrubgym.errors import ScrubgymError, UnreadableError, suggest
from scrubgym.expectations.score import Tally, bounded
from scrubgym.generation.family import family_of
from scrubgym.sandbox.code import Sandbox
from scrubgym.trainers.task_refs import TaskRef, bundle_for

Reward = Literal["steps", "score", "signed"]


def checked_reward(reward: Reward) -> Reward:
    if reward not in get_args(Reward):
        raise ScrubgymError(f"There is no reward {reward!r}. {suggest(reward, get_args(Reward))}")
    return reward


class Rollout:
    """An episode that handles replies as `scrubgym run` does. A trainer may stop it at any step."""

    def __init__(
        self, ref: TaskRef, actions: ActionSet = "default", sandbox: Sandbox | None = None
    ) -> None:
        self.ref = ref
        self._family = family_of(ref.env)
        self._bundle = bundle = bundle_for(ref)
        assert bundle.private is not None
        self._private = bundle.private
        environment = self._family.environment_for(actions, sandbox)
        # Grading may run a program, so an environment that pays only the score is not asked for it.
        played = Bundle(bundle.task, None) if environment.pays_at_end else bundle
        self._env = environment(lambda _: played)
        self.opening: str = self._env.reset(max_steps=ref.max_steps).text()
        self.done = False
        self.steps = 0

    def reply(self, reply: str | None) -> str:
        """Take the action in a reply, or waste a step. Returns what the model reads next.

        None stands for a reply that was cut off, in which any action may be only a draft.
        """
        if self.done:
            return "The episode is over."
        action_type = self._env.action_type
        move = Move.forfeit(action_type, CUT_OFF) if reply is None else Move.of(action_type, reply)
        observation = self._env.step(move.action)
        self.done, self.steps = observation.done, observation.step_count
        vars(self).pop("_tally", None)
        return move.feedback(observation.text(), observation.steps_left)

    @property
    def score(self) -> float:
        """The score of the current output."""
        return self._tally.score if self._tally else 0.0

    def reward(self, kind: Reward) -> float:
        """Return what the episode would earn if it ended now."""
        if kind == "signed":
            return bounded(self._tally.progress) if self._tally else -1.0
        if kind == "score" or self._env.pays_at_end:
            return self.score
        return float(sum(self._env.state.rewards))

    def close(self) -> None:
        """Stop any step of code, and delete the task's folder."""
        self._env.close()

    @property
    def by_kind(self) -> dict[str, Fixed]:
        """The units fixed, by corruption. An output that cannot be read has fixed none."""
        if self._tally:
            return self._tally.by_kind(self._private.ledger)
        return self._family.none_fixed(self._bundle.task, self._private)

    @cached_property
    def _tally(self) -> Tally | None:
        if not (output := self._env.output()):
            return None
        try:
            return self._family.count(self._bundle.task, self._private, output)
        except UnreadableError:
            return None
