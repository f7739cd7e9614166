"""One episode that a model plays inside a training framework's loop."""

from functools import cached_property

from scrubgym.agents.llm.responses import CUT_OFF
from scrubgym.agents.prompting import Move
from scrubgym.core.results import Fixed
from scrubgym.errors import UnreadableError
from scrubgym.expectations.score import Tally
from scrubgym.generation.family import family_of
from scrubgym.trainers.task_refs import TaskRef, bundle_for


class Rollout:
    """An episode that handles replies as `scrubgym run` does. A trainer may stop it at any step."""

    def __init__(self, ref: TaskRef) -> None:
        self.ref = ref
        self._family = family_of(ref.env)
        self._bundle = bundle = bundle_for(ref)
        assert bundle.private is not None
        self._private = bundle.private
        self._env = self._family.environment(lambda _: bundle)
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

    @property
    def earned(self) -> float:
        """The sum of the step rewards that the episode would have if it ended now."""
        if self._env.pays_at_end:
            return self.score
        return float(sum(self._env.state.rewards))

    @property
    def by_kind(self) -> dict[str, Fixed]:
        """The units fixed, by corruption. An output that cannot be read has fixed none."""
        if self._tally:
            return self._tally.by_kind(self._private.ledger)
        return self._family.none_fixed(self._bundle.task, self._private)

    @cached_property
    def _tally(self) -> Tally | None:
        try:
            return self._family.count(self._bundle.task, self._private, self._env.output())
        except UnreadableError:
            return None
