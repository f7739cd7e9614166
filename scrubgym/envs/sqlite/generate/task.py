"""A database task, from an order to a bundle. Its goal decides which module draws it."""

from typing import Protocol

from scrubgym.core.bundle import Bundle, Seed
from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import table_corruptions
from scrubgym.envs.sqlite.baselines import AGENTS
from scrubgym.envs.sqlite.env.environment import SqliteEnv
from scrubgym.envs.sqlite.generate.cleaning import CleaningMaker
from scrubgym.envs.sqlite.generate.normalization import NormalizationMaker
from scrubgym.envs.sqlite.generate.reconciliation import ReconciliationMaker
from scrubgym.envs.sqlite.grade.alignment import align
from scrubgym.envs.sqlite.solver.reference import reference
from scrubgym.envs.sqlite.spec import CleaningSpec, NormalizationSpec, ReconciliationSpec
from scrubgym.envs.sqlite.task import ANSWER
from scrubgym.generation.family import Family
from scrubgym.generation.plan import TaskPlan
from scrubgym.seeds.tables import seed_problems
from scrubgym.tables.task import TableSeed


class _Maker(Protocol):
    def seed(self) -> Seed:
        """A packed `TableSeed`."""

    def corrupt(self, packed: Seed, rng: Stream) -> Bundle: ...


def _maker(plan: TaskPlan) -> _Maker:
    match spec := plan.entry.spec:
        case CleaningSpec():
            return CleaningMaker(plan, spec)
        case NormalizationSpec():
            return NormalizationMaker(plan, spec)
        case ReconciliationSpec():
            return ReconciliationMaker(plan, spec)
    raise AssertionError(spec)


FAMILY = Family(
    environment=SqliteEnv,
    corruptions=table_corruptions,
    draw_seed=lambda plan: _maker(plan).seed(),
    seed_problems=lambda seed: seed_problems(TableSeed.opened(seed)),
    corrupt=lambda plan, seed, rng: _maker(plan).corrupt(seed, rng),
    align=align,
    answer_name=ANSWER,
    reference=reference,
    agents=AGENTS,
)
