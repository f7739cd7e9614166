"""Checking that the reference solver solves a corpus, and that no shortcut scores well on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import fmean

from scrubgym.core.agent import Agent, Role
from scrubgym.core.bundle import Bundle, Private, Task
from scrubgym.core.reuse import reusing
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import Shard
from scrubgym.generation.certification import MAX_LAZY_SCORE
from scrubgym.generation.family import family_of
from scrubgym.pipeline.workers import Workers

SAMPLE = 10
"""How many tasks of each name the lazy policies play in every build."""
_MAX_PARTS = 4
"""Each part of the sample reads the shards from the first, so more would gain little."""


@dataclass(frozen=True)
class AuditRow:
    """One agent's scores on the tasks of one name."""

    task: str
    agent: str
    role: Role
    tasks: int
    mean: float
    lowest: float
    problem: str | None
    certified: bool = True
    """False for tasks with real errors, whose scores are reported but not checked."""


@dataclass(frozen=True)
class Audit:
    standings: tuple[AuditRow, ...]

    @property
    def problems(self) -> list[str]:
        return [standing.problem for standing in self.standings if standing.problem]

    @property
    def uncertified(self) -> list[str]:
        """The names of the tasks that have real errors."""
        return list(dict.fromkeys(s.task for s in self.standings if not s.certified))

    def mean(self, task: str, agent: str) -> float:
        return next(s.mean for s in self.standings if (s.task, s.agent) == (task, agent))


@dataclass(frozen=True)
class _Score:
    task: str
    agent: str
    role: Role
    score: float
    cap: float | None
    certified: bool


@dataclass(frozen=True)
class _Part:
    """A run of the sample's tasks, for one worker."""

    start: int
    stop: int

    @property
    def tasks(self) -> int:
        return self.stop - self.start


def audit_corpus(corpus: Corpus, workers: Workers) -> Audit:
    corpus.require_private("an audit")
    by_shard = workers.map(
        partial(_audit_shard, corpus), corpus.manifest.shards, "Auditing", folders=[corpus.path]
    )
    return _summed(score for scores in by_shard for score in scores)


def audit_lazy_sample(corpus: Corpus, workers: Workers) -> Audit:
    """Audit the lazy policies on the first tasks of each name.

    Copied anchors are left out. Their own release checked them, perhaps against fewer policies, and
    they cannot be drawn again.
    """
    size, count = _sample_sizes(corpus).total(), min(len(corpus.manifest.shards), _MAX_PARTS)
    parts = [_Part(size * part // count, size * (part + 1) // count) for part in range(count)]
    work = partial(_audit_part, corpus)
    by_part = workers.map(work, parts, "Trying lazy policies", folders=[corpus.path])
    return _summed(score for scores in by_part for score in scores)


def _sample_sizes(corpus: Corpus) -> Counter[str]:
    counts = corpus.manifest.counts
    return Counter({name: min(SAMPLE, sum(by_split.values())) for name, by_split in counts.items()})


def _sample(corpus: Corpus) -> Iterator[Bundle]:
    manifest, wanted = corpus.manifest, _sample_sizes(corpus)
    drawn = (shard for shard in manifest.shards if not (shard.anchor and manifest.anchors_from))
    for bundle in (bundle for shard in drawn for bundle in corpus.bundles(shard)):
        if wanted[bundle.task.name] > 0:
            wanted[bundle.task.name] -= 1
            yield bundle


def _audit_part(corpus: Corpus, part: _Part) -> list[_Score]:
    bundles = islice(_sample(corpus), part.start, part.stop)
    return [score for b in bundles if b.task.certified for score in _scores(b, only="lazy")]


def _audit_shard(corpus: Corpus, shard: Shard) -> list[_Score]:
    return [score for bundle in corpus.bundles(shard) for score in _scores(bundle)]


def _scores(bundle: Bundle, only: Role | None = None) -> list[_Score]:
    task, private = bundle.task, bundle.private
    assert private is not None

    def scored(agent: Agent) -> _Score:
        own_cap = None if private.ledger.own_mix else agent.max_scores.get(task.difficulty)
        cap = MAX_LAZY_SCORE if agent.role == "lazy" else own_cap
        score = _score(agent, task, private)
        return _Score(task.name, agent.name, agent.role, score, cap, task.certified)

    with reusing():
        return [scored(agent) for agent in family_of(task.env).agents if only in (None, agent.role)]


def _score(agent: Agent, task: Task, private: Private) -> float:
    """Return an agent's score for the audit.

    If the recipe's author chose the corruptions, faults whose requested repair is the lazy policy's
    own repair do not count towards its score.
    """
    counted, ledger = family_of(task.env).attempt(agent, task, private), private.ledger
    if counted is None:
        return 0
    excused = sum(
        fixed
        for entry, (fixed, _) in counted.by_entry.items()
        if task.certified and ledger.own_mix and ledger.entries[entry].repair == agent.move
    )
    return max(0.0, counted.progress - excused / counted.wrong_before)


def _summed(scores: Iterable[_Score]) -> Audit:
    groups = defaultdict(list)
    for score in scores:
        groups[score.task, score.agent].append(score)
    return Audit(tuple(map(_standing, groups.values())))


def _standing(group: Sequence[_Score]) -> AuditRow:
    first, scores = group[0], [score.score for score in group]
    problem = _problem(first, scores) if first.certified else None
    figures = len(scores), fmean(scores), min(scores)
    return AuditRow(first.task, first.agent, first.role, *figures, problem, first.certified)


def _problem(first: _Score, scores: Sequence[float]) -> str | None:
    if first.role == "reference" and min(scores) < 1:
        return f"{first.agent} leaves {sum(s < 1 for s in scores)} of {first.task} unsolved."
    if first.cap is not None and (mean := fmean(scores)) > first.cap:
        return (
            f"{first.agent} earns {mean:.2f} on {first.task}, where {first.cap} is the most. "
            "Add corruptions that it does not happen to mend."
        )
    return None
