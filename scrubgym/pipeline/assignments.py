"""What a run is asked to do: which agent plays which tasks, and how often."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from scrubgym.core.environment import ActionSet
from scrubgym.core.results import Selection
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import Shard
from scrubgym.corpus.outputs import MAX_REPEATS
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.generation.family import family_of
from scrubgym.pipeline.external_agents import (
    AnyAgent,
    ExternalAgent,
    check_sandbox_is_used,
    external_agent,
)
from scrubgym.sandbox.code import Sandbox, as_sandbox


@dataclass(frozen=True)
class ShardSlice:
    """The leading tasks of one shard that a run is to play."""

    shard: Shard
    ids: tuple[str, ...]

    @property
    def tasks(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Assignment:
    name: str
    agent: ExternalAgent | str
    """The agent. A built-in one is given by name, since each family has its own implementation."""
    slices: tuple[ShardSlice, ...]
    selection: Selection | None
    repeats: int
    restart: bool

    @property
    def ids(self) -> list[str]:
        return [task_id for shard_slice in self.slices for task_id in shard_slice.ids]

    @property
    def settings(self) -> dict[str, Any]:
        return self.agent.settings if isinstance(self.agent, ExternalAgent) else {}


def assign(
    corpus: Corpus,
    agent: AnyAgent,
    out: Path,
    *,
    name: str | None = None,
    limit: int | None = None,
    split: str | None = None,
    repeats: int = 1,
    restart: bool = False,
    actions: ActionSet = "default",
    sandbox: Sandbox | str | None = None,
) -> Assignment:
    """Plan a run, raising every error that can be detected before a task is played."""
    if limit is not None and limit < 1:
        raise ScrubgymError(f"The limit must be at least 1, not {limit}.")
    if not 1 <= repeats <= MAX_REPEATS:
        raise ScrubgymError(f"The repeats must be from 1 to {MAX_REPEATS}, not {repeats}.")
    slices = _slices(corpus, limit, split)
    external, built_in = external_agent(agent, actions, sandbox), _built_in(corpus)
    if isinstance(external, str) and external not in built_in:
        hint = suggest(external, ["llm", *built_in])
        raise ScrubgymError(f"There is no agent {external!r} for this corpus. {hint}")
    if sandbox is not None:
        check_sandbox_is_used(agent, actions, (task.env for task in corpus.manifest.tasks))
        as_sandbox(sandbox).check_hides(corpus.path)
    name = name or (external if isinstance(external, str) else external.name or out.name)
    if name in built_in and name != external:
        raise ScrubgymError(f"{name!r} is the name of a built-in agent. Give another --name.")
    selection = None
    if sum(shard_slice.tasks for shard_slice in slices) < corpus.manifest.size:
        selection = Selection(split=split, limit=limit, of=corpus.manifest.size)
    return Assignment(name, external, slices, selection, repeats, restart)


def _built_in(corpus: Corpus) -> list[str]:
    envs = dict.fromkeys(task.env for task in corpus.manifest.tasks)
    return list(dict.fromkeys(agent.name for env in envs for agent in family_of(env).agents))


def _slices(corpus: Corpus, limit: int | None, split: str | None) -> tuple[ShardSlice, ...]:
    """Select the tasks to run.

    A corpus interleaves its task names, so a prefix samples each evenly.
    """
    splits = dict.fromkeys(shard.split for shard in corpus.manifest.shards)
    if split is not None and split not in splits:
        raise ScrubgymError(f"There is no split {split!r}. {suggest(split, splits)}")
    slices, left = [], min(limit or corpus.manifest.size, corpus.manifest.size)
    for shard in corpus.manifest.shards:
        if left and split in (None, shard.split):
            ids = tuple(task_header.id for task_header in islice(corpus.task_headers(shard), left))
            if odd := [i for i in ids if Path(i).name != i or "\\" in i or i.startswith(".")]:
                raise ScrubgymError(
                    f"{shard.name} has the task id {odd[0]!r}, which is not a name."
                )
            slices.append(ShardSlice(shard, ids))
            left -= len(ids)
    return tuple(slices)
