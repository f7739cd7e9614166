"""Draws a normalization task, which is a flat table with some parent values misspelt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scrubgym.core.bundle import Bundle, Seed
from scrubgym.core.serial import from_json, to_json
from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import ColumnCorruption, table_corruptions
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.placement import Injection
from scrubgym.envs.sqlite.generate.bundling import bundle
from scrubgym.envs.sqlite.generate.flat import draw_flat
from scrubgym.envs.sqlite.generate.joining import draw_joined
from scrubgym.envs.sqlite.generate.misspelling import Misspeller, Site
from scrubgym.envs.sqlite.goals.cleaning import stored, unconstrained
from scrubgym.envs.sqlite.goals.normalization import Normalization
from scrubgym.envs.sqlite.grade.normalization import suite
from scrubgym.envs.sqlite.spec import NormalizationSpec
from scrubgym.envs.sqlite.storage.writing import write_database
from scrubgym.envs.sqlite.task import ANSWER
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan
from scrubgym.tables import task as table_task
from scrubgym.tables.task import TableSeed

_GOAL = "goal.json"
_DEFAULT_KINDS = (
    *("letter_case", "abbreviation", "keyboard_typo", "ocr_typo"),
    *("mojibake", "html_entities", "phone_format", "lost_zeros", "number_format"),
)
_MAX_SEEDS = 30


@dataclass(frozen=True)
class NormalizationMaker:
    plan: TaskPlan
    spec: NormalizationSpec

    def seed(self) -> Seed:
        """Return the first seed whose parents can be misspelt. Mojibake needs accents, say."""
        plan = self.plan
        for attempt in range(_MAX_SEEDS):
            rng = plan.stream("seed", attempt)
            goal, seed = (
                draw_joined(self.spec, self.spec.join, plan.entry.file, plan.portion, rng)
                if self.spec.join
                else draw_flat(self.spec, plan.entry.file, plan.portion, rng)
            )
            if self._misspelt(goal, seed, rng).units_by_kind():
                break
        packed = seed.packed()
        return replace(packed, files={**packed.files, _GOAL: to_json(goal).encode()})

    def corrupt(self, packed: Seed, rng: Stream) -> Bundle:
        goal = from_json(Normalization, packed.files[_GOAL])
        damage = self._misspelt(goal, TableSeed.opened(packed), rng)
        if not damage.units_by_kind():
            raise Redraw("no value of a parent could be respelt", self.spec.kinds)
        damaged = damage.finish(rng, own_mix=bool(self.spec.kinds))
        return bundle(
            self.plan,
            goal,
            brief=goal.brief(self.plan.stream("wording")),
            given=write_database([stored(unconstrained(goal.rules), damaged.input)]),
            answers={
                ANSWER: write_database(goal.split(damaged.answer)),
                table_task.ANSWER: damaged.answer.to_csv(),
            },
            ledger=damaged.ledger,
            suite=suite(goal),
        )

    def _misspelt(self, goal: Normalization, seed: TableSeed, rng: Stream) -> Damage:
        damage = Damage(seed, seed.rules, seed.rules)
        misspeller, sites = Misspeller(goal, damage, rng), self._sites(goal, seed, rng)
        cells_for_each = (self.spec.rate or self.spec.drawn_mix.rate) * len(seed.table)
        for parent in goal.parents:
            own = [site for site in sites if site.column.name in parent.columns]
            misspeller.misspell(parent, own, max(1, round(cells_for_each * len(own))))
        return damage

    def _sites(self, goal: Normalization, seed: TableSeed, rng: Stream) -> list[Site]:
        """Give a few kinds one column each, and by default put whitespace into parent names."""
        sites: list[Site] = []

        def add(kind: str, columns: Sequence[str]) -> bool:
            corruption = table_corruptions()[kind]()
            if kind in self.plan.held_out or not isinstance(corruption, ColumnCorruption):
                return False
            fitting = [name for name in columns if name in corruption.sites(seed.rules)]
            taken = [site.column.name for site in sites]
            for name in sorted(rng.sample(fitting, len(fitting)), key=taken.count):
                column = seed.rules[name]
                settled = corruption.settled(column, seed.rules, rng)
                if Injection(settled, name, 1).apply(Damage(seed, seed.rules, seed.rules), rng):
                    sites.append(Site(settled, column))
                    return True
            return False

        if self.spec.drawn_mix.whitespace and not self.spec.kinds:
            for parent in goal.parents:
                add("whitespace", parent.columns[:1])
        moved = [name for parent in goal.parents for name in parent.columns]
        kinds, added = sorted(set(self.spec.kinds or _DEFAULT_KINDS)), 0
        for kind in rng.sample(kinds, len(kinds)):
            if self.spec.kinds or added < self.spec.drawn_mix.respellings:
                added += add(kind, moved)
        return sites
