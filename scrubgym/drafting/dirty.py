"""Reads a user's dirty table and the rules to clean it by. No value is replaced or left out."""

from dataclasses import dataclass, replace
from pathlib import Path

from scrubgym.drafting import writing
from scrubgym.drafting.evidence.agreement import agreed_values
from scrubgym.drafting.evidence.proposal import Proposals, applied
from scrubgym.drafting.evidence.spills import spilt_values
from scrubgym.drafting.outline import Outline, ReadingOptions
from scrubgym.drafting.outlining import find_rules, outlines_of
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.recipe import Recipe
from scrubgym.seeds.sources import in_plain_form, referred_to, stored_columns
from scrubgym.tables.files.base import StoredTable
from scrubgym.tables.files.options import DETECT, FileOptions
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Context, Table


@dataclass(frozen=True)
class DirtyTable:
    stored: Table
    """Every column, exactly as it is in the file."""
    plain: Table
    """The columns that the rules name, with the proposals, parsed as the rules describe."""
    proposals: Proposals
    drafted: bool
    """Whether the rules were inferred from the table, so that nobody has approved them."""
    rules: Rules
    context: Context
    doubts: tuple[str, ...]
    header: tuple[str, ...] | None
    """The names of the columns as the file writes them, or None if it has no header."""
    reading: tuple[str, ...]
    """What reading the file left out or chose, apart from any cell."""


def read_dirty(
    path: Path, table: str | None, recipe: Recipe | None, reading: ReadingOptions
) -> DirtyTable:
    options = reading.file.over(_recorded_options(recipe, path, table)) if recipe else reading.file
    outlines = outlines_of([path], [table] if table else [], options)
    named = [
        o
        for o in outlines.values()
        if (o.source_table or "").casefold() == (table or "").casefold()
    ]
    if len(subjects := named or list(outlines.values())) > 1:
        hint = suggest("", [outline.label for outline in subjects])
        raise ScrubgymError(f"{path} has several tables, so name one with --table. {hint}")
    (outline,) = subjects
    stored = repaired = outline.stored.table
    proposals: Proposals = {}
    if not (len(stored) and stored.columns):
        raise ScrubgymError(f"{outline.label} has no rows to clean.")
    if recipe:
        dataset, name = _declaration(recipe, outline)
        stored = repaired = outline.stored.unformatted(dataset.tables[name].bare_numbers)
        outline.dropped = dict.fromkeys(outline.stored.binary, "it holds blobs")
    else:
        proposals = spilt_values(stored)
        proposals = {**proposals, **agreed_values(applied(stored, proposals))}
        repaired = applied(stored, proposals)
        outline.stored = replace(outline.stored, table=repaired)
        find_rules(outlines, reading)
        name = outline.name
        dataset = writing.dataset_of(
            {
                other: writing.table_keys(outlines[other])
                for other in writing.ancestors(outlines, name)
            }
        )

    # A parent whose values are drawn has no real rows to check a reference against.
    rules = dataset.rules[name]
    context = {
        parent: in_plain_form(dataset, parent, stored_columns(spec, spec.source))
        for parent in rules.context_tables
        if (spec := dataset.tables[parent]).source
    }
    rules = rules.reading_only(context)
    plain = in_plain_form(dataset, name, Table({n: repaired[n] for n in rules.by_name}, stored.ids))
    doubts = tuple(writing.doubts_about(outline))
    context = dict(referred_to(rules, plain, context))
    return DirtyTable(
        stored, plain, proposals, recipe is None, rules, context, doubts, *_layout(outline.stored)
    )


def _layout(stored: StoredTable) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    header = tuple(stored.header.get(name, name) for name in stored.table.columns)
    blobs = (f"the column {name!r} holds blobs, and is left out" for name in stored.binary)
    return None if stored.options.header_row == "0" else header, (*stored.notes, *blobs)


def _recorded_options(recipe: Recipe, path: Path, table: str | None) -> FileOptions:
    """Return how the recipe reads this very file, if it is one of its sources."""
    specs = (spec for entry in recipe.entries for spec in entry.file.tables.values())
    own = (s for s in specs if path.resolve() in (s.source, s.dirty) and s.source_table == table)
    return next((spec.file_options for spec in own), DETECT)


def _declaration(recipe: Recipe, outline: Outline) -> tuple[Dataset, str]:
    """Return the recipe's table with the most columns, among those whose columns the file has."""
    header = outline.stored.table.columns.keys()
    tables = [(entry.file, name) for entry in recipe.entries for name in entry.file.tables]
    if not tables:
        raise ScrubgymError(f"The recipe {recipe.name} declares no table of its own.")

    def fit(table: tuple[Dataset, str]) -> tuple[bool, int]:
        declared = table[0].tables[table[1]].columns.keys()
        return declared <= header, len(declared & header)

    dataset, name = max(tables, key=fit)
    if missing := [column for column in dataset.tables[name].columns if column not in header]:
        raise ScrubgymError(
            f"{outline.label} has no column {missing[0]!r}, which the recipe's table {name!r} "
            f"declares. {suggest(missing[0], header)}"
        )
    return dataset, name
