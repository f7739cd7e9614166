"""A taskset for verifiers, with the environment and the harness that play it.

verifiers finds them through the package `scrubgym_verifiers`. See docs/training.md.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

import verifiers.v1 as vf
from openai import APIError, APIStatusError, AsyncOpenAI, DefaultAsyncHttpxClient
from pydantic import Field
from verifiers.v1.dialects.chat import message_to_wire

from scrubgym.agents.llm.responses import Fault, read_response
from scrubgym.agents.prompting import system_prompt
from scrubgym.core.curriculum import BAND, WINDOW, Curriculum
from scrubgym.core.environment import ActionSet
from scrubgym.generation.family import family_of
from scrubgym.sandbox.code import Limits, Sandbox, check_sandbox
from scrubgym.trainers.rollout import Reward, Rollout
from scrubgym.trainers.task_refs import CURRICULUM, TaskRef, at_current_level, ref_stream

_DRAWING = Lock()
"""Rollouts start one at a time, so that a group's task is drawn once."""
_TASKS_TO_CHECK = 100
"""Task names alternate, so the first few tasks have every name."""


class ScrubgymConfig(vf.TasksetConfig):
    task_name: str | None = None
    """Use only one task name, or one family."""
    recipe: str | None = None
    """The recipe from which tasks are drawn without end. The default is a built-in one."""
    corpus: Path | None = None
    """A corpus to use instead, with its private half."""
    split: str | None = None
    """`train` by default, or the only one."""
    count: int | None = Field(None, ge=1)
    """Stop after this many tasks."""
    seed: int = 0
    """Another number draws other tasks from a recipe."""
    actions: ActionSet = "default"
    """With `code` the model writes Python and shell, which run in a sandbox."""
    level: int | None = None
    rows: int | None = None
    columns: int | None = None
    kinds: list[str] | None = None
    rate: float | None = None
    max_steps: int | None = None


class ScrubgymData(vf.TaskData):
    ref: dict[str, Any]
    """The fields of a `TaskRef`. The task is drawn or loaded when it is played."""
    actions: ActionSet


class ScrubgymTask(vf.Task[ScrubgymData]):
    pass


class ScrubgymTaskset(vf.Taskset[ScrubgymTask, ScrubgymConfig]):
    def __init__(self, config: ScrubgymConfig) -> None:
        super().__init__(config)
        self.INFINITE = config.corpus is None and config.count is None

    def load(self) -> Iterator[ScrubgymTask]:
        config = self.config
        stream = ref_stream(
            config.task_name,
            recipe=config.recipe,
            corpus=config.corpus,
            split=config.split,
            usual_split="train",
            seed=config.seed,
            curriculum=config.model_dump(include=set(CURRICULUM), exclude_none=True),
        )
        for ref in islice(stream, config.count):
            action_type = family_of(ref.env).environment_for(config.actions).action_type
            data = ScrubgymData(
                id=ref.id,
                name=ref.task_name,
                system_prompt=system_prompt(action_type),
                ref=asdict(ref),
                actions=config.actions,
            )
            yield ScrubgymTask(data, config.task)


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """Asks the model for one reply. verifiers' own `null` would start a program for each."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        system, conversation = self.resolve_prompt(data)
        messages: list[Any] = [{"role": "system", "content": system}]
        messages += map(message_to_wire, conversation)
        # The endpoint is verifiers' own, so it needs no proxy, and verifiers bounds the wait.
        local = DefaultAsyncHttpxClient(trust_env=False)
        async with AsyncOpenAI(
            base_url=endpoint, api_key=secret, timeout=None, http_client=local
        ) as client:
            try:
                await client.chat.completions.create(model=ctx.model, messages=messages)
            except APIError as error:
                # A full context ends a rollout as a limit does, unless the task alone fills it.
                if not (trace.num_turns and _is_overflow(error)):
                    return vf.ProgramResult(exit_code=1, stdout="", stderr=str(error))
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


def _is_overflow(error: APIError) -> bool:
    if not isinstance(error, APIStatusError):
        return False
    fault = read_response(error.status_code, error.response.text)
    return isinstance(fault, Fault) and fault.is_overflow


class ScrubgymEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """The model. It runs nothing in its runtime, so it needs no container."""
    reward: Reward = "steps"
    """The sum of the step rewards, the final `score`, or the `signed` score."""
    limits: Limits = Limits()
    """What one step of code may use."""
    adaptive: bool = False
    """Move each task's level to keep the pass rate within `band`."""
    band: tuple[float, float] = BAND
    window: int = WINDOW
    """How many rollouts end at a level before it may move."""
    max_level: int | None = None


class ScrubgymEnv(vf.Env[ScrubgymEnvConfig]):
    """Answers each reply with an observation, as `scrubgym run --agent llm` does."""

    def __init__(self, config: ScrubgymEnvConfig) -> None:
        super().__init__(config)
        self._curriculum = Curriculum(config.band, window=config.window, max_level=config.max_level)
        self._drawn: dict[TaskRef, TaskRef] = {}
        self._playing = Counter[TaskRef]()

    async def start(self) -> None:
        if self.config.adaptive:  # A task that has no levels should fail now, and only once.
            for task in islice(ScrubgymTaskset(self.config.taskset).load(), _TASKS_TO_CHECK):
                at_current_level(TaskRef.read(task.data.ref), self._curriculum)
        if self.config.taskset.actions == "code":
            check_sandbox()

    async def run(self, task: ScrubgymTask, agents: vf.Agents) -> None:
        with self._at_its_level(TaskRef.read(task.data.ref)) as ref:
            await self._play(ref, task, agents)

    @contextmanager
    def _at_its_level(self, ref: TaskRef) -> Iterator[TaskRef]:
        """Rollouts of a task that overlap get one level, so that a group shares its task."""
        if not self._playing[ref]:
            adaptive = self.config.adaptive
            self._drawn[ref] = at_current_level(ref, self._curriculum) if adaptive else ref
        self._playing[ref] += 1
        try:
            yield self._drawn[ref]
        finally:
            self._playing[ref] -= 1
            if not self._playing[ref]:
                del self._playing[ref], self._drawn[ref]

    async def _play(self, ref: TaskRef, task: ScrubgymTask, agents: vf.Agents) -> None:
        # Drawing, a step and grading may each take seconds, and other rollouts should not wait.
        rollout = await asyncio.to_thread(self._begin, ref, task.data.actions)
        try:
            async with agents.agent.interaction(task) as interaction:
                trace, text = interaction.trace, rollout.opening
                while not (rollout.done or (turn := await interaction.turn(text)).terminated):
                    cut_off = trace.calls[-1].finish_reason == "length"
                    reply = None if cut_off else turn.last_reply
                    text = await asyncio.to_thread(rollout.reply, reply)
                if not trace.errors:
                    paid, metrics = await asyncio.to_thread(self._graded, rollout)
                    trace.record_reward("scrubgym", paid)
                    trace.record_metrics(metrics)
                    self._curriculum.record(ref.task_name, ref.level, metrics["score"])
        finally:
            rollout.close()

    def _begin(self, ref: TaskRef, actions: ActionSet) -> Rollout:
        with _DRAWING:
            return Rollout(ref, actions, Sandbox(limits=self.config.limits))

    def _graded(self, rollout: Rollout) -> tuple[float, dict[str, float]]:
        fixed = {f"fixed/{kind}": n.fixed / n.of for kind, n in rollout.by_kind.items() if n.of}
        metrics = {"score": rollout.score, "steps": rollout.steps, **fixed}
        if rollout.ref.level:
            metrics["level"] = rollout.ref.level
        return rollout.reward(self.config.reward), metrics
