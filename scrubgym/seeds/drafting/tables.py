"""A recipe for a user's tables."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scrubgym.errors import ScrubgymError
from scrubgym.recipes.tables import FEWEST_ROWS as FEWEST_IN_A_TASK
from scrubgym.seeds.drafting import writing
from scrubgym.seeds.drafting.gathering import find_rules, outlines_of
from scrubgym.seeds.drafting.keys import ancestors
from scrubgym.seeds.drafting.outline import Outline, Reading
from scrubgym.seeds.drafting.privacy import flag_personal
from scrubgym.seeds.drafting.synthetic import synthetic_columns
from scrubgym.seeds.drafting.tasks import Tasks
from scrubgym.seeds.drafting.text import Draft, Keys, as_loaded, safe_name
from scrubgym.seeds.sources import SourceRows, short, source_rows

Refusal = Callable[[Keys], str | None]
"""Given a recipe of one task as the loader would read it, why that cannot be built, if so."""

_FEWEST_ROWS = 20
_FEWEST_ROWS_IN_SPLITS = 50
"""A fifth of these is just enough for a task."""
_OPENING = (
    "These are the rules that the rows show, so read them: a range that is too tight, or a label "
    "that is a typo, is yours to correct. Rows that break a rule are in no task."
)
_SYNTHETIC = (
    "Values are drawn from these rules, and no file is read. The labels and the ends of ranges are "
    "real values, so read them before you share this. Comments count the rows of the real table."
)


@dataclass(frozen=True)
class Wishes:
    reading: Reading
    tables: Collection[str] = ()
    whole: bool = False
    synthetic: bool = False
    keep_personal: bool = False


def draft_tables(paths: Sequence[Path], out: Path, wishes: Wishes, refusal: Refusal) -> Draft:
    outlines = outlines_of(paths, wishes.tables)
    find_rules(outlines, wishes.reading, private=not wishes.keep_personal)
    splits = max(o.rows for o in outlines.values()) >= writing.FEWEST_ROWS_TO_SPLIT
    splits = (splits or wishes.synthetic) and not wishes.whole
    subjects, skipped = _subjects(outlines, wishes, splits=splits)
    outlines = {n: outlines[n] for name in subjects for n in ancestors(outlines, name)}

    real = writing.dataset_of({n: writing.table_keys(o) for n, o in outlines.items()})
    sources = {name: source_rows(real, name) for name in outlines}
    tables = {n: _declared(o, len(sources[n].usable), wishes) for n, o in outlines.items()}
    recipe: Keys = {"recipe": 1, "name": "trial", "tables": tables}
    recipe |= {"splits": writing.SPLITS} if splits else {}
    tasks = Tasks(lambda task: refusal(as_loaded(recipe | {"tasks": [task]})))
    for name in subjects:
        tasks.add_for(outlines[name], outlines, whole=wishes.whole)
    notes = [note for source in sources.values() for note in source.notes()]
    if not tasks.kept:
        raise ScrubgymError(" ".join([tasks.refused[-1], *notes[:3]]))

    lines = (
        line
        for name, outline in outlines.items()
        for line in (*writing.table_lines(outline, tables[name], sources[name].dirt, out), "")
    )
    text = writing.recipe_text(
        _SYNTHETIC if wishes.synthetic else _OPENING,
        safe_name(paths[0].stem, "table"),
        lines,
        tasks.kept,
        recipe.get("splits"),
    )
    doubts = [doubt for outline in outlines.values() for doubt in _doubts(outline, wishes)]
    if wishes.synthetic:
        return Draft(text, (*skipped, *doubts, *tasks.refused))
    return Draft(text, (*skipped, *doubts, *notes, *tasks.refused), _dirt_listed(sources))


def _subjects(
    outlines: Mapping[str, Outline], wishes: Wishes, *, splits: bool
) -> tuple[list[str], list[str]]:
    """The tables that get tasks, and why each of the others does not."""
    fewest = _FEWEST_ROWS_IN_SPLITS if splits and not wishes.synthetic else _FEWEST_ROWS
    wanted = [name.casefold() for name in wishes.tables]
    subjects, reasons = [], []
    for name, outline in outlines.items():
        outline.shared = splits and outline.rows < fewest
        if wanted and (outline.source_table or outline.path.stem).casefold() not in wanted:
            outline.shared = splits
        elif not len(outline.stored.table):
            reasons.append(f"{outline.label} is empty.")
        elif outline.rows < fewest and outline.profiles:
            reasons.append(
                f"{outline.label} has {outline.rows} distinct rows, and tasks need {fewest}."
            )
        elif len(outline.profiles) < 2:
            gone = [f"{n!r} is left out, because {why}." for n, why in outline.dropped.items()]
            reasons.append(" ".join([f"{outline.label} needs two usable columns.", *gone]))
        else:
            subjects.append(name)
    if not subjects:
        raise ScrubgymError(" ".join(reasons[:10]))
    return subjects, [f"Skipped: {reason}" for reason in reasons]


def _declared(outline: Outline, usable: int, wishes: Wishes) -> Keys:
    rows = usable if wishes.whole else min(writing.ROWS_IN_A_TASK, usable * 3 // 5)
    if not wishes.synthetic:
        return writing.table_keys(outline, None if outline.shared else max(FEWEST_IN_A_TASK, rows))
    size = outline.rows if wishes.whole else min(writing.ROWS_IN_A_TASK, outline.rows)
    keys = writing.table_keys(outline, size) | {"columns": synthetic_columns(outline)}
    return {key: value for key, value in keys.items() if key in ("rows", "key", "columns")}


def _doubts(outline: Outline, wishes: Wishes) -> Iterator[str]:
    yield from writing.doubts_about(outline)
    if wishes.keep_personal and (personal := flag_personal(outline)):
        yield f"{outline.label}: these look personal, and are kept: {', '.join(personal)}."


def _dirt_listed(sources: Mapping[str, SourceRows]) -> str | None:
    """A line of JSON for each cell or row that breaks a rule."""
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
