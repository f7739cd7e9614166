"""A table task, from its plan to a bundle."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import get_args

from scrubgym.core.bundle import Bundle, Private, Seed
from scrubgym.core.ledger import LedgerEntry
from scrubgym.core.serial import to_json
from scrubgym.core.streams import Stream
from scrubgym.envs.tabular.baselines.sweep import SWEEP_CAPS
from scrubgym.envs.tabular.generate.pairs import is_pair, pair_bundle, pair_seed
from scrubgym.envs.tabular.generate.sweep_limit import within_sweep_cap
from scrubgym.envs.tabular.spec import TabularSpec, transformable
from scrubgym.expectations.tables.suite import final_columns, table_suite
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan
from scrubgym.generation.tables.disclosure import disclose
from scrubgym.generation.tables.seeding import find_seed, has_source, with_faults
from scrubgym.seeds import tables as table_seeds
from scrubgym.tables.brief import write_brief
from scrubgym.tables.rules import Aspect, Rules
from scrubgym.tables.table import Table
from scrubgym.tables.task import ANSWER, INPUT, TableSeed, context_files
from scrubgym.tables.transforms import Encoding, Method, Scaling, Transform, apply_all

_LAST_WITH_EVERY_RULE = 3
"""The highest level whose brief states every rule."""
_FIRST_WITH_REQUESTS = 7
"""The lowest level that asks for a scaling and an encoding."""


def draw_seed(plan: TaskPlan) -> Seed:
    spec = _spec(plan)
    dataset, name = spec.subjects(plan.entry.file)[0]
    if dataset.tables[name].dirty:
        return pair_seed(plan, spec, name)
    return find_seed(plan, partial(corrupt, plan))


def seed_problems(seed: Seed) -> list[str]:
    return [] if is_pair(seed) else table_seeds.seed_problems(TableSeed.opened(seed))


def corrupt(plan: TaskPlan, packed: Seed, rng: Stream) -> Bundle:
    if is_pair(packed):
        return pair_bundle(plan, packed)
    spec = _spec(plan)
    bundle = _damaged(plan, packed, rng)
    if spec.domains or spec.own_mix or spec.drawn_difficulty not in SWEEP_CAPS:
        return bundle
    harder = within_sweep_cap(bundle, plan, lambda other, own: _damaged(other, packed, own), rng)
    # An author can add rules to a declared table when `audit` asks, but cannot do so for a file.
    if harder is None and has_source(plan):
        raise Redraw("running every operation on its defaults earned too much")
    return harder or bundle


def _spec(plan: TaskPlan) -> TabularSpec:
    assert isinstance(plan.entry.spec, TabularSpec)
    return plan.entry.spec


def _damaged(plan: TaskPlan, packed: Seed, rng: Stream) -> Bundle:
    spec, seed = _spec(plan), TableSeed.opened(packed)
    requests = _requests(seed, spec, rng.fork("transforms"))
    encoded = [name for name in requests if seed.rules[name].values]
    disclosure = disclose(seed.rules, seed.table, _unstated(spec, rng.fork("brief")), encoded)
    damaged = with_faults(seed, disclosure, spec, plan, rng)

    transforms = tuple(_fitted(seed.rules, damaged.input, *request) for request in requests.items())
    stated, rules = (replace(r, transforms=transforms) for r in (disclosure.stated, seed.rules))
    ledger = replace(
        damaged.ledger, entries=damaged.ledger.entries + tuple(map(_entry, transforms))
    )
    files = {INPUT: damaged.input.to_csv(), **context_files(seed.context)}
    number_columns = [column.name for column in final_columns(rules) if column.is_number]
    brief = write_brief(stated, seed.context, plan.stream("wording"))
    return Bundle(
        plan.task(brief, to_json(stated, brief=True), files),
        Private(
            to_json(rules, brief=True),
            {ANSWER: apply_all(transforms, damaged.answer).to_csv()},
            ledger,
            table_suite(rules) + plan.own_expectations(number_columns),
        ),
    )


def _unstated(spec: TabularSpec, rng: Stream) -> tuple[Aspect, ...]:
    if spec.unstated is not None:
        return tuple(dict.fromkeys(spec.unstated))
    if spec.corruptions or spec.drawn_difficulty == "easy" or spec.level == _LAST_WITH_EVERY_RULE:
        return ()
    if spec.drawn_difficulty == "hard":
        return get_args(Aspect)
    return rng.choice((("labels", "lookups"), ("patterns", "case", "lookups", "formulas")))


def _requests(seed: TableSeed, spec: TabularSpec, rng: Stream) -> Mapping[str, Method]:
    """Return the method of scaling or encoding that the task asks for, by column."""
    drawn = spec.difficulty == "hard" if spec.level is None else spec.level >= _FIRST_WITH_REQUESTS
    if spec.transforms is not None or spec.own_mix or not drawn:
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


def _entry(transform: Transform) -> LedgerEntry:
    operation = "standardize" if isinstance(transform, Scaling) else "handle_categories"
    return LedgerEntry(transform.transform, transform.column, "transform", (operation,))
