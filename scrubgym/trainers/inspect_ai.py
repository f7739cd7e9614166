"""Tasks for Inspect AI, which finds them through an entry point. See docs/training.md."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, grouped, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from scrubgym.agents.llm.history import left_out_notice
from scrubgym.agents.prompting import system_prompt
from scrubgym.core.environment import ActionSet
from scrubgym.core.families import family_names
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import family_of
from scrubgym.trainers.inspect_code import code_task, sample_of
from scrubgym.trainers.rollout import Rollout
from scrubgym.trainers.task_refs import TaskRef, refs

__all__ = sorted(family_names())

_REPLIES = "scrubgym:replies"
_MIN_REPLY_CHARS = 300


@solver(name="play")
def _play() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        rollout = Rollout(TaskRef.read(state.metadata))
        action_type = family_of(rollout.ref.env).environment.action_type
        state.messages = [
            ChatMessageSystem(content=system_prompt(action_type)),
            ChatMessageUser(content=rollout.opening),
        ]
        replies: list[str | None] = []
        state.store.set(_REPLIES, [])
        while not (rollout.done or state.completed):
            sent = list(state.messages)
            state = await generate(state)
            if state.output.stop_reason == "model_length":  # The text is the endpoint's error.
                state.messages = _shortened(sent, rollout)
                continue
            cut_off = state.output.stop_reason == "max_tokens"
            replies.append(None if cut_off else state.output.completion)
            state.store.set(_REPLIES, list(replies))
            # A query may take seconds, and the other samples should not wait for it.
            feedback = await to_thread.run_sync(rollout.reply, replies[-1])
            state.messages.append(ChatMessageUser(content=feedback))
        return state

    return solve


def _shortened(messages: list[ChatMessage], rollout: Rollout) -> list[ChatMessage]:
    """Drop the older half of the turns, or else half of the only reply that is left."""
    system, _, *turns = messages
    if dropped := len(turns) // 4 * 2:
        turns = turns[dropped:]
    elif turns and len(reply := turns[0].text) > _MIN_REPLY_CHARS:
        turns[0] = ChatMessageAssistant(content=reply[: len(reply) // 2])
    else:
        raise ScrubgymError("The task does not fit in the model's context, even with no history.")
    notice = left_out_notice(rollout.steps - len(turns) // 2)
    return [system, ChatMessageUser(content=rollout.opening + notice), *turns]


@scorer(name="score", metrics=[mean(), stderr(), grouped(mean(), "task_name", all=False)])
def _score() -> Scorer:
    """Score by replaying the replies, which also works on a log or an episode cut short by
    a limit.
    """

    async def score(state: TaskState, target: Target) -> Score:
        if (replies := state.store.get(_REPLIES)) is None:
            raise ScrubgymError(
                "No episode was played. These tasks need their own solver, unless they are given "
                "`-T actions=code`."
            )
        rollout = Rollout(TaskRef.read(state.metadata))
        for reply in replies:
            await to_thread.run_sync(rollout.reply, reply)
        by_kind = rollout.by_kind
        fixed = ", ".join(f"{kind} {n.fixed}/{n.of}" for kind, n in by_kind.items())
        return Score(
            value=rollout.score,
            explanation=f"Fixed: {fixed}.",
            metadata={
                "steps": rollout.steps,
                "by_kind": {kind: counted.model_dump() for kind, counted in by_kind.items()},
            },
        )

    return score


def _task_for(env: str) -> Callable[..., Task]:
    @task(name=env)
    def create(
        task_name: str | None = None,
        recipe: str | Path | None = None,
        corpus: str | Path | None = None,
        split: str | None = None,
        count: int | None = None,
        seed: int = 0,
        actions: ActionSet = "default",
    ) -> Task:
        """Return an Inspect AI task in which a model cleans this family's data, scored from 0 to 1.

        The samples come from `recipe` with `seed`, or from `corpus`. The default recipe is
        `starter`, or for a family that is not in it, such as `warehouse`, the one of that name.
        `task_name` selects one task name. `split` is `test` by default, unless there is only one.
        `count` is 90 by default for a recipe, and all the tasks for a corpus. With `actions="code"`
        the task's files are in Inspect's sandbox, and any solver may work on them.
        """
        by_code = family_of(env).plays_by_code(actions)
        listed = refs(
            task_name,
            env=env,
            recipe=recipe,
            corpus=corpus,
            split=split,
            usual_split="test",
            count=count,
            usual_count=90,
            seed=seed,
        )
        name = Path(listed[0].corpus or listed[0].recipe or "").stem
        if by_code:
            return code_task(MemoryDataset(list(map(sample_of, listed)), name=name))
        samples = [Sample(each.task_name, id=each.id, metadata=asdict(each)) for each in listed]
        return Task(MemoryDataset(samples, name=name), solver=_play(), scorer=_score(), version=1)

    return create


_TASKS = {env: _task_for(env) for env in family_names()}


def __getattr__(name: str) -> Callable[..., Task]:
    """Each installed family has a task function of its own name."""
    if name not in _TASKS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _TASKS[name]
