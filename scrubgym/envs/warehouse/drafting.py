"""Drafts warehouse tasks from a user's table of events."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from scrubgym.drafting import writing
from scrubgym.drafting.imputation import has_a_typical_value
from scrubgym.drafting.outline import Outline, Profile
from scrubgym.drafting.outlining import outlines_of
from scrubgym.drafting.privacy import protect
from scrubgym.drafting.profiling import profile_table
from scrubgym.drafting.relations.formulas import find_formulas
from scrubgym.drafting.tables import DraftOptions, SpecCheck
from scrubgym.drafting.text import Draft, SpecKeys, as_loaded, as_yaml, comment, safe_name
from scrubgym.envs.warehouse.business import MAX_CONTROLS, MIN_EVENTS
from scrubgym.errors import ScrubgymError
from scrubgym.events.export import seconds_in
from scrubgym.events.schema import HOUR, SECONDS_IN_DAY
from scrubgym.seeds.sources import source_rows
from scrubgym.tables.table import floats, is_null

_LEVELS = {1: "easy", 3: "medium", 5: "medium", 10: "hard"}
_LABELS = 5
_MAX_LABEL_VALUES = 30
_MAX_COMMONEST_SHARE = 0.95
_AMOUNTS = 5
_MIN_ROWS_IN_A_DAY = 40
_MIN_ROWS_TO_SPLIT = 10_000
_OPENING = (
    "The time, the labels and the amounts are guesses, so read them. The controls are made up: "
    "each task totals the true rows as they say, and adds noise. Replace them with the ones that "
    "your business keeps, and add `amounts` to make changes of unit, tax and currency possible."
)


def draft_warehouse(
    paths: Sequence[Path], out: Path, options: DraftOptions, refusal: SpecCheck
) -> Draft:
    outlines = outlines_of(paths, options.tables, options.reading.file)
    if len(outlines) != 1:
        raise ScrubgymError(
            "--warehouse takes one table. Give one file, and --table if it has several."
        )
    (outline,) = outlines.values()
    profile_table(outline, options.reading)
    if not options.keep_personal:
        protect([outline])
    # Incidents work derived amounts out again, and would break any other rule between columns.
    find_formulas(outlines, outline, options.reading)
    outline.rules = []
    events = {outline.name: _events(outline)}

    tables = {outline.name: writing.table_keys(outline)}
    source = source_rows(writing.dataset_of(tables), outline.name)
    if len(source.usable) < MIN_EVENTS:
        raise ScrubgymError(
            f"Warehouse tasks need {MIN_EVENTS} rows, and {outline.label} has "
            f"{len(source.usable)} that can be used."
        )
    recipe: SpecKeys = {"recipe": 1, "name": "trial", "tables": tables}
    recipe |= {"splits": writing.SPLITS} if len(source.usable) >= _MIN_ROWS_TO_SPLIT else {}
    tasks, skipped = [], []
    for level, difficulty in _LEVELS.items():
        task = {"name": f"{outline.name}_level_{level}", "env": "warehouse", "level": level}
        trial = task | {"count": 1, "events": events}
        if reason := refusal(as_loaded(recipe | {"tasks": [trial]})):
            skipped.append(f"Skipped level {level}: {reason}")
        else:
            tasks.append(task | {"difficulty": difficulty})
    if not tasks:
        raise ScrubgymError(skipped[0])

    lines = [
        *comment(f"Drafted by scrubgym. {_OPENING}"),
        "recipe: 1",
        f"name: {safe_name(paths[0].stem, 'table')}",
        "\ntables:",
        *writing.table_lines(outline, tables[outline.name], source.dirt, out),
        "\ntasks:",
        *_task_lines(tasks, outline.name, events[outline.name]),
        *([f"\nsplits: {as_yaml(recipe['splits'])}"] if "splits" in recipe else []),
    ]
    return Draft(
        "\n".join(lines) + "\n", (*writing.doubts_about(outline), *source.notes(), *skipped)
    )


def _events(outline: Outline) -> SpecKeys:
    """Chooses the columns, and drops all the others from the outline."""
    profiles = outline.profiles
    dates = [name for name, found in profiles.items() if found.type in ("date", "datetime")]
    if not dates:
        raise ScrubgymError(f"{outline.label} has no date or time column, which --warehouse needs.")
    time = max(dates, key=lambda name: (~is_null(profiles[name].valid)).sum())
    labels = sorted(
        filter(lambda n: _is_label(n, outline), profiles), key=lambda n: _commonest(profiles[n])
    )
    labels = labels[:_LABELS]
    if len(labels) < 2:
        raise ScrubgymError(
            f"--warehouse needs two label columns of 2 to {_MAX_LABEL_VALUES} values each, and "
            f"{outline.label} has {len(labels)}."
        )
    numbers = [name for name, found in profiles.items() if _is_amount(name, found, outline.name)]
    amounts = [name for name in numbers if set(outline.inputs(name)) <= set(numbers)]
    amounts = amounts if any(map(outline.inputs, amounts)) else amounts[:_AMOUNTS]
    if not amounts:
        raise ScrubgymError(f"{outline.label} has no column of amounts, which --warehouse needs.")
    for name in [name for name in profiles if name not in (time, *labels, *amounts)]:
        outline.drop(name, "it is not the time, a label or an amount")
    for found in profiles.values():
        found.keys.pop("if_lost", None)

    valid = profiles[time].valid
    days = np.unique(seconds_in(valid[~is_null(valid)]) // SECONDS_IN_DAY)
    daily = outline.rows / (int(np.ptp(days)) + 1) >= _MIN_ROWS_IN_A_DAY
    by_hour = daily and profiles[time].type == "datetime" and HOUR not in profiles
    filled = [name for name in amounts if (floats(profiles[name].valid) > 0).mean() > 0.5]
    return {
        "time": time,
        "labels": labels,
        "period": "day" if daily else "week",
        "controls": _controls([*labels, *[HOUR] * by_hour], filled),
    }


def _is_label(name: str, outline: Outline) -> bool:
    found = outline.profiles[name]
    return (
        found.type in ("choice", "bool")
        and not outline.inputs(name)
        and len(set(found.valid.tolist())) <= _MAX_LABEL_VALUES
        and _commonest(found) <= _MAX_COMMONEST_SHARE
    )


def _commonest(found: Profile) -> float:
    """The share of the rows that have the commonest value."""
    return float(np.unique(found.valid.astype(str), return_counts=True)[1].max() / len(found.valid))


def _is_amount(name: str, found: Profile, table: str) -> bool:
    is_measure = found.type in ("int", "float") and has_a_typical_value(name, found, table)
    return (found.type == "money" or is_measure) and not found.keys.get("unique")


def _controls(groupings: Sequence[str], amounts: Sequence[str]) -> SpecKeys:
    """A count for each grouping, and a sum of each amount by one label after another."""
    controls: list[SpecKeys] = [{"by": by} for by in groupings]
    labels = cycle(by for by in groupings if by != HOUR)
    controls += [{"by": next(labels), "sum": amount} for amount in amounts]
    named: SpecKeys = {}
    for keys in controls[:MAX_CONTROLS]:
        measure, by = (safe_name(name, "x")[:24] for name in (keys.get("sum", "rows"), keys["by"]))
        name = f"{measure}_by_{by}"
        named[f"{name}_{len(named)}" if name in named else name] = keys
    return named


def _task_lines(tasks: Sequence[SpecKeys], table: str, events: SpecKeys) -> Iterator[str]:
    for task in tasks:
        yield from (
            f"  {'-' if key == 'name' else ' '} {key}: {as_yaml(v)}" for key, v in task.items()
        )
        if task is not tasks[0]:
            yield "    events: *events"
            continue
        yield from ("    events: &events", f"      {as_yaml(table)}:")
        yield from (
            f"        {key}: {as_yaml(v)}" for key, v in events.items() if key != "controls"
        )
        yield "        controls:"
        yield from (
            f"          {name}: {as_yaml(keys)}" for name, keys in events["controls"].items()
        )
