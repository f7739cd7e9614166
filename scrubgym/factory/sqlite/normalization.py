"""A normalization task: a flat table, whose parents' values are respelt here and there."""

from dataclasses import dataclass, replace

from scrubgym.corruptions.tabular.base import table_corruptions
from scrubgym.corruptions.tabular.damage import Damage
from scrubgym.corruptions.tabular.placement import Injection
from scrubgym.expectations.sqlite.normalization import suite
from scrubgym.factory.family import Redraw
from scrubgym.factory.orders import Order
from scrubgym.factory.sqlite.bundling import bundle
from scrubgym.model.bundle import Bundle, Seed
from scrubgym.model.serial import from_json, to_json
from scrubgym.model.sqlite.cleaning import stored, unconstrained
from scrubgym.model.sqlite.normalization import Normalization
from scrubgym.model.sqlite.task import ANSWER
from scrubgym.model.streams import Stream
from scrubgym.model.tables import task as table_task
from scrubgym.model.tables.task import TableSeed
from scrubgym.recipes.sqlite import NormalizationSpec
from scrubgym.sandbox.writing import write_database
from scrubgym.seeds.sqlite.flat import draw_flat
from scrubgym.seeds.sqlite.joining import draw_joined

_GOAL = "goal.json"
_DEFAULT_KINDS = (
    *("letter_case", "abbreviation", "keyboard_typo", "ocr_typo"),
    *("mojibake", "html_entities", "phone_format", "lost_zeros", "number_format"),
)
_DEFAULT_RATE = 0.1
_MOST_KINDS = 3
_MOST_SEEDS = 30


@dataclass(frozen=True)
class NormalizationMaker:
    order: Order
    spec: NormalizationSpec

    def seed(self) -> Seed:
        """The first seed whose parents can be respelt: mojibake needs accents, say."""
        order = self.order
        for attempt in range(_MOST_SEEDS):
            rng = order.stream("seed", attempt)
            goal, seed = (
                draw_joined(self.spec, self.spec.join, order.entry.file, order.portion, rng)
                if self.spec.join
                else draw_flat(self.spec, order.entry.file, order.portion, rng)
            )
            if self._respelt(goal, seed, rng).units_by_kind():
                break
        packed = seed.packed()
        return replace(packed, files={**packed.files, _GOAL: to_json(goal).encode()})

    def corrupt(self, packed: Seed, rng: Stream) -> Bundle:
        goal = from_json(Normalization, packed.files[_GOAL])
        damage = self._respelt(goal, TableSeed.opened(packed), rng)
        if not damage.units_by_kind():
            raise Redraw("no value of a parent could be respelt", self.spec.kinds)
        damaged = damage.finish(rng, own_mix=bool(self.spec.kinds))
        return bundle(
            self.order,
            goal,
            brief=goal.brief(),
            given=write_database([stored(unconstrained(goal.rules), damaged.input)]),
            answers={
                ANSWER: write_database(goal.split(damaged.answer)),
                table_task.ANSWER: damaged.answer.to_csv(),
            },
            ledger=damaged.ledger,
            suite=suite(goal),
        )

    def _respelt(self, goal: Normalization, seed: TableSeed, rng: Stream) -> Damage:
        """A few kinds, in one column each. By default, whitespace in each parent's name as well."""
        damage = Damage(seed, seed.rules, seed.rules)
        count = max(1, round((self.spec.rate or _DEFAULT_RATE) * len(seed.table)))
        moved = [name for parent in goal.parents for name in parent.columns]

        def land(kind: str, columns: list[str]) -> bool:
            if kind in self.order.held_out:
                return False
            corruption = table_corruptions()[kind]()
            sites = [name for name in columns if name in corruption.sites(seed.rules)]
            rng.shuffle(sites)
            return any(Injection(corruption, at, count).apply(damage, rng) for at in sites)

        if not self.spec.kinds:
            for parent in goal.parents:
                land("whitespace", [parent.columns[0]])
        kinds, landed = sorted(set(self.spec.kinds or _DEFAULT_KINDS)), 0
        for kind in rng.sample(kinds, len(kinds)):
            if self.spec.kinds or landed < _MOST_KINDS:
                landed += land(kind, moved)
        return damage
