"""Finds a clean table to which a task's corruptions apply, and corrupts it."""

from collections.abc import Callable
from dataclasses import replace

from scrubgym.core.bundle import Bundle, Seed
from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.damaged import Damaged
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan
from scrubgym.generation.tables.disclosure import Disclosure
from scrubgym.generation.tables.mix import MIN_KINDS, apply_mix, mix_of
from scrubgym.recipes.table_tasks import CorruptionSpec, TableTaskSpec
from scrubgym.seeds.decoys import with_decoys
from scrubgym.seeds.tables import Seeder
from scrubgym.seeds.variation import choose_columns, restyled
from scrubgym.tables.checking import repeats
from scrubgym.tables.task import TableSeed

_MAX_SEEDS = 60
_MAX_SEEDS_OF_ONE_TABLE = 8
_TRIAL_DRAWS = 2


def find_seed(plan: TaskPlan, damage: Callable[[Seed, Stream], Bundle]) -> Seed:
    """Return the first seed to which the whole mix applies, or else the one that suits it best.

    Not every seed suits every corruption: mojibake needs accents, for example.
    """
    spec, rooms = table_spec(plan), []
    for attempt in range(_MAX_SEEDS if spec.domains or spec.columns else _MAX_SEEDS_OF_ONE_TABLE):
        rng = plan.stream("seed", attempt)
        seed = _clean_table(plan, spec, rng)
        if has_source(plan) and not spec.own_mix:
            room = _share_fair(seed.packed(), damage, rng.fork("trial"))
        else:
            room = _room(seed, plan, rng.fork("trial"))
        if room >= 1:
            return seed.packed()
        rooms.append((room, seed))
    return max(rooms, key=lambda pair: pair[0])[1].packed()


def has_source(plan: TaskPlan) -> bool:
    dataset, name = table_spec(plan).subjects(plan.entry.file)[0]
    return dataset.tables[name].source is not None


def _share_fair(seed: Seed, damage: Callable[[Seed, Stream], Bundle], rng: Stream) -> float:
    """Return the share of a few trial draws that succeed before the first one fails."""
    for draw in range(_TRIAL_DRAWS):
        try:
            damage(seed, rng.fork(draw))
        except Redraw:
            return draw / _TRIAL_DRAWS
    return 1


def table_spec(plan: TaskPlan) -> TableTaskSpec:
    assert isinstance(plan.entry.spec, TableTaskSpec)
    return plan.entry.spec


def _clean_table(plan: TaskPlan, spec: TableTaskSpec, rng: Stream) -> TableSeed:
    dataset, name = rng.choice(spec.subjects(plan.entry.file))
    table = dataset.tables[name]
    names = choose_columns(table, rng.randint(*spec.columns), rng) if spec.columns else None
    seed = Seeder(dataset, rng, plan.portion).seed(name, spec.rows, names)
    for entry in spec.corruptions:
        seed = _with_stated_rules(seed, entry)
    if spec.drawn_difficulty != "easy" and table.source is None:
        seed = with_decoys(seed, rng)
    return restyled(seed, rng) if spec.varies else seed


def _with_stated_rules(seed: TableSeed, entry: CorruptionSpec) -> TableSeed:
    rules = entry.with_stated_rules(seed.rules)
    for rule in rules.relations[len(seed.rules.relations) :]:
        if (broken := rule.broken(seed.table, rules[rule.column], seed.context)).any():
            raise ScrubgymError(
                f"The clean value {seed.table[rule.column][broken][0]!r} of {rule.column!r} looks "
                f"like a fault of the corruption {entry.kind}, so nobody could tell the two apart."
            )
    return replace(seed, rules=rules)


def _room(seed: TableSeed, plan: TaskPlan, rng: Stream) -> float:
    """Score from 0 to 1 how much of the task's mix applies to the seed."""
    spec = table_spec(plan)
    if not spec.own_mix:
        return (
            mix_of(spec).room_in(seed.rules, plan.may_draw) if spec.domains or spec.columns else 1
        )
    try:
        trial = with_faults(seed, Disclosure(seed.rules, seed.rules), spec, plan, rng)
    except Redraw:
        return 0
    return (
        len(trial.ledger.kinds) / min(len(set(spec.kinds) - plan.held_out), MIN_KINDS)
        if spec.kinds
        else 1
    )


def with_faults(
    seed: TableSeed, disclosure: Disclosure, spec: TableTaskSpec, plan: TaskPlan, rng: Stream
) -> Damaged:
    damage = Damage(seed, disclosure.stated, disclosure.knowable)
    apply_mix(damage, spec, plan, rng)
    damaged = damage.finish(rng, own_mix=spec.own_mix)
    if seed.rules.distinct and not seed.rules.key and repeats(damaged.answer.tuples()).any():
        raise Redraw("filling lost values made two rows the same; give the table a key")
    return damaged
