"""Runs a cleaner, which is a function that repairs one table, over a whole export."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.solver.evidence import Evidence
from scrubgym.envs.warehouse.solver.search import find_incidents, repaired
from scrubgym.envs.warehouse.task import OUTPUT
from scrubgym.events import export
from scrubgym.events.controls import ControlGrid
from scrubgym.events.schema import Schema
from scrubgym.events.table import Array, Events


@dataclass(frozen=True)
class Case:
    """All that a cleaner is given."""

    events: Events
    recorded: Array
    controls_may_be_wrong: bool
    catalogue: Sequence[type[Incident]]


Cleaner = Callable[[Case], Events]


def reference(case: Case) -> Events:
    """Tries every kind of incident in every scope and window, and undoes the likeliest set."""
    evidence = Evidence(case.events, case.recorded, case.catalogue)
    found = find_incidents(evidence, controls_may_be_wrong=case.controls_may_be_wrong)
    return repaired(evidence, found)


def clean_export(
    files: Mapping[str, bytes], cleaner: Cleaner, catalogue: Sequence[type[Incident]]
) -> bytes:
    schema = Schema.from_json(files[export.SCHEMA_FILE])
    return export.output_of(
        cleaner(
            Case(
                export.read_events(table, files),
                export.read_controls(ControlGrid(table), files),
                schema.controls_may_be_wrong,
                catalogue,
            )
        )
        for table in schema.tables
    )


def main(cleaner: Cleaner, catalogue: Sequence[type[Incident]]) -> None:
    """Cleans the export in the working folder, as a program that is handed in must."""
    paths = (path for path in Path().rglob("*") if path.suffix in (".csv", ".json"))
    files = {path.as_posix(): path.read_bytes() for path in paths}
    Path(OUTPUT).write_bytes(clean_export(files, cleaner, catalogue))
