"""A database task, from an order to a bundle. Its goal decides which module draws it."""

from typing import Protocol

from scrubgym.agents.sqlite import AGENTS
from scrubgym.agents.sqlite.reference import reference
from scrubgym.corruptions.tabular.base import table_corruptions
from scrubgym.envs.sqlite.env import SqliteEnv
from scrubgym.expectations.sqlite.lineup import line_up
from scrubgym.factory.family import Family
from scrubgym.factory.orders import Order
from scrubgym.factory.sqlite.cleaning import CleaningMaker
from scrubgym.factory.sqlite.normalization import NormalizationMaker
from scrubgym.factory.sqlite.reconciliation import ReconciliationMaker
from scrubgym.model.bundle import Bundle, Seed
from scrubgym.model.sqlite.task import ANSWER
from scrubgym.model.streams import Stream
from scrubgym.model.tables.task import TableSeed
from scrubgym.recipes.sqlite import CleaningSpec, NormalizationSpec, ReconciliationSpec
from scrubgym.seeds.tables import seed_problems


class _Maker(Protocol):
    def seed(self) -> Seed:
        """A packed `TableSeed`."""

    def corrupt(self, packed: Seed, rng: Stream) -> Bundle: ...


def _maker(order: Order) -> _Maker:
    match spec := order.entry.spec:
        case CleaningSpec():
            return CleaningMaker(order, spec)
        case NormalizationSpec():
            return NormalizationMaker(order, spec)
        case ReconciliationSpec():
            return ReconciliationMaker(order, spec)
    raise AssertionError(spec)


FAMILY = Family(
    environment=SqliteEnv,
    corruptions=table_corruptions,
    draw_seed=lambda order: _maker(order).seed(),
    seed_problems=lambda seed: seed_problems(TableSeed.opened(seed)),
    corrupt=lambda order, seed, rng: _maker(order).corrupt(seed, rng),
    line_up=line_up,
    answer_name=ANSWER,
    reference=reference,
    agents=AGENTS,
)
