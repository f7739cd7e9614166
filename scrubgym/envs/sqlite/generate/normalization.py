"""Draws a normalization task, which is a flat table with some parent values misspelt."""

from dataclasses import dataclass, replace

from scrubgym.core.bundle import Bundle, Seed
from scrubgym.core.serial import from_json, to_json
from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import table_corruptions
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.placement import Injection
from scrubgym.envs.sqlite.generate.bundling import bundle
from scrubgym.envs.sqlite.generate.flat import draw_flat
from scrubgym.envs.sqlite.generate.joining import draw_joined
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
_DEFAULT_RATE = 0.1
_MAX_KINDS = 3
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
            brief=goal.brief(),
            given=write_database([stored(unconstrained(goal.rules), damaged.input)]),
            answers={
                ANSWER: write_database(goal.split(damaged.answer)),
                table_task.ANSWER: damaged.answer.to_csv(),
            },
            ledger=damaged.ledger,
            suite=suite(goal),
        )

    def _misspelt(self, goal: Normalization, seed: TableSeed, rng: Stream) -> Damage:
        """Inject a few kinds into one column each, and by default whitespace into parent names."""
        damage = Damage(seed, seed.rules, seed.rules)
        count = max(1, round((self.spec.rate or _DEFAULT_RATE) * len(seed.table)))
        moved = [name for parent in goal.parents for name in parent.columns]

        def inject(kind: str, columns: list[str]) -> bool:
            if kind in self.plan.held_out:
                return False
            corruption = table_corruptions()[kind]()
            sites = [name for name in columns if name in corruption.sites(seed.rules)]
            rng.shuffle(sites)
            return any(Injection(corruption, at, count).apply(damage, rng) for at in sites)

        if not self.spec.kinds:
            for parent in goal.parents:
                inject("whitespace", [parent.columns[0]])
        kinds, injected = sorted(set(self.spec.kinds or _DEFAULT_KINDS)), 0
        for kind in rng.sample(kinds, len(kinds)):
            if self.spec.kinds or injected < _MAX_KINDS:
                injected += inject(kind, moved)
        return damage
