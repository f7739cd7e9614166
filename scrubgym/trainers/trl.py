"""Environments, datasets and logging for TRL's `GRPOTrainer`. See docs/training.md."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache
from inspect import Parameter, Signature
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from pydantic.fields import FieldInfo

from scrubgym.agents.prompting import system_prompt
from scrubgym.core.actions import Action
from scrubgym.core.curriculum import Curriculum
from scrubgym.core.environment import ActionSet
from scrubgym.core.families import family_names
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import check_actions, family_of
from scrubgym.sandbox.code import check_sandbox
from scrubgym.trainers.rollout import Reward, Rollout, checked_reward
from scrubgym.trainers.task_refs import TaskRef, at_current_level, bundle_for, refs

if TYPE_CHECKING:
    from datasets import Dataset

__all__ = ["ENVIRONMENTS", "follow", "log_progress", "resets"]

_CODE = "-code"
"""What follows a family's name in the name of its environment with code actions."""


class _Tools:
    """TRL offers the model every public method but `reset` and `get_reward`.

    A tool's schema comes from its annotations and its docstring, which the model reads.
    """

    _env: ClassVar[str]
    _actions: ClassVar[ActionSet]
    _curriculum: ClassVar[Curriculum | None] = None
    _current: Rollout | None = None
    _adaptive = False

    def reset(self, *, reward: Reward = "steps", **row: Any) -> str:
        """Start an episode on a row from `resets`, and return its first text.

        Extra columns are ignored.
        """
        ref, name = TaskRef.read(row | {"env": self._env}), _name(self._env, self._actions)
        if row.get("environment", name) != name:
            raise ScrubgymError(
                f"This row of {ref.task_name} is not a {name} task. "
                "Give TRL all of ENVIRONMENTS, and it picks the class for each row."
            )
        self._reward, self._adaptive = checked_reward(reward), bool(row.get("adaptive"))
        if self._adaptive:
            if self._curriculum is None:
                raise ScrubgymError("This row is adaptive. Give TRL the environments of `follow`.")
            ref = at_current_level(ref, self._curriculum)
        self._current = Rollout(ref, self._actions)
        return self._current.opening

    def get_reward(self) -> float:
        """Return the episode's reward.

        A rollout that stopped without submitting is scored as it is.
        """
        return self._rollout.reward(self._reward)

    @property
    def _rollout(self) -> Rollout:
        if self._current is None:
            raise ScrubgymError("There is no episode yet. Call reset first.")
        return self._current

    def _step(self, **action: object) -> str:
        given = {name: value for name, value in action.items() if value is not None}
        return self._rollout.reply(json.dumps(given))


def _name(env: str, actions: ActionSet) -> str:
    return env + _CODE if actions == "code" else env


@cache
def _action_type(env: str, actions: ActionSet) -> type[Action]:
    return family_of(env).environment_for(actions).action_type


def _tools_for(env: str, actions: ActionSet) -> type[_Tools]:
    """A class whose one tool, `act`, takes the fields of an action."""
    action_type = _action_type(env, actions)
    fields = {name: f for name, f in action_type.model_fields.items() if name != "session_id"}
    arguments = action_type.tool_arguments or {
        name: field.description or name for name, field in fields.items()
    }
    parameters = [_parameter(name, fields[name]) for name in arguments]
    parameters.sort(key=lambda parameter: parameter.default is not Parameter.empty)
    signature = Signature(
        [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *parameters], return_annotation=str
    )

    def act(self: _Tools, *args: object, **kwargs: object) -> str:
        _, *given = signature.bind(self, *args, **kwargs).arguments.items()
        return self._step(**dict(given))

    described = "".join(f"    {name}: {text}\n" for name, text in arguments.items())
    act.__doc__ = f"{action_type.tool_summary}\n\nArgs:\n{described}"
    act.__annotations__ = {p.name: p.annotation for p in parameters} | {"return": str}
    act.__signature__ = signature  # type: ignore[attr-defined]
    members = {"__module__": __name__, "_env": env, "_actions": actions, "act": act}
    return type(f"{env.capitalize()}{'Code' * (actions == 'code')}Tools", (_Tools,), members)


def _parameter(name: str, field: FieldInfo) -> Parameter:
    default = Parameter.empty if field.is_required() else field.default
    return Parameter(
        name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=field.annotation
    )


ENVIRONMENTS: dict[str, type[_Tools]] = {
    _name(env, actions): _tools_for(env, actions)
    for actions in get_args(ActionSet)
    for env in family_names()
}
"""Two environment classes for each family, such as `tabular` and `tabular-code`.

Pass this dict as TRL's `environment_factory`.
"""

# Pickle finds a class by its name in its module.
globals().update({tools.__name__: tools for tools in ENVIRONMENTS.values()})


def resets(
    task: str | None = None,
    *,
    recipe: str | Path | None = None,
    corpus: str | Path | None = None,
    split: str | None = None,
    count: int | None = None,
    seed: int = 0,
    reward: Reward = "steps",
    actions: ActionSet = "default",
    adaptive: bool = False,
    **curriculum: Any,
) -> "Dataset":
    """Return a dataset for TRL's `train_dataset` or `eval_dataset`, with a row for each task.

    The tasks come from `corpus`, or are generated from `recipe` and `seed` when they are played.
    `task` selects one task name or family. The default recipe is `starter`, or for a family that is
    not in it, such as `warehouse`, the one of that name. `split` is `train` by default,
    unless there is only one. `count` is 1,000 by default for a recipe, and all the tasks for a
    corpus. `reward="score"` gives the final score instead of the sum of the step rewards, and
    `"signed"` gives it without its floor. With `actions="code"` the tool runs Python and shell in
    a sandbox. `level`, `rows`, `columns`, `kinds`, `rate` and `max_steps` work as in `reset`. The
    level of `adaptive` rows is chosen during training, by the curriculum that is given to `follow`.
    """
    try:
        from datasets import Dataset, Features, Sequence, Value
    except ImportError:
        raise ScrubgymError("`resets` needs the extra `trl`: pip install '.[trl]'") from None

    check_actions(actions)
    listed = refs(
        task,
        recipe=recipe,
        corpus=corpus,
        split=split,
        usual_split="train",
        count=count,
        usual_count=1000,
        seed=seed,
        curriculum=curriculum,
    )
    if any(family_of(env).plays_by_code(actions) for env in {ref.env for ref in listed}):
        check_sandbox()
    if adaptive:  # A task that has no levels should fail now, and not during training.
        for ref in {ref.task_name: ref for ref in listed}.values():
            bundle_for(at_current_level(ref, Curriculum()))
    text, whole = Value("string"), Value("int64")
    # The types are explicit, so that any two of these datasets can be concatenated despite nulls.
    features = Features(
        prompt=[{"role": text, "content": text}],
        **dict.fromkeys(("environment", "recipe", "corpus", "split", "task_name", "task_id"), text),
        **dict.fromkeys(("seed", "level", "rows", "columns", "max_steps"), whole),
        kinds=Sequence(text),
        rate=Value("float64"),
        reward=text,
        adaptive=Value("bool"),
    )
    rows = [_row(ref, checked_reward(reward), actions) | {"adaptive": adaptive} for ref in listed]
    return Dataset.from_list(rows, features)


def follow(curriculum: Curriculum) -> tuple[dict[str, type[_Tools]], Callable[..., list[float]]]:
    """Return environments whose `adaptive` rows follow a curriculum, and a function that moves it.

    Pass the first as TRL's `environment_factory`, and add the second to its `reward_funcs`. Its
    reward is always 0, and it logs each task's level. Levels move only between batches, on the
    scores of every process, so the rollouts of a group always share one task.
    """

    def move_levels(
        *, environments: Sequence[object], log_metric: Callable[[str, float], None], **_: Any
    ) -> list[float]:
        rollouts = [e._rollout for e in environments if isinstance(e, _Tools) and e._adaptive]
        for ref, score in _from_every_process([(each.ref, each.score) for each in rollouts]):
            at_current_level(ref, curriculum)  # This process may not have met the task yet.
            curriculum.record(ref.task_name, ref.level, score)
        for name, level in curriculum.levels.items():
            log_metric(f"scrubgym/level/{name}", level)
        return [0.0] * len(environments)

    following = {
        name: type(tools.__name__, (tools,), {"_curriculum": curriculum})
        for name, tools in ENVIRONMENTS.items()
    }
    return following, move_levels


def _from_every_process(ours: list[tuple[TaskRef, float]]) -> list[tuple[TaskRef, float]]:
    """Gather in the order of the ranks. Without Accelerate loaded, there is no other process."""
    accelerate = sys.modules.get("accelerate.utils")
    return list(accelerate.gather_object(ours)) if accelerate else ours


def log_progress(
    *, environments: Sequence[object], log_metric: Callable[[str, float], None], **_: Any
) -> list[float]:
    """Log the mean score, the steps and the share of each corruption fixed.

    Add it to TRL's `reward_funcs`, and TRL supplies the arguments. Its reward is always 0. It also
    logs the share of rollout groups whose rewards do not vary.
    """
    ours = [tools for tools in environments if isinstance(tools, _Tools)]
    fixed, units = Counter[str](), Counter[str]()
    groups: dict[TaskRef, list[float]] = {}
    for tools in ours:
        groups.setdefault(tools._rollout.ref, []).append(tools.get_reward())
        for kind, counted in tools._rollout.by_kind.items():
            fixed[kind] += counted.fixed
            units[kind] += counted.of
    if ours:
        log_metric("scrubgym/score", fmean(tools._rollout.score for tools in ours))
        log_metric("scrubgym/steps", fmean(tools._rollout.steps for tools in ours))
    for kind, count in (+units).items():
        log_metric(f"scrubgym/fixed/{kind}", fixed[kind] / count)
    if spreads := [max(group) - min(group) for group in groups.values() if len(group) > 1]:
        log_metric("scrubgym/no_variance", fmean(spread < 1e-9 for spread in spreads))
    return [0.0] * len(environments)


def _row(ref: TaskRef, reward: Reward, actions: ActionSet) -> dict[str, Any]:
    row = asdict(ref)
    system = system_prompt(_action_type(ref.env, actions), tools=True)
    # TRL appends what `reset` returns to the last message.
    prompt = [{"role": "system", "content": system}, {"role": "user", "content": ""}]
    return {
        "prompt": prompt,
        "environment": _name(row.pop("env"), actions),
        **row,
        "reward": reward,
    }
