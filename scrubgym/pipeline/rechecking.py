"""The checks of a build, made again on a corpus that is published.

Its seeds and shard reports are gone by then, so these work from the corpus's own files.
"""

from collections.abc import Iterable, Iterator
from functools import partial

from scrubgym.core.bundle import Bundle
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import Shard
from scrubgym.generation.family import family_of
from scrubgym.pipeline import building
from scrubgym.pipeline.assembling import contents_of
from scrubgym.pipeline.workers import Workers


def failing_answers(corpus: Corpus, workers: Workers) -> list[str]:
    """Report answers that fail their own suite, which states the rules of their seed."""
    work = partial(_failing_answers, corpus)
    by_shard = workers.map(work, corpus.manifest.shards, "Checking answers", [corpus.path])
    return [problem for problems in by_shard for problem in problems]


def unsolved_tasks(corpus: Corpus, workers: Workers) -> list[str]:
    """Run the reference solver on each certified task, and report those that it does not solve."""
    work = partial(_unsolved_tasks, corpus)
    by_shard = workers.map(work, corpus.manifest.shards, "Solving", [corpus.path])
    return [problem for problems in by_shard for problem in problems]


def shared_contents(corpus: Corpus) -> Iterator[str]:
    return building.shared_between_splits(_contents(corpus, corpus.manifest.shards))


def repeated_contents(corpus: Corpus, others: Iterable[Corpus]) -> Iterator[str]:
    fresh = [shard for shard in corpus.manifest.shards if not shard.anchor]
    return building.repeated_from(_contents(corpus, fresh), others)


def _contents(corpus: Corpus, shards: Iterable[Shard]) -> Iterator[building.Content]:
    contents = contents_of(corpus)
    for shard in shards:
        for header in corpus.task_headers(shard):
            yield building.Content(header.id, shard.split, contents[header.id])


def _certified(corpus: Corpus, shard: Shard) -> list[Bundle]:
    return [bundle for bundle in corpus.bundles(shard) if bundle.task.certified]


def _failing_answers(corpus: Corpus, shard: Shard) -> list[str]:
    return building.answers_that_fail(_certified(corpus, shard))


def _unsolved_tasks(corpus: Corpus, shard: Shard) -> list[str]:
    problems = []
    for bundle in _certified(corpus, shard):
        assert bundle.private is not None
        family = family_of(bundle.task.env)
        reference = next(agent for agent in family.agents if agent.role == "reference")
        tally = family.attempt(reference, bundle.task, bundle.private)
        if tally is None or tally.score < 1:
            problems.append(f"The reference solver does not solve {bundle.task.id}.")
    return problems
