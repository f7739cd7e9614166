"""The documents that come with an export: a data dictionary, a change log and tickets."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice

from scrubgym.core.streams import Stream
from scrubgym.envs.warehouse.catalogue import catalogue
from scrubgym.envs.warehouse.generate.damage import DirtyTable
from scrubgym.envs.warehouse.generate.placing import Placement
from scrubgym.envs.warehouse.levels import Level
from scrubgym.envs.warehouse.solver.scopes import (
    MAX_CONDITIONS,
    Condition,
    Scope,
    bounded_columns,
    bounds_on,
)
from scrubgym.events import export
from scrubgym.events.schema import Amount, Control, EventSchema, Master

DICTIONARY, CHANGE_LOG, TICKETS = "docs/dictionary.md", "docs/changelog.md", "docs/tickets.md"
_CHANCE_OF_A_TICKET = 0.5
_SMALL_TALK = (
    "the dashboard was slow to load. An index was rebuilt",
    "a report was asked for again in another layout. The figures did not change",
    "access was granted to a new analyst",
    "the nightly load finished late, and was complete",
    "a customer asked for copies of their records",
)


def documents_of(tables: Sequence[DirtyTable], level: Level, rng: Stream) -> dict[str, bytes]:
    changes = sorted(entry for table in tables for entry in _changes(table, level, rng))
    tickets = sorted(entry for table in tables for entry in _tickets(table, rng))
    dictionary = [line for table in tables for line in _dictionary(table.dirty.schema)]
    pages = {
        DICTIONARY: ["# Data dictionary", *dictionary],
        CHANGE_LOG: [
            "# Change log",
            "",
            "Most changes do no harm, and not all are logged.",
            "",
            *changes,
        ],
        TICKETS: ["# Tickets", "", *tickets],
    }
    return {name: ("\n".join(lines) + "\n").encode() for name, lines in pages.items()}


def where_and_when(placement: Placement, schema: EventSchema) -> str:
    first, last = schema.date_of(placement.first), schema.date_of(placement.last)
    weeks = "the weeks of " * (schema.period_days > 1)
    return f"{_conditions(placement.scope, schema)}, from {weeks}{first} to {last}"


def _conditions(scope: Scope, schema: EventSchema) -> str:
    return " and ".join(
        f"{name} = {schema.label[name].values[int(value)]!r}"
        if operator == "=="
        else f"{name} {operator} {value:g}"
        for name, value, operator in scope
    )


def _changes(table: DirtyTable, level: Level, rng: Stream) -> Iterator[str]:
    """A harmless entry is drawn as the entry for an incident is, so that neither stands out."""
    schema = table.dirty.schema
    entries = [
        (found.placement.first, found.placement.incident.cause, rng.choice(found.placement.scope))
        for found in table.incidents
        if rng.random() < level.logged
    ]
    causes = [kind.cause for kind in catalogue(()) if any(kind.variants(schema))]
    bounds = [bound for name in bounded_columns(schema) for bound in bounds_on(name, table.dirty)]
    # A long log names every cause, so no kind of incident has to be thought of unprompted.
    for cause in islice(cycle(rng.sample(causes, len(causes))), 2 + level.incidents):
        name, row = rng.choice(list(schema.label)), rng.randrange(len(table.dirty))
        condition = Condition(name, table.dirty[name][row])
        if bounds and rng.random() < level.bounded / MAX_CONDITIONS:
            condition = rng.choice(bounds)
        entries.append((rng.randrange(schema.periods), cause, condition))
    for period, cause, condition in entries:
        where = _conditions((condition,), schema)
        yield f"- {schema.date_of(period)}, {schema.name}, {where}: {cause}."


def _tickets(table: DirtyTable, rng: Stream) -> Iterator[str]:
    schema = table.dirty.schema
    told = [found for found in table.anomalies if rng.random() < _CHANCE_OF_A_TICKET]
    for placement in (found.placement for found in (*told, *table.uncovered)):
        closed = schema.date_of(min(placement.last + rng.randint(1, 4), schema.periods))
        yield (
            f"- {closed}: the {schema.name} looked odd where {where_and_when(placement, schema)}. "
            f"Checked and closed: {placement.incident.lookalike}."
        )
    for remark in rng.sample(_SMALL_TALK, 2):
        yield f"- {schema.date_of(rng.randrange(schema.periods))}: about {schema.name}, {remark}."


def _dictionary(schema: EventSchema) -> Iterator[str]:
    last = schema.date_of(schema.periods - 1)
    yield f"\n## {export.table_file(schema.name)}\n"
    yield f"Each row is {schema.about or 'one event'}."
    yield f"The export runs from {schema.start} to the {schema.period_name} of {last}."
    yield "Two rows can be the same but for their ids, and both be real."
    yield f"`{export.rejects_file(schema.name)}` has the rows that the loader turned away."
    yield "As a rule, those were void.\n"
    for name in schema.header:
        yield f"- `{name}`: {_column(name, schema)}."
    yield f"\n### Controls of {schema.name}\n"
    yield "Other systems recorded these from the events as they really happened."
    yield "A missing line is unknown, and not zero.\n"
    for control in schema.controls:
        yield f"- `{export.control_file(control)}`: {_control(control, schema)}"


def _column(name: str, schema: EventSchema) -> str:
    if name == schema.id:
        return "numbered by the warehouse in order of time, after loading"
    if name == schema.time:
        return "when it happened" + ", in one time zone for the whole business" * schema.has_clock
    if label := schema.label.get(name):
        codes = ", ".join(map(repr, label.values))
        return f"a label. Its codes, in order, are {codes}{_source(label.master)}"
    if amount := schema.amount.get(name):
        return _amount(amount)
    if name == schema.recorder:
        batch = "are sent as one batch, in order of time"
        return f"what recorded the row. Its rows of one {schema.period_name} {batch}"
    return "text"


def _amount(amount: Amount) -> str:
    text = "a whole number" if amount.decimals == 0 else f"a number with {amount.decimals} decimals"
    if amount.formula:
        return f"{text}, worked out by the warehouse as {amount.formula}"
    if amount.min is not None and amount.max is not None:
        text += f", from {amount.min:.15g} to {amount.max:.15g}"
    for label, value in amount.negative_for.items():
        text += f". It is negative where `{label}` is {value!r}"
    for facts, wording in (
        (amount.conversions, ". To convert it, multiply by {}"),
        (amount.taxes, ". It leaves out what is added at these rates: {}"),
        (amount.charges, ". It leaves out these fixed amounts: {}"),
    ):
        text += wording.format(_figures(facts)) if facts else ""
    return text + _source(amount.master)


def _figures(facts: Mapping[str, float]) -> str:
    return ", ".join(f"{figure:g} ({name})" for name, figure in facts.items())


def _source(master: Master | None) -> str:
    if master is None:
        return ""
    when = f", as of the latest `{master.since}` that had come" if master.since else ""
    file = export.master_file(master.table)
    return f". It is the `{master.column}` of the `{master.of}` in `{file}`{when}"


def _control(control: Control, schema: EventSchema) -> str:
    measure = f"the sum of `{control.sum}`" if control.sum else "the number of rows"
    groups = " and ".join(f"`{name}`" for name in (schema.period_name, *control.by))
    error = (
        f"A figure is typically out by {control.noise:.1%} of its group's mean."
        if control.noise
        else "It is exact."
    )
    return " ".join(filter(None, [f"{measure} by {groups}.", control.about, error]))
