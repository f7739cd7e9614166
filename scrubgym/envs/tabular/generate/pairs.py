"""Makes an uncertified task from real errors. Only the choice of its rows is random."""

from dataclasses import replace

import numpy as np

from scrubgym.core.bundle import Bundle, Private, Seed
from scrubgym.core.ledger import REAL_ERROR, Ledger, LedgerEntry
from scrubgym.core.serial import to_json
from scrubgym.envs.tabular.spec import TabularSpec
from scrubgym.expectations.tables.suite import table_suite
from scrubgym.generation.plan import TaskPlan
from scrubgym.seeds.pairs import differing, load_pair
from scrubgym.tables.brief import write_brief
from scrubgym.tables.table import Table
from scrubgym.tables.task import ANSWER, INPUT, TableSeed

_REAL = "These errors are real. Some may break no rule, and the table may not show how to mend all."
_OPERATIONS = (
    *("fix_missing_values", "remove_outliers", "correct_types", "fill_dates"),
    *("handle_categories", "trim_strings", "repair_text", "correct_values"),
)


def is_pair(seed: Seed) -> bool:
    return INPUT in seed.files


def pair_seed(plan: TaskPlan, spec: TabularSpec, name: str) -> Seed:
    """Return a seed that holds the sampled clean rows and their dirty counterparts."""
    pair, rng = load_pair(plan.entry.file, name), plan.stream("seed")
    size = rng.randint(*(spec.rows or plan.entry.file.tables[name].rows))
    rows = np.arange(len(pair.clean)) if spec.whole else pair.sample(size, plan.portion, rng)
    dirty, clean = (Table.numbered(table.take(rows).columns) for table in (pair.dirty, pair.clean))
    packed = TableSeed(pair.rules, clean, {}).packed()
    return replace(packed, files={**packed.files, INPUT: dirty.to_csv()})


def pair_bundle(plan: TaskPlan, packed: Seed) -> Bundle:
    seed, dirty = TableSeed.opened(packed), Table.from_csv(packed.files[INPUT])
    entries, untidy = [], set()
    for column in seed.rules.columns:
        name, right = column.name, seed.table[column.name]
        if (wrong := differing(column, dirty[name], right)).any():
            faults = (tuple(cells[wrong].tolist()) for cells in (dirty.ids, right, dirty[name]))
            entries.append(LedgerEntry(REAL_ERROR, name, "restore", _OPERATIONS, *faults))
        if not all(map(column.admits, filter(None, right.tolist()))):
            untidy.add(f"`{name}` is plain text")
    # The answer must pass its own suite, even where the clean file is not quite clean.
    suite = tuple(rule for rule in table_suite(seed.rules) if rule.description not in untidy)
    suite += plan.own_expectations([c.name for c in seed.rules.columns if c.is_number])
    rules = to_json(seed.rules, brief=True)
    brief = f"{write_brief(seed.rules, {}, plan.stream('wording'))}\n\n{_REAL}"
    task = plan.task(brief, rules, {INPUT: packed.files[INPUT]}, certified=False)
    ledger = Ledger(tuple(entries), own_mix=True)
    return Bundle(
        task, Private(rules, {ANSWER: seed.table.to_csv()}, ledger, suite, task.max_steps)
    )
