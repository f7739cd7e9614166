"""The reference solver's findings as pandas, for worked episodes in code.

The search itself is not shown. An episode compares each table with its controls, undoes each
incident that the solver found, and compares again.
"""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from scrubgym.core.bundle import Task
from scrubgym.corruptions.events.base import LabelIncident
from scrubgym.envs.warehouse.catalogue import catalogue
from scrubgym.envs.warehouse.solver.evidence import Evidence, Hypothesis
from scrubgym.envs.warehouse.solver.scopes import Condition, rows_in
from scrubgym.envs.warehouse.solver.search import find_incidents, repaired
from scrubgym.envs.warehouse.task import Terms
from scrubgym.events import export
from scrubgym.events.controls import ControlGrid
from scrubgym.events.schema import Schema
from scrubgym.events.table import Events, Mask

_START = '''\
with open("books.py", "w") as file:
    file.write("""\\
import json, zipfile
import pandas as pd

schemas = {table["name"]: table for table in json.load(open("schema.json"))["tables"]}

def read(path, numbers):
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    return frame.assign(**{name: pd.to_numeric(frame[name]).astype(float) for name in numbers})

def load(name):
    # The table with its rejected rows, and which rows are in it.
    schema = schemas[name]
    amounts = [amount["name"] for amount in schema["amounts"]]
    loaded, rejected = read(f"{name}.csv", amounts), read(f"{name}_rejected.csv", amounts)
    table = pd.concat([loaded, rejected]).astype({schema["id"]: int}).set_index(schema["id"])
    table[schema["time"]] = pd.to_datetime(table[schema["time"]])
    kept = pd.Series(table.index.isin(loaded[schema["id"]].astype(int)), table.index)
    return table.sort_index(), kept.sort_index()

def compare(name, table):
    # Where each control is furthest from the table.
    schema = schemas[name]
    time, start, days = table[schema["time"]], pd.Timestamp(schema["start"]), schema["period_days"]
    period = start + pd.to_timedelta((time - start).dt.days // days * days, unit="D")
    for control in schema["controls"]:
        theirs = read(f"controls/{control['name']}.csv", [control["sum"] or "rows"])
        groups = [table[by] if by in table else time.dt.hour.astype(str) for by in control["by"]]
        amounts = table[control["sum"]] if control["sum"] else pd.Series(1, table.index)
        ours = amounts.groupby([period.dt.strftime("%Y-%m-%d"), *groups]).sum()
        theirs = theirs.set_index(list(theirs.columns[:-1])).iloc[:, 0]
        both = pd.DataFrame({"control": theirs, "table": ours.reindex(theirs.index).fillna(0)})
        gap = (both["table"] - both["control"]).abs().round(2)
        print(control["name"], both.loc[gap[gap > 0].nlargest(25).index].round(2).to_csv())

def save(name, table):
    with zipfile.ZipFile("output.zip", "a") as archive:
        archive.writestr(f"{name}.csv", table.reset_index()[schemas[name]["header"]].to_csv(index=False))
""")
from books import schemas
print({name: schema["header"] for name, schema in schemas.items()})'''  # noqa: E501


def worked_code(task: Task) -> Iterator[str]:
    """Yield nothing for a task that asks for a program, since the solver's is not fit to read."""
    if Terms.of(task.rules).goal == "write_cleaner":
        return
    schema = Schema.from_json(task.files[export.SCHEMA_FILE])
    yield _START
    for table in schema.tables:
        events = export.read_events(table, task.files)
        recorded = export.read_controls(ControlGrid(table), task.files)
        evidence = Evidence(events, recorded, catalogue(schema.plugins))
        found = find_incidents(evidence, controls_may_be_wrong=schema.controls_may_be_wrong)
        load = f"from books import compare, load, pd, save\ntable, kept = load({table.name!r})"
        compare = f"compare({table.name!r}, table[kept])"
        yield f"{load}\n{compare}"
        repairs = []
        for count, hypothesis in enumerate(found, 1):
            before, events = events, repaired(evidence, found[:count])
            repairs.append("\n".join(_undoing(hypothesis, before, events)))
        yield "\n\n".join([load, *repairs, f"{compare}\nsave({table.name!r}, table[kept])"])


def _undoing(hypothesis: Hypothesis, before: Events, after: Events) -> Iterator[str]:
    schema = before.schema
    yield f"# {' '.join(hypothesis.repair.incident.describe().split())}"
    for rows, kept in ((before.present & ~after.present, False), (~before.present, True)):
        if (rows := rows & (after.present == kept)).any():
            yield f"kept[{_selection(hypothesis, before, rows)}] = {kept}"
    names = [*(name for name in schema.content if name not in schema.amount), *schema.amount]
    changed = {name: _differs(before, after, name) & after.present for name in names}
    if (rows := np.logical_or.reduce(list(changed.values()))).any():
        yield f"hit = {_selection(hypothesis, before, rows)}"
        for name in (name for name, cells in changed.items() if cells.any()):
            yield f"table.loc[hit, {name!r}] {_change(name, before.take(rows), after.take(rows))}"


def _differs(before: Events, after: Events, name: str) -> Mask:
    old, new = before[name], after[name]
    differs: Mask = (old != new) & ((old == old) | (new == new))  # NaN equals nothing.
    return differs


def _selection(hypothesis: Hypothesis, events: Events, rows: Mask) -> str:
    """Return an expression for these rows: by scope and time if that is exact, else by id."""
    schema, incident = events.schema, hypothesis.repair.incident
    first, last = events.period[rows].min(), events.period[rows].max()
    start, end = events.time[rows].min(), events.time[rows].max()
    days = f"{schema.date_of(first)!r}, {schema.date_of(last + 1)!r}, inclusive='left'"
    moments = ", ".join(repr(str(np.datetime64(int(each), "s"))) for each in (start, end))
    windows = {
        days: (events.period >= first) & (events.period <= last),
        moments: (events.time >= start) & (events.time <= end),
    }
    repeated = np.ones(len(events), np.bool_)
    repeated[np.unique(events.fingerprints, return_index=True)[1]] = False
    narrowings = {"kept": events.present, "~kept": ~events.present, "table.duplicated()": repeated}
    if isinstance(incident, LabelIncident):
        values = sorted(set(export.cell_texts(events.take(rows), incident.label)))
        codes = events[incident.label]
        narrowings[f"table[{incident.label!r}].isin({values!r}) & kept"] = (
            np.isin(codes, codes[rows]) & events.present
        )
    scope = [_test(condition, events) for condition in hypothesis.scope]
    for (window, during), (test, mask) in product(windows.items(), narrowings.items()):
        if np.array_equal(rows_in(hypothesis.scope, events) & during & mask, rows):
            return " & ".join([f"table[{schema.time!r}].between({window})", *scope, test])
    return f"table.index.isin({events[schema.id][rows].tolist()})"


def _test(condition: Condition, events: Events) -> str:
    name, value, operator = condition
    if operator == "==":
        return f"(table[{name!r}] == {events.texts[name][int(value)]!r})"
    cells = (
        f"table[{name!r}]" if name in events.columns else f"table[{events.schema.time!r}].dt.hour"
    )
    return f"({cells} {operator} {value:g})"


def _change(name: str, before: Events, after: Events) -> str:
    """Return the right-hand side of an assignment, with its operator."""
    schema = before.schema
    old, new, cells = before[name], after[name], f"table.loc[hit, {name!r}]"
    if name == schema.time:
        if len(shifts := np.unique(new - old)) == 1:
            return f"+= pd.Timedelta(hours={shifts[0] / 3600:g})"
        return f"= pd.to_datetime({export.cell_texts(after, name)!r})"
    if amount := schema.amount.get(name):
        if (formula := amount.expression) and not re.search(r"\w\(", formula.text()):
            computed = formula.as_python("table[{!r}]")
            return f"= ({computed}).round({amount.decimals})"
        unit = 10.0**-amount.decimals
        factor = np.nansum(np.abs(new)) / (np.nansum(np.abs(old)) or 1)
        # The plainest operation that gives every value, to within its rounding, is chosen.
        options = {f"* {k}": old * float(k) for k in (f"{factor:.{n}g}" for n in range(1, 7))}
        options |= {"* -1": -old, f"{new[0] - old[0]:+g}": old + new[0] - old[0]}
        for operation, values in options.items():
            if np.allclose(values.round(amount.decimals), new, 0.002, unit / 4, equal_nan=True):
                return f"= ({cells} {operation}).round({amount.decimals})"
        return f"= {[None if value != value else value for value in new.tolist()]!r}"
    texts = [export.cell_texts(events, name) for events in (before, after)]
    by_value = dict(zip(*texts, strict=True))
    if [by_value[text] for text in texts[0]] == texts[1]:
        return f"= {cells}.map({by_value!r})"
    return f"= {texts[1]!r}"
