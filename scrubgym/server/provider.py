"""Supplying a server's tasks without blocking its event loop."""

import asyncio
import os
from collections.abc import Mapping
from concurrent.futures import Future
from statistics import fmean

from scrubgym.core.bundle import Bundle
from scrubgym.core.environment import Reset
from scrubgym.core.families import family_names
from scrubgym.generation.make import built_in_tasks, check_split
from scrubgym.generation.sources import CorpusSource, RecipeSource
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
        self.draw_pool = DrawPool(Jobs(drawn), settings.workers or cores)
        self._remembered: dict[str, Future[Bundle]] = {}

    async def bundle(self, env: str, request: Reset) -> Bundle:
        source = self.sources[env]
        if isinstance(source, RecipeSource):
            return await asyncio.shield(asyncio.wrap_future(self._draw(env, request)))
        if source.bundles.is_open(place := source.pick(request)):
            return source.bundles.bundle(place)
        return await asyncio.to_thread(source.bundles.bundle, place)

    async def baseline(self, env: str, name: str) -> float:
        """Return the heuristic's mean score.

        Tasks run one at a time, to leave workers for the sessions.
        """
        scores = []
        for seed in BASELINE_SEEDS:
            bundle = await self.bundle(env, Reset(seed=seed, task_name=name))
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
