"""A database task, from its plan to a bundle. Its goal decides which module draws it."""

from typing import Protocol

from scrubgym.core.bundle import Bundle, Seed
from scrubgym.core.streams import Stream
from scrubgym.envs.sqlite.generate.cleaning import CleaningMaker
from scrubgym.envs.sqlite.generate.normalization import NormalizationMaker
from scrubgym.envs.sqlite.generate.reconciliation import ReconciliationMaker
from scrubgym.envs.sqlite.spec import CleaningSpec, NormalizationSpec, ReconciliationSpec
from scrubgym.generation.plan import TaskPlan
from scrubgym.seeds import tables as table_seeds
from scrubgym.tables.task import TableSeed


class _Maker(Protocol):
    def seed(self) -> Seed:
        """Return a packed `TableSeed`."""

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


def draw_seed(plan: TaskPlan) -> Seed:
    return _maker(plan).seed()


def seed_problems(seed: Seed) -> list[str]:
    return table_seeds.seed_problems(TableSeed.opened(seed))


def corrupt(plan: TaskPlan, seed: Seed, rng: Stream) -> Bundle:
    return _maker(plan).corrupt(seed, rng)
