"""Supplying a server's tasks without blocking its event loop."""

import asyncio
import math
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from statistics import fmean
from typing import Any

from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import Reset
from scrubgym.core.families import family_names
from scrubgym.generation.make import built_in_tasks, check_split
from scrubgym.generation.sources import AlreadyServed, CorpusSource, RecipeSource
from scrubgym.recipes.recipe import load_recipe
from scrubgym.server.errors import WrongState
from scrubgym.server.pool import DrawPool, Jobs
from scrubgym.server.settings import ServerSettings

BASELINE_SEEDS = range(3)
_MAX_REMEMBERED = 64
_MAX_WORKERS_BY_DEFAULT = 8


class TaskProvider:
    def __init__(self, settings: ServerSettings) -> None:
        drawn = _drawn(settings) if settings.corpus is None else {}
        self.sources: Mapping[str, RecipeSource | CorpusSource] = drawn or _stored(settings)
        """The source of tasks for each environment that has any."""
        cores = min(max(2, os.cpu_count() or 1), _MAX_WORKERS_BY_DEFAULT)
        share = math.ceil((settings.workers or cores) / settings.processes)
        self.draw_pool = DrawPool(Jobs(drawn), share)
        self._remembered: dict[str, Future[Bundle]] = {}
        self._served: set[Any] | None = set() if settings.benchmark else None
        """In a benchmark, the locations of the corpus's tasks, or the ids of drawn ones, so far."""

    async def episode(self, env: str, requests: Sequence[Reset]) -> list[Bundle]:
        """Return a task for each request. A benchmark leaves out those that have none left."""
        bundles, reason = [], ""
        for request in requests:
            try:
                bundles.append(await self._bundle(env, request, self._served))
            except AlreadyServed as error:
                reason = str(error)
        if not bundles:
            raise WrongState(f"{reason} This benchmark serves each task once.")
        return bundles

    async def _bundle(self, env: str, request: Reset, served: set[Any] | None = None) -> Bundle:
        source = self.sources[env]
        if isinstance(source, RecipeSource):
            bundle = await asyncio.shield(asyncio.wrap_future(self._draw(env, request)))
            if served is not None:  # A recipe that fixes its `random_seed` repeats itself.
                if bundle.task.id in served:
                    raise AlreadyServed(f"{bundle.task.name} is fixed, and has been served.")
                served.add(bundle.task.id)
            return bundle
        place = source.pick(request, served or ())
        if served is not None:
            served.add(place)
        if source.bundles.is_open(place):
            return source.bundles.bundle(place)
        return await asyncio.to_thread(source.bundles.bundle, place)

    async def baseline(self, env: str, name: str) -> float:
        """Return the heuristic's mean score.

        Tasks run one at a time, to leave workers for the sessions.
        """
        scores = []
        for seed in BASELINE_SEEDS:
            bundle = await self._bundle(env, Reset(seed=seed, task_name=name))
            if bundle.private is None:
                raise WrongState("This corpus has no private half, so nothing can be scored.")
            scores.append(await asyncio.wrap_future(self.draw_pool.submit("baseline", bundle)))
        return fmean(scores)

    def _draw(self, env: str, request: Reset) -> Future[Bundle]:
        """Generate a task.

        Resets with the same seed, as in a trainer's rollout group, share one result.
        """
        if request.seed is None:
            return self.draw_pool.submit("draw", env, request)
        key = env + request.model_dump_json(exclude={"episode_id", "max_steps"})
        drawn = self._remembered.pop(key, None)
        if drawn is None or (drawn.done() and (drawn.cancelled() or drawn.exception())):
            drawn = self.draw_pool.submit("draw", env, request)
        self._remembered[key] = drawn
        if len(self._remembered) > _MAX_REMEMBERED:
            del self._remembered[next(iter(self._remembered))]
        return drawn


def _drawn(settings: ServerSettings) -> dict[str, RecipeSource]:
    recipe = built_in_tasks() if settings.recipe is None else load_recipe(settings.recipe)
    check_split(settings.split, recipe.splits)
    present = {entry.spec.env for entry in recipe.entries}
    return {
        env: RecipeSource(recipe, env, split=settings.split)
        for env in family_names()
        if env in present
    }


def _stored(settings: ServerSettings) -> dict[str, CorpusSource]:
    from scrubgym.corpus.cache import BundleCache
    from scrubgym.corpus.corpus import Corpus  # Imported late, since only a corpus needs Parquet.

    corpus, split = Corpus.open(str(settings.corpus)), settings.split
    check_split(split, {shard.split: None for shard in corpus.manifest.shards})
    bundles = BundleCache(corpus, split)
    present = {task.env for task in corpus.manifest.tasks if task.name in bundles.named}
    return {
        env: CorpusSource(corpus, env, None, split, bundles)
        for env in family_names()
        if env in present
    }
