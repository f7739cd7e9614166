"""What the environments of all families share: episodes, step budgets, sealing and reward."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar, cast, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scrubgym.core.actions import Action
from scrubgym.core.bundle import Bundle, Difficulty, Private, Task
from scrubgym.core.difficulty import AnyDifficulty, difficulty_at
from scrubgym.core.families import family_info
from scrubgym.core.limits import MAX_COLUMNS, MAX_LEVEL, MAX_ROWS, MAX_STEPS, MIN_ROWS
from scrubgym.core.reuse import reusing
from scrubgym.errors import ScrubgymError, explain, suggest

RewardKind = Literal["progress", "rubric", "signed"]
ActionSet = Literal["default", "code"]


class Reset(BaseModel):
    """Which task an episode is to be about."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int | None = None
    task_id: str | None = Field(None, description="A task's name or alias, or one bundle's id.")
    task_name: str | None = None
    difficulty: AnyDifficulty | None = None
    level: int | None = Field(None, ge=1, le=MAX_LEVEL)
    rows: int | None = Field(None, ge=MIN_ROWS, le=MAX_ROWS)
    columns: int | None = Field(None, ge=2, le=MAX_COLUMNS)
    kinds: Sequence[str] | None = Field(None, min_length=1)
    rate: float | None = Field(None, gt=0, le=1)
    max_steps: int | None = Field(None, ge=1, le=MAX_STEPS)
    episode_id: str | None = None

    @property
    def overrides(self) -> dict[str, Any]:
        """The options given that change the task or its step budget, and do not just choose it."""
        return self.model_dump(mode="json", exclude=set(CHOOSING), exclude_none=True)


CHOOSING = ("seed", "task_id", "task_name", "difficulty", "episode_id")
"""The reset options that leave a task as its recipe made it."""


class Source(Protocol):
    """Supplies an environment with one task, or with several to be played in order."""

    def __call__(self, request: Reset, /) -> Bundle | Sequence[Bundle]: ...


class _Grader(Protocol):
    """What every installed family is. `generation.family` defines the method."""

    def signed_score(self, task: Task, private: Private, output: bytes) -> float: ...


class State(BaseModel):
    model_config = ConfigDict(frozen=True)

    episode_id: str
    task_id: str
    task_name: str
    difficulty: Difficulty | Literal["custom"] = Field(
        description="`custom` if the reset had overrides, so that no difficulty applies."
    )
    level: int | None = None
    overrides: dict[str, Any] = Field({}, description="The reset options that changed the task.")
    step_count: int
    max_steps: int
    done: bool
    rewards: tuple[float, ...]
    score: float | None


class Observation(BaseModel, ABC):
    """What an agent sees after `reset` or `step`. Each family adds fields of its own."""

    model_config = ConfigDict(frozen=True)

    task_id: str
    task_name: str
    brief: str
    step_count: int
    steps_left: int
    reward: float
    done: bool
    score: float | None = Field(description="Null until the episode is done.")

    def text(self, max_chars: int | None = None) -> str:
        """Return the text for a model to read, cut to `max_chars` if that is given.

        The first observation has the brief, and later ones only what changed. None shows a reward.
        """
        text = self._text()
        if max_chars is None or len(text) <= max_chars:
            return text
        notice = "\n[cut]"
        return (text[: max(0, max_chars - len(notice))] + notice)[:max_chars]

    def extra_info(self) -> dict[str, Any]:
        """Return the fields that this family adds to the `info` of a server's reply."""
        return {}

    @abstractmethod
    def _text(self) -> str: ...


@dataclass(frozen=True)
class StepOutcome:
    """The result of one action, as a family's environment reports it."""

    reward: float
    submitted: bool


@dataclass
class Episode:
    id: str
    bundle: Bundle
    max_steps: int
    upcoming: list[Bundle]
    """The tasks that follow `bundle`. The family's environment advances to them."""
    task_count: int
    overrides: dict[str, Any]
    rewards: list[float] = field(default_factory=list)
    """The reward that the agent has received at each step."""
    withheld: float = 0.0
    done: bool = False


A = TypeVar("A", bound=Action)
Obs = TypeVar("Obs", bound=Observation)


class Environment(ABC, Generic[A, Obs]):
    """An RL environment that runs one episode at a time. Create one with `scrubgym.make`."""

    action_type: ClassVar[type[Action]]
    plays_every_task: ClassVar[bool] = False
    """If true, a reset that names no task plays one task of each name in order, not just
    the first.
    """
    pays_at_end: ClassVar[bool] = False
    """Whether the only reward is the final score, given at the last step."""
    blocks: ClassVar[bool] = False
    """Whether a step waits for another process, so that a server must run it on a thread."""

    def __init__(
        self,
        source: Source,
        *,
        sealed: bool = False,
        reward: str = "progress",
        hide_breaches: bool = False,
        trusted: bool = False,
        on_task_end: Callable[[Task, float], None] | None = None,
    ) -> None:
        """`trusted` marks a built-in policy's episode, which shares no sandbox with an agent's.

        `on_task_end` is called with each task that is played to its end, and its signed score.
        """
        if reward not in get_args(RewardKind):
            hint = suggest(reward, get_args(RewardKind))
            raise ScrubgymError(f"There is no reward {reward!r}. {hint}")
        self._source, self._sealed, self._reward = source, sealed, reward
        self._hide_breaches, self._trusted = hide_breaches, trusted
        self._on_task_end = on_task_end
        self._current: Episode | None = None

    def reset(self, seed: int | str | None = None, **options: Any) -> Obs:
        """Start an episode and return its first observation.

        The same seed and options give the same task. `task_id`, `task_name` or `difficulty` picks
        the task. `level` makes it easier or harder, and `rows`, `columns`, `kinds`, `rate` and
        `max_steps` each change one thing about it.
        """
        if (
            isinstance(seed, str) and not seed.lstrip("-").isdecimal()
        ):  # As SQLite Rescue's callers do.
            seed, options = None, {"task_id": seed, **options}
        self._start(validated(Reset, {"seed": seed, **options}, "reset"))
        return self._observe(self._shared(reward=0.0))

    def step(self, action: A | Mapping[str, Any] | None) -> Obs:
        """Take one action, given as an `action_type` or a dict, and return the next observation.

        A malformed action raises ScrubgymError and costs no step. Once the episode is done, an
        action changes nothing and earns no reward. None wastes a step, as a model's invalid reply
        does, so the actions of a transcript can be replayed as they are.
        """
        return self._observe(self._shared(self._advance(action)))

    @property
    def state(self) -> State:
        """The current episode's task, step count and rewards, and its score once it is done."""
        episode, task = self._episode, self._episode.bundle.task
        # A level has a difficulty of its own, which a label from the recipe may contradict.
        follows_level = task.level is not None and task.difficulty == difficulty_at(task.level)
        changes = episode.overrides.keys() - ({"level"} if follows_level else set())
        return State(
            episode_id=episode.id,
            task_id=task.id,
            task_name=task.name,
            difficulty="custom" if changes else task.difficulty,
            level=task.level,
            overrides=episode.overrides,
            step_count=len(episode.rewards),
            max_steps=episode.max_steps,
            done=episode.done,
            rewards=tuple(episode.rewards),
            score=self._score() if episode.done else None,
        )

    def score(self) -> float | None:
        """Return the current score, from 0 to 1.

        It is None until a sealed episode ends, and always None for a task without a private half.
        """
        _ = self._episode
        return None if self._withholding else self._score()

    def close(self) -> None:
        """Release what the episode holds. Another thread may call this to stop a step of code."""

    @classmethod
    def step_budget(cls, task: Task) -> int:
        """The steps that an episode on this task has, unless `reset` asks for another number."""
        return task.max_steps

    @classmethod
    def is_slow(cls, action: Mapping[str, Any]) -> bool:
        """Whether this action, not yet validated, may take long even on a small task."""
        return False

    @staticmethod
    def prepare(bundle: Bundle) -> None:
        """Do beforehand, on any thread, what would slow down a reset to this task."""

    @abstractmethod
    def output(self) -> bytes:
        """Return the agent's current work as the file that `scrubgym grade` takes."""

    @abstractmethod
    def _begin(self, bundle: Bundle) -> None: ...

    @abstractmethod
    def _act(self, action: A, *, last: bool) -> StepOutcome:
        """Apply one action. `last` is true if it uses up the step budget."""

    @abstractmethod
    def _refuse(self, reason: str) -> None:
        """Make the next observation report only this reason."""

    @abstractmethod
    def _score(self) -> float | None:
        """Return the current score, or None if the task has no private half."""

    @abstractmethod
    def _observe(self, shared: dict[str, Any]) -> Obs:
        """Build an observation. `shared` has the fields of the base `Observation`."""

    @reusing()
    def _start(self, request: Reset) -> None:
        drawn = self._source(request)
        bundle, *upcoming = bundles = [drawn] if isinstance(drawn, Bundle) else drawn
        max_steps = request.max_steps or sum(self.step_budget(each.task) for each in bundles)
        episode_id = request.episode_id or secrets.token_urlsafe(16)
        self._current = Episode(
            episode_id, bundle, max_steps, upcoming, len(bundles), request.overrides
        )
        self._begin(bundle)

    def _advance(self, action: A | Mapping[str, Any] | None) -> float:
        """Take one action, and return the reward that the agent gets now."""
        episode = self._episode
        given = self.action_type.forfeit if action is None else action
        parsed: A = validated(self.action_type, given, "action")
        if episode.done:
            self._refuse("The episode is over. Reset to start another.")
            return 0.0

        last = len(episode.rewards) + 1 >= episode.max_steps
        played = episode.bundle
        step = self._act(parsed, last=last)
        episode.done = step.submitted or last
        earned = step.reward
        scored = (episode.done or episode.bundle is not played) and played.private is not None
        if self._reward == "signed":
            earned = self._signed_score(played) / episode.task_count if scored else 0.0
        if scored and self._on_task_end:
            self._on_task_end(played.task, self._signed_score(played))
        reward = episode.withheld + earned
        reward, episode.withheld = (0.0, reward) if self._withholding else (reward, 0.0)
        episode.rewards.append(reward)
        return reward

    def _signed_score(self, bundle: Bundle) -> float:
        """Return the signed score of the task that has just ended."""
        assert bundle.private is not None
        grader = cast(_Grader, family_info(bundle.task.env))
        return grader.signed_score(bundle.task, bundle.private, self.output())

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise ScrubgymError("There is no episode yet. Call reset first.")
        return self._current

    @property
    def _withholding(self) -> bool:
        """Whether values that depend on the answer must be hidden from the agent."""
        return self._sealed and not self._episode.done

    def _shared(self, reward: float) -> dict[str, Any]:
        episode, task = self._episode, self._episode.bundle.task
        return {
            "task_id": task.id,
            "task_name": task.name,
            "brief": task.brief,
            "step_count": len(episode.rewards),
            "steps_left": episode.max_steps - len(episode.rewards),
            "reward": reward,
            "done": episode.done,
            "score": self._score() if episode.done else None,
        }


def take_unobserved(env: Environment[A, Any], actions: Iterable[A]) -> tuple[list[A], bool]:
    """Play a new episode without making its observations.

    Return the actions that were taken, and whether they were all of them.
    """
    env._start(Reset())
    taken: list[A] = []
    for action in actions:
        if env._episode.done:
            return taken, False
        env._advance(action)
        taken.append(action)
    return taken, True


def validated(model: type[BaseModel], given: object, what: str) -> Any:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise ScrubgymError(f"Bad {what}: {explain(error, model.model_fields)}") from None
