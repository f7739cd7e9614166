"""What TRL's `GRPOTrainer` takes. See docs/training.md."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args

from scrubgym.agents.prompting import system_prompt
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.generation.family import family_of
from scrubgym.tables.actions import ActionType
from scrubgym.trainers.rollout import Rollout
from scrubgym.trainers.task_refs import TaskRef, refs

if TYPE_CHECKING:
    from datasets import Dataset

__all__ = ["ENVIRONMENTS", "log_progress", "resets"]

_Reward = Literal["steps", "score"]


class _Tools:
    """TRL offers the model every public method but `reset` and `get_reward`.

    A tool's schema comes from its annotations and its docstring, which the model reads.
    """

    _env: ClassVar[str]
    _current: Rollout | None = None

    def reset(self, *, reward: _Reward = "steps", **row: Any) -> str:
        """Start on a row of `resets`. Columns of your own are passed over."""
        ref = TaskRef.read(row | {"env": row.get("environment", self._env)})
        if ref.env != self._env:
            raise ScrubgymError(
                f"{ref.task_name} is not a {self._env} task. "
                "Give TRL all of ENVIRONMENTS, and it picks the class for each row."
            )
        self._reward = _checked(reward)
        self._current = Rollout(ref)
        return self._current.opening

    def get_reward(self) -> float:
        """A rollout that stopped without submitting is paid for its work as it stands."""
        rollout = self._rollout
        return rollout.score if self._reward == "score" else rollout.earned

    @property
    def _rollout(self) -> Rollout:
        if self._current is None:
            raise ScrubgymError("There is no episode yet. Call reset first.")
        return self._current

    def _step(self, **action: object) -> str:
        given = {name: value for name, value in action.items() if value is not None}
        return self._rollout.reply(json.dumps(given))


class TabularTools(_Tools):
    _env = "tabular"

    def act(
        self,
        action_type: ActionType,
        column: str | None = None,
        column_index: int | None = None,
        params: dict[str, Any] | None = None,
        confidence: float | None = None,
        reasoning: str | None = None,
    ) -> str:
        """Take one action on the table.

        Args:
            action_type: The action.
            column: A column's name.
            column_index: Or its position, from 0, leaving out `_row`.
            params: The action's options.
            confidence: From 0 to 1.
            reasoning: Never graded.
        """
        return self._step(
            action_type=action_type,
            column=column,
            column_index=column_index,
            params=params,
            confidence=confidence,
            reasoning=reasoning,
        )


class SqliteTools(_Tools):
    _env = "sqlite"

    def act(
        self, query: str | None = None, submit: bool = False, reasoning: str | None = None
    ) -> str:
        """Take one action on the database.

        Args:
            query: One or more SQL statements.
            submit: Ends the episode, after any query has run.
            reasoning: Never graded.
        """
        return self._step(query=query, submit=submit, reasoning=reasoning)


class JsonTools(_Tools):
    _env = "json"

    def act(self, repaired_json: str, explanation: str | None = None) -> str:
        """Hand in the repaired document.

        Args:
            repaired_json: The whole document, as strict JSON.
            explanation: Never graded.
        """
        return self._step(repaired_json=repaired_json, explanation=explanation)


ENVIRONMENTS: dict[str, type[_Tools]] = {
    tools._env: tools for tools in (TabularTools, SqliteTools, JsonTools)
}
"""For `environment_factory`: a class for each family."""


def resets(
    task: str | None = None,
    *,
    recipe: str | Path | None = None,
    corpus: str | Path | None = None,
    split: str | None = None,
    count: int | None = None,
    seed: int = 0,
    reward: _Reward = "steps",
    **curriculum: Any,
) -> "Dataset":
    """For `train_dataset` or `eval_dataset`: a row for each task, which is made when it is played.

    `task` keeps to one name or family. `split` is `train` unless there is only one. `count` is
    1,000 from a recipe, and all of a corpus. `reward="score"` pays the final score, and not the sum
    of the step rewards. `rows`, `columns`, `kinds`, `rate` and `max_steps` are as in `reset`.
    """
    try:
        from datasets import Dataset, Features, Sequence, Value
    except ImportError:
        raise ScrubgymError("`resets` needs the extra `trl`: pip install '.[trl]'") from None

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
    text, whole = Value("string"), Value("int64")
    # Stated, so that any two of these datasets can be concatenated, whatever is null in them.
    features = Features(
        prompt=[{"role": text, "content": text}],
        **dict.fromkeys(("environment", "recipe", "corpus", "split", "task_name", "task_id"), text),
        **dict.fromkeys(("seed", "rows", "columns", "max_steps"), whole),
        kinds=Sequence(text),
        rate=Value("float64"),
        reward=text,
    )
    return Dataset.from_list([_row(ref, _checked(reward)) for ref in listed], features)


def log_progress(
    *, environments: Sequence[object], log_metric: Callable[[str, float], None], **_: Any
) -> list[float]:
    """For `reward_funcs`. It pays nothing, and logs what the rewards do not show."""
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


def _row(ref: TaskRef, reward: _Reward) -> dict[str, Any]:
    row = asdict(ref)
    system = system_prompt(family_of(ref.env).environment.action_type, tools=True)
    # TRL appends what `reset` returns to the last message.
    prompt = [{"role": "system", "content": system}, {"role": "user", "content": ""}]
    return {"prompt": prompt, "environment": row.pop("env"), **row, "reward": reward}


def _checked(reward: _Reward) -> _Reward:
    if reward not in get_args(_Reward):
        raise ScrubgymError(f"There is no reward {reward!r}. {suggest(reward, get_args(_Reward))}")
    return reward
