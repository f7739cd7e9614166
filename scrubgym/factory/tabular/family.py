"""A table task, from an order to a bundle."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import get_args

from scrubgym.agents.tabular import AGENTS
from scrubgym.agents.tabular.reference import reference
from scrubgym.corruptions.tabular.base import table_corruptions
from scrubgym.corruptions.tabular.damage import Damage
from scrubgym.corruptions.tabular.damaged import Damaged
from scrubgym.envs.tabular.env import TabularEnv
from scrubgym.expectations.tables.lineup import line_up
from scrubgym.expectations.tables.suite import final_columns, table_suite
from scrubgym.factory.family import Family, Redraw
from scrubgym.factory.orders import Order
from scrubgym.factory.tabular.disclosure import Disclosure, disclose
from scrubgym.factory.tabular.mix import FEWEST_KINDS, LEVELS, apply_mix
from scrubgym.factory.tabular.pairs import is_pair, pair_bundle, pair_seed
from scrubgym.factory.tabular.sweeping import SWEEP_CAPS, beyond_sweeping
from scrubgym.model.bundle import Bundle, Private, Seed
from scrubgym.model.ledger import Entry
from scrubgym.model.serial import to_json
from scrubgym.model.streams import Stream
from scrubgym.model.tables.brief import write_brief
from scrubgym.model.tables.checking import repeats
from scrubgym.model.tables.rules import Aspect, Rules
from scrubgym.model.tables.table import Table
from scrubgym.model.tables.task import ANSWER, INPUT, TableSeed, context_files
from scrubgym.model.tables.transforms import Encoding, Method, Scaling, Transform, apply_all
from scrubgym.recipes.tabular import TabularSpec, transformable
from scrubgym.seeds.decoys import with_decoys
from scrubgym.seeds.tables import Seeder, seed_problems
from scrubgym.seeds.variation import choose_columns, restyled

_MOST_SEEDS = 60
_MOST_SEEDS_OF_ONE_TABLE = 8
_TRIAL_DRAWS = 2


def draw_seed(order: Order) -> Seed:
    spec = _spec(order)
    dataset, name = spec.subjects(order.entry.file)[0]
    if dataset.tables[name].dirty:
        return pair_seed(order, spec, name)
    return find_seed(order, partial(corrupt, order))


def find_seed(order: Order, damage: Callable[[Seed, Stream], Bundle]) -> Seed:
    """The first seed with room for the whole mix (mojibake needs accents, say), or the roomiest."""
    spec, rooms = _spec(order), []
    for attempt in range(_MOST_SEEDS if spec.domains or spec.columns else _MOST_SEEDS_OF_ONE_TABLE):
        rng = order.stream("seed", attempt)
        seed = _clean_table(order, spec, rng)
        if _has_source(order) and not spec.own_mix:
            room = _share_fair(seed.packed(), damage, rng.fork("trial"))
        else:
            room = _room(seed, order, rng.fork("trial"))
        if room >= 1:
            return seed.packed()
        rooms.append((room, seed))
    return max(rooms, key=lambda pair: pair[0])[1].packed()


def corrupt(order: Order, packed: Seed, rng: Stream) -> Bundle:
    if is_pair(packed):
        return pair_bundle(order, packed)
    spec = _spec(order)
    bundle = _damaged(order, packed, rng)
    if spec.domains or spec.own_mix or spec.difficulty not in SWEEP_CAPS:
        return bundle
    harder = beyond_sweeping(bundle, order, lambda other, own: _damaged(other, packed, own), rng)
    # An author who declares a table can add rules when `audit` asks. A file is what it is.
    if harder is None and _has_source(order):
        raise Redraw("running every operation on its defaults earned too much")
    return harder or bundle


def _damaged(order: Order, packed: Seed, rng: Stream) -> Bundle:
    spec, seed = _spec(order), TableSeed.opened(packed)
    requests = _requests(seed, spec, rng.fork("transforms"))
    encoded = [name for name in requests if seed.rules[name].values]
    disclosure = disclose(seed.rules, seed.table, _unstated(spec, rng.fork("brief")), encoded)
    damaged = with_faults(seed, disclosure, spec, order, rng)

    transforms = tuple(_fitted(seed.rules, damaged.input, *request) for request in requests.items())
    stated, rules = (replace(r, transforms=transforms) for r in (disclosure.stated, seed.rules))
    ledger = replace(
        damaged.ledger, entries=damaged.ledger.entries + tuple(map(_entry, transforms))
    )
    files = {INPUT: damaged.input.to_csv(), **context_files(seed.context)}
    number_columns = [column.name for column in final_columns(rules) if column.is_number]
    return Bundle(
        order.task(write_brief(stated, seed.context), to_json(stated, brief=True), files),
        Private(
            to_json(rules, brief=True),
            {ANSWER: apply_all(transforms, damaged.answer).to_csv()},
            ledger,
            table_suite(rules) + order.own_expectations(number_columns),
        ),
    )


def _has_source(order: Order) -> bool:
    dataset, name = _spec(order).subjects(order.entry.file)[0]
    return dataset.tables[name].source is not None


def _share_fair(seed: Seed, damage: Callable[[Seed, Stream], Bundle], rng: Stream) -> float:
    """How many of a few draws are fair, up to the first that is not."""
    for draw in range(_TRIAL_DRAWS):
        try:
            damage(seed, rng.fork(draw))
        except Redraw:
            return draw / _TRIAL_DRAWS
    return 1


def _spec(order: Order) -> TabularSpec:
    assert isinstance(order.entry.spec, TabularSpec)
    return order.entry.spec


def _clean_table(order: Order, spec: TabularSpec, rng: Stream) -> TableSeed:
    dataset, name = rng.choice(spec.subjects(order.entry.file))
    table = dataset.tables[name]
    names = choose_columns(table, rng.randint(*spec.columns), rng) if spec.columns else None
    seed = Seeder(dataset, rng, order.portion).seed(name, spec.rows, names)
    if spec.difficulty != "easy" and table.source is None:
        seed = with_decoys(seed, rng)
    return restyled(seed, rng) if spec.varies else seed


def _room(seed: TableSeed, order: Order, rng: Stream) -> float:
    """From 0 to 1, where 1 is as much as the task asks for."""
    spec = _spec(order)
    if not spec.own_mix:
        return (
            LEVELS[spec.difficulty].room_in(seed.rules, order.may_draw)
            if spec.domains or spec.columns
            else 1
        )
    try:
        trial = with_faults(seed, Disclosure(seed.rules, seed.rules), spec, order, rng)
    except Redraw:
        return 0
    return (
        len(trial.ledger.kinds) / min(len(set(spec.kinds) - order.held_out), FEWEST_KINDS)
        if spec.kinds
        else 1
    )


def with_faults(
    seed: TableSeed, disclosure: Disclosure, spec: TabularSpec, order: Order, rng: Stream
) -> Damaged:
    damage = Damage(seed, disclosure.stated, disclosure.knowable)
    apply_mix(damage, spec, order, rng)
    damaged = damage.finish(rng, own_mix=spec.own_mix)
    if seed.rules.distinct and not seed.rules.key and repeats(damaged.answer.tuples()).any():
        raise Redraw("filling lost values made two rows the same; give the table a key")
    return damaged


def _unstated(spec: TabularSpec, rng: Stream) -> tuple[Aspect, ...]:
    if spec.unstated is not None:
        return tuple(dict.fromkeys(spec.unstated))
    if spec.corruptions or spec.difficulty == "easy":
        return ()
    if spec.difficulty == "hard":
        return get_args(Aspect)
    return rng.choice((("labels", "lookups"), ("patterns", "case", "lookups", "formulas")))


def _requests(seed: TableSeed, spec: TabularSpec, rng: Stream) -> Mapping[str, Method]:
    """The method of scaling or encoding, by column."""
    if spec.transforms is not None or spec.own_mix or spec.difficulty != "hard":
        return spec.transforms or {}
    methods: tuple[Method, Method] = (
        rng.choice(("zscore", "minmax")),
        rng.choice(("label", "one_hot")),
    )
    requests = {}
    for method in methods:
        possible = transformable(seed.rules, method)
        if varying := [name for name in possible if len(set(filter(None, seed.table[name]))) > 1]:
            requests[rng.choice(varying)] = method
    return requests


def _fitted(rules: Rules, given: Table, name: str, method: Method) -> Transform:
    column = rules[name]
    if method == "label" or method == "one_hot":
        return Encoding(name, method, column.values or ())
    if scaling := Scaling.fitted(column, given[name], method):
        return scaling
    raise Redraw(f"{name!r} has one value only, so it cannot be scaled")


def _entry(transform: Transform) -> Entry:
    operation = "standardize" if isinstance(transform, Scaling) else "handle_categories"
    return Entry(transform.transform, transform.column, "transform", (operation,))


FAMILY = Family(
    environment=TabularEnv,
    corruptions=table_corruptions,
    draw_seed=draw_seed,
    seed_problems=lambda seed: [] if is_pair(seed) else seed_problems(TableSeed.opened(seed)),
    corrupt=corrupt,
    line_up=line_up,
    answer_name=ANSWER,
    reference=reference,
    agents=AGENTS,
)
