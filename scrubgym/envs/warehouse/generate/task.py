"""A warehouse task, from its plan to its bundle."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from scrubgym.core.bundle import Bundle, Private, Seed
from scrubgym.core.ledger import Decoy, Ledger, LedgerEntry
from scrubgym.core.serial import to_json
from scrubgym.core.streams import Stream
from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.business import Business
from scrubgym.envs.warehouse.catalogue import catalogue, incident_kinds
from scrubgym.envs.warehouse.generate import documents
from scrubgym.envs.warehouse.generate.brief import brief_of
from scrubgym.envs.warehouse.generate.damage import Damage, DirtyTable, Occurrence
from scrubgym.envs.warehouse.generate.seeding import draw_export
from scrubgym.envs.warehouse.generate.shortcuts import refuse_shortcuts
from scrubgym.envs.warehouse.levels import Level
from scrubgym.envs.warehouse.solver.cleaners import reference
from scrubgym.envs.warehouse.solver.program import program_of
from scrubgym.envs.warehouse.spec import HIDDEN_EXPORTS, WarehouseSpec
from scrubgym.envs.warehouse.task import ANSWER, Solution, Terms, under, within
from scrubgym.events import export
from scrubgym.events.controls import ControlGrid
from scrubgym.events.schema import Schema
from scrubgym.events.table import Indices
from scrubgym.expectations.alignment import same_as_answer
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan

_SHARE_OF_A_FURTHER_TABLE = 0.15
_CHANCE_OF_A_CLEAN_TABLE = 0.4


def draw_seed(plan: TaskPlan) -> Seed:
    spec, level = _spec(plan), _spec(plan).shape
    plugins = tuple(sorted({*plan.plugins, *spec.kinds} & incident_kinds().keys() - _built_in()))
    files: dict[str, bytes] = {}
    for folder in spec.folders:
        rng = plan.stream("seed", folder)
        tables, masters = draw_export(_business(plan), level, plan.portion, rng)
        schema = Schema(tuple(t.schema for t in tables), level.control_faults > 0, plugins)
        files |= under(folder, {export.SCHEMA_FILE: schema.to_json().encode(), **masters})
        for table in tables:
            files |= under(folder, export.write_table(table))
    return Seed(json.dumps({"exports": spec.folders}), files)


def seed_problems(seed: Seed) -> Iterator[str]:
    for folder in json.loads(seed.rules)["exports"]:
        files = within(folder, seed.files)
        for schema in Schema.from_json(files[export.SCHEMA_FILE]).tables:
            events = export.read_events(schema, files)
            for broken, problem in (
                (~events.in_range(), "have an amount out of range"),
                (~events.in_export, "lie outside the export's dates"),
                (events.differs_from(events.with_amounts({}), tolerance=0), "do not add up"),
            ):
                if broken.any():
                    yield f"{broken.sum()} rows of {schema.name} {problem}"


def corrupt(plan: TaskPlan, seed: Seed, rng: Stream) -> Bundle:
    spec, level, business = _spec(plan), _spec(plan).shape, _business(plan)
    public: dict[str, bytes] = {}
    private: dict[str, bytes] = {}
    graded: dict[str, DirtyTable] = {}
    shown: list[Incident] = []
    for folder in spec.folders:
        hidden, files = folder in HIDDEN_EXPORTS, within(folder, seed.files)
        tables = _damaged(plan, files, shown if hidden else None, rng.fork(folder))
        files |= _files_of(tables, level, rng.fork(folder, "documents"))
        (private if hidden else public).update(under(folder, files))
        if hidden or spec.goal == "repair_warehouse":
            private[folder + ANSWER] = export.output_of(table.answer for table in tables)
            graded |= {folder + table.dirty.schema.name: table for table in tables}
        if not hidden:
            shown += [found.placement.incident for table in tables for found in table.incidents]

    terms = Terms(spec.goal, tuple(f for f in spec.folders if f not in HIDDEN_EXPORTS))
    schema = Schema.from_json(public[terms.exports[0] + export.SCHEMA_FILE])
    if spec.goal == "write_cleaner":
        private[ANSWER] = program_of(reference, catalogue(schema.plugins))
    brief = brief_of(business.about, schema, terms, level, shown, rng.fork("brief"))
    suite = (
        *(same_as_answer(name, f"every settled row of {name} is right") for name in graded),
        *plan.own_expectations({*schema.tables[0].amount, schema.tables[0].id}),
    )
    return Bundle(
        plan.task(brief, to_json(terms), public),
        Private(to_json(_solution(spec, graded)), private, _ledger(graded), suite),
    )


def _spec(plan: TaskPlan) -> WarehouseSpec:
    assert isinstance(plan.entry.spec, WarehouseSpec)
    return plan.entry.spec


def _business(plan: TaskPlan) -> Business:
    return plan.stream("business").choice(_spec(plan).choices(plan.entry.file))


def _built_in() -> set[str]:
    return {kind.kind for kind in catalogue(())}


def _damaged(
    plan: TaskPlan, files: Mapping[str, bytes], only: Collection[Incident] | None, rng: Stream
) -> list[DirtyTable]:
    """With `only`, no other incident is drawn."""
    spec, schema = _spec(plan), Schema.from_json(files[export.SCHEMA_FILE])
    kinds, whole = catalogue(schema.plugins), spec.shape
    allowed = [
        kind
        for kind in kinds
        if kind.kind not in plan.held_out and (not spec.kinds or kind.kind in spec.kinds)
    ]
    tables, levels = [], _shared_out(whole, len(schema.tables), rng)
    for table, level in zip(schema.tables, levels, strict=True):
        variants = [incident for kind in allowed for incident in kind.variants(table)]
        controls = _business(plan).events[table.name].controls
        damage = Damage(
            level,
            kinds,
            [incident for incident in variants if only is None or incident in only],
            {name: control.missing * level.gaps for name, control in controls.items()},
            schema.controls_may_be_wrong,
        )
        tables.append(damage.done_to(export.read_events(table, files), rng.fork(table.name)))
    count = sum(len(table.incidents) for table in tables)
    # A user's table may be too small or too plain to hold all that its level asks for.
    needed = 1 if spec.events or spec.kinds else max(1, whole.incidents // 2)
    if count < needed:
        raise Redraw(
            f"the controls settled only {count} incidents; try more `rows`, a lower `level`, "
            "or more controls"
        )
    refuse_shortcuts(tables)
    return tables


def _shared_out(level: Level, tables: int, rng: Stream) -> list[Level]:
    """The first table takes most of the incidents, and a further one may have none."""
    share = round(level.incidents * _SHARE_OF_A_FURTHER_TABLE)
    counts = [0 if rng.random() < _CHANCE_OF_A_CLEAN_TABLE else share for _ in range(tables - 1)]
    further = replace(
        level,
        anomalies=1,
        variations=level.variations // 4,
        uncovered_anomalies=0,
        control_faults=level.control_faults // 4,
    )
    first = replace(level, incidents=max(1, level.incidents - sum(counts)))
    return [first, *(replace(further, incidents=count) for count in counts)]


def _files_of(tables: Sequence[DirtyTable], level: Level, rng: Stream) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for table in tables:
        grid = ControlGrid(table.dirty.schema)
        files |= export.write_table(table.dirty)
        for control in grid.groups_of:
            files[export.control_file(control)] = export.write_control(
                grid, control, table.recorded
            )
    return files | documents.documents_of(tables, level, rng)


def _solution(spec: WarehouseSpec, graded: Mapping[str, DirtyTable]) -> Solution:
    def listed(name: str, found: Sequence[Occurrence], *, real: bool) -> Iterator[str]:
        for each in found:
            incident, schema = each.placement.incident, graded[name].dirty.schema
            what = incident.lookalike if real else incident.describe()
            yield f"{name}, {documents.where_and_when(each.placement, schema)}: {what}."

    return Solution(
        HIDDEN_EXPORTS if spec.goal == "write_cleaner" else ("",),
        {name: _ids(table, table.unscored) for name, table in graded.items()},
        tuple(s for n, t in graded.items() for s in listed(n, t.incidents, real=False)),
        tuple(
            s for n, t in graded.items() for s in listed(n, [*t.anomalies, *t.uncovered], real=True)
        ),
    )


def _ledger(graded: Mapping[str, DirtyTable]) -> Ledger:
    entries, decoys = [], []
    for name, table in graded.items():
        for found in table.incidents:
            clean, dirty = (
                tuple(text or None for text in export.row_texts(events.take(found.rows)))
                for events in (table.answer, table.dirty)
            )
            kind, ids = found.placement.incident.kind, _ids(table, found.rows)
            entries.append(
                LedgerEntry(kind, name, "restore" if any(clean) else "drop", (), ids, clean, dirty)
            )
        for found in (*table.anomalies, *table.uncovered):
            decoys += [
                Decoy(found.placement.incident.kind, name, id_) for id_ in _ids(table, found.rows)
            ]
    return Ledger(tuple(entries), tuple(decoys))


def _ids(table: DirtyTable, rows: Indices) -> tuple[int, ...]:
    return tuple(table.dirty[table.dirty.schema.id][rows].tolist())
