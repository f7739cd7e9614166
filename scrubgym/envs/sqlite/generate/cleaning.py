"""Draws a cleaning task, which is a table task stored in a database."""

from dataclasses import dataclass, replace

from scrubgym.core.bundle import Bundle, Seed
from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.damaged import Damaged
from scrubgym.corruptions.tables.kinds.date_format import DateFormat
from scrubgym.corruptions.tables.kinds.whitespace import Whitespace
from scrubgym.corruptions.tables.placement import Injection
from scrubgym.envs.sqlite.generate.bundling import bundle
from scrubgym.envs.sqlite.goals.cleaning import Cleaning, stored, unconstrained
from scrubgym.envs.sqlite.grade.cleaning import suite
from scrubgym.envs.sqlite.spec import CleaningSpec
from scrubgym.envs.sqlite.storage.writing import write_database
from scrubgym.envs.sqlite.task import ANSWER
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan
from scrubgym.generation.tables.disclosure import Disclosure
from scrubgym.generation.tables.seeding import find_seed, with_faults
from scrubgym.tables import task as table_task
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Table
from scrubgym.tables.task import TableSeed

_DEFAULT_KINDS = (DateFormat.kind, Whitespace.kind)
_DEFAULT_RATE = 0.12
_MAX_DATE_COLUMNS, _MAX_TEXT_COLUMNS = 2, 3


@dataclass(frozen=True)
class CleaningMaker:
    plan: TaskPlan
    spec: CleaningSpec

    def seed(self) -> Seed:
        """Find a seed to which the mix applies, in the same way as for a table task."""
        tabular, basic = self.spec.tabular, self.spec.is_basic
        wanted = tabular.model_copy(update={"kinds": _DEFAULT_KINDS}) if basic else tabular
        plan = replace(self.plan, entry=replace(self.plan.entry, spec=wanted))
        packed = find_seed(plan, self.corrupt)
        return _without_context(TableSeed.opened(packed)).packed() if basic else packed

    def corrupt(self, packed: Seed, rng: Stream) -> Bundle:
        seed, tabular = TableSeed.opened(packed), self.spec.tabular
        if not self.spec.is_basic:
            damaged = with_faults(seed, Disclosure(seed.rules, seed.rules), tabular, self.plan, rng)
        else:
            damaged = _with_default_mix(seed, self.plan, self.spec.rate or _DEFAULT_RATE, rng)

        context = [(self._rules_of(name, table), table) for name, table in seed.context.items()]
        goal = Cleaning(seed.rules, tuple(rules for rules, _ in context))
        return bundle(
            self.plan,
            goal,
            brief=goal.brief(seed.context, self.plan.stream("wording")),
            given=write_database([*context, stored(unconstrained(seed.rules), damaged.input)]),
            answers={
                ANSWER: write_database([*context, stored(seed.rules, damaged.answer)]),
                table_task.ANSWER: damaged.answer.to_csv(),
            },
            ledger=damaged.ledger,
            suite=suite(goal),
        )

    def _rules_of(self, name: str, table: Table) -> Rules:
        """Return a context table's rules, without its references, whose tables are left out."""
        return next(
            replace(dataset.rules[name], relations=()).renamed({n: n for n in table.columns})
            for dataset, _ in self.spec.tabular.subjects(self.plan.entry.file)
            if name in dataset.rules and dataset.rules[name].by_name.keys() >= table.columns.keys()
        )


def _without_context(seed: TableSeed) -> TableSeed:
    """Drop the context tables, since date and whitespace faults can be repaired without them."""
    return replace(seed, rules=seed.rules.reading_only(()), context={})


def _with_default_mix(seed: TableSeed, plan: TaskPlan, rate: float, rng: Stream) -> Damaged:
    damage = Damage(seed, seed.rules, seed.rules)
    columns = rng.sample(damage.rules.columns, len(damage.rules.columns))
    dates = [column.name for column in columns if column.is_date][:_MAX_DATE_COLUMNS]
    texts = [column.name for column in columns if column.is_text][:_MAX_TEXT_COLUMNS]
    count = max(1, round(rate * len(damage.clean)))
    injections = [
        *(Injection(DateFormat(), name, count) for name in dates),
        *(Injection(Whitespace(), name, count) for name in texts),
    ]
    if not sum(i.apply(damage, rng) for i in injections if plan.may_draw(i.corruption.kind)):
        raise Redraw("the table has no date or text to damage; list `corruptions`")
    return damage.finish(rng, own_mix=False)
