"""Drafts a recipe for a user's tables."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from scrubgym.core.limits import MIN_ROWS as MIN_IN_A_TASK
from scrubgym.drafting import writing
from scrubgym.drafting.contracts.importing import ContractImport
from scrubgym.drafting.contracts.matching import match
from scrubgym.drafting.contracts.reading import read_contract
from scrubgym.drafting.imputation import add_policies
from scrubgym.drafting.outline import Outline, ReadingOptions
from scrubgym.drafting.outlining import find_rules, outlines_of
from scrubgym.drafting.privacy import flag_personal
from scrubgym.drafting.synthetic import keep_drawable_rules, synthetic_columns
from scrubgym.drafting.tasks import Tasks
from scrubgym.drafting.text import Draft, SpecKeys, as_loaded, safe_name
from scrubgym.errors import ScrubgymError
from scrubgym.seeds.sources import SourceRows, short, source_rows

SpecCheck = Callable[[SpecKeys], str | None]
"""Takes a loaded recipe of one task, and returns why it cannot be built, or None if it can."""

MIN_ROWS = 20
MIN_ROWS_IN_SPLITS = 50
"""The smallest table that is split, since a fifth of these rows is just enough for a task."""
_MIN_PARENTS = 20
_SHARED = "it has no tasks of its own, so every split may see it as context"
_OPENING = (
    "These are the rules that the rows show, so read them: a range that is too tight, or a label "
    "that is a typo, is yours to correct. Rows that break a rule are in no task."
)
_SYNTHETIC = (
    "Values are drawn from these rules, and no file is read. The labels and the ends of ranges are "
    "real values, so read them before you share this. Comments count the rows of the real table."
)


@dataclass(frozen=True)
class DraftOptions:
    reading: ReadingOptions
    tables: Collection[str] = ()
    whole: bool = False
    synthetic: bool = False
    keep_personal: bool = False
    impute: bool = True
    contracts: Sequence[Path] = ()
    mapping: Mapping[str, str] = field(default_factory=dict)
    """The data's name for each of the contracts' names that differs."""


def draft_tables(
    paths: Sequence[Path], out: Path, options: DraftOptions, refusal: SpecCheck
) -> Draft:
    terms = [table for path in options.contracts for table in read_contract(path)]
    outlines = outlines_of(paths, options.tables, options.reading.file)
    contract = ContractImport(match(terms, outlines, options.mapping), outlines) if terms else None
    find_rules(outlines, options.reading, private=not options.keep_personal, contract=contract)
    report = contract.report() if contract else []
    for outline in outlines.values() if options.impute else ():
        add_policies(outline)
    splits = max(o.rows for o in outlines.values()) >= writing.MIN_ROWS_TO_SPLIT
    splits = (splits or options.synthetic) and not options.whole
    subjects, skipped = _subjects(outlines, options, splits=splits)
    outlines = {name: outlines[name] for name in writing.tables_needed(outlines, subjects)}

    real = writing.dataset_of({n: writing.table_keys(o) for n, o in outlines.items()})
    sources = {name: source_rows(real, name) for name in outlines}
    if options.synthetic:
        keep_drawable_rules(outlines)
    tables = {n: _declared(o, len(sources[n].usable), options) for n, o in outlines.items()}
    recipe: SpecKeys = {"recipe": 1, "name": "trial", "tables": tables}
    recipe |= {"splits": writing.SPLITS} if splits else {}
    tasks = Tasks(lambda task: refusal(as_loaded(recipe | {"tasks": [task]})))
    for name in subjects:
        tasks.add_for(outlines[name], outlines, whole=options.whole)
    notes = [note for source in sources.values() for note in source.notes()]
    if not tasks.kept:
        raise ScrubgymError(" ".join([tasks.refused[-1], *notes[:3]]))

    lines = (
        line
        for name, outline in outlines.items()
        for line in (*writing.table_lines(outline, tables[name], sources[name].dirt, out), "")
    )
    text = writing.recipe_text(
        _SYNTHETIC if options.synthetic else _OPENING,
        safe_name(paths[0].stem, "table"),
        lines,
        tasks.kept,
        recipe.get("splits"),
        report,
    )
    doubts = report + [
        doubt for outline in outlines.values() for doubt in _doubts(outline, options)
    ]
    if options.synthetic:
        return Draft(text, (*skipped, *doubts, *tasks.refused))
    return Draft(text, (*skipped, *doubts, *notes, *tasks.refused), _dirt_listed(sources))


def _subjects(
    outlines: Mapping[str, Outline], options: DraftOptions, *, splits: bool
) -> tuple[list[str], list[str]]:
    """Return the tables that get tasks, and the reason why each of the others does not."""
    wanted = [name.casefold() for name in options.tables]
    divided = splits and not options.synthetic
    subjects, reasons = [], []
    for name, outline in outlines.items():
        if wanted and (outline.source_table or outline.path.stem).casefold() not in wanted:
            outline.shared = _SHARED if splits else None
            continue
        reason = _too_small(outline) or (_indivisible(outline, outlines) if divided else None)
        outline.shared = _SHARED if reason and splits else None
        if reason:
            reasons.append(reason)
        elif len(outline.profiles) < 2:
            gone = [f"{n!r} is left out, because {why}." for n, why in outline.dropped.items()]
            reasons.append(" ".join([f"{outline.label} needs two usable columns.", *gone]))
        else:
            subjects.append(name)
    if not subjects:
        raise ScrubgymError(" ".join(reasons[:10]))
    return subjects, [f"Skipped: {reason}" for reason in reasons]


def _too_small(outline: Outline) -> str | None:
    if not len(outline.stored.table):
        return f"{outline.label} is empty."
    if outline.profiles and outline.rows < MIN_ROWS:
        return f"{outline.label} has {outline.rows} distinct rows, and tasks need {MIN_ROWS}."
    return None


def _indivisible(outline: Outline, outlines: Mapping[str, Outline]) -> str | None:
    """Return why the table cannot be divided among splits, or None if it can.

    A row goes with its parents, so a few parent rows could take every child into one split.
    """
    advice = "Draft it alone to get tasks from it."
    if outline.profiles and outline.rows < MIN_ROWS_IN_SPLITS:
        return (
            f"{outline.label} has {outline.rows} distinct rows. Tasks need {MIN_ROWS}, but "
            f"{MIN_ROWS_IN_SPLITS} in a recipe with splits, as this is. {advice}"
        )
    for child in outlines.values():
        if outline.name in child.tables_read("as_of"):
            return (
                f"{outline.label} is only context, because {child.label} takes values from it as "
                f"of a date, in every split. {advice}"
            )
        for via in (via for via, parent in child.parents.items() if parent == outline.name):
            if (used := len(set(child.profiles[via].valid.tolist()) - {None})) < _MIN_PARENTS:
                return (
                    f"{outline.label} is only context, because {via!r} in {child.label} refers to "
                    f"just {used} of its rows, which every split needs. {advice}"
                )
    return None


def _declared(outline: Outline, usable: int, options: DraftOptions) -> SpecKeys:
    rows = usable if options.whole else min(writing.ROWS_IN_A_TASK, usable * 3 // 5)
    if not options.synthetic:
        return writing.table_keys(outline, None if outline.shared else max(MIN_IN_A_TASK, rows))
    size = outline.rows if options.whole else min(writing.ROWS_IN_A_TASK, outline.rows)
    keys = writing.table_keys(outline, size) | {"columns": synthetic_columns(outline)}
    return {key: value for key, value in keys.items() if key in ("rows", "key", "columns", "rules")}


def _doubts(outline: Outline, options: DraftOptions) -> Iterator[str]:
    yield from writing.doubts_about(outline)
    if options.keep_personal and (personal := flag_personal(outline)):
        yield f"{outline.label}: these look personal, and are kept: {', '.join(personal)}."


def _dirt_listed(sources: Mapping[str, SourceRows]) -> str | None:
    """Return a JSON report with a line for each cell or row that breaks a rule, if any does."""
    found = [
        {
            "table": name,
            "line": int(source.rows.ids[row]),
            "column": breach.column,
            "value": source.shown(breach, row),
            "rule": short(breach.rule),
        }
        for name, source in sources.items()
        for breach in source.dirt
        for row in np.flatnonzero(breach.rows).tolist()
    ]
    lines = ",\n".join(f"  {json.dumps(item, ensure_ascii=False)}" for item in found)
    return f'{{"format": 1, "dirt": [\n{lines}\n]}}\n' if found else None
