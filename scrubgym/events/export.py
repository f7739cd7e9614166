"""An export as files: tables of events, rejected rows, master tables and controls."""

import csv
import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from scrubgym.events.controls import ControlGrid
from scrubgym.events.schema import Control, EventSchema, Master
from scrubgym.events.table import Array, Events, listed, superseded
from scrubgym.tables.numbers import fixed_point

SCHEMA_FILE = "schema.json"


def table_file(table: str) -> str:
    return f"{table}.csv"


def rejects_file(table: str) -> str:
    return f"{table}_rejected.csv"


def master_file(table: str) -> str:
    return f"masters/{table}.csv"


def control_file(control: Control) -> str:
    return f"controls/{control.name}.csv"


def read_frame(data: bytes, rows: int | None = None) -> pd.DataFrame:
    """Every cell stays text, and an empty one is ''."""
    return pd.read_csv(io.BytesIO(data), dtype=object, na_filter=False, index_col=False, nrows=rows)


def read_events(schema: EventSchema, files: Mapping[str, bytes]) -> Events:
    """A table's rows and its rejected ones, in the order of their ids."""
    frames = [read_frame(files[file(schema.name)]) for file in (table_file, rejects_file)]
    frame = pd.concat(frames, ignore_index=True)
    events = events_in(schema, frame).with_present(np.arange(len(frame)) < len(frames[0]))
    return with_masters(events, files).take(np.argsort(events[schema.id], kind="stable"))


def events_in(
    schema: EventSchema, frame: pd.DataFrame, texts: Mapping[str, tuple[str, ...]] | None = None
) -> Events:
    """A cell that does not read as its column's type gets a value that equals no valid one.

    `texts` gives the codes of an earlier reading, so that the two can be compared.
    """
    known = {label.name: label.values for label in schema.labels} | dict(texts or {})
    columns: dict[str, Array] = {}
    for name in schema.header:
        codes, distinct = pd.factorize(frame[name].to_numpy(object))
        if name == schema.time:
            values = seconds_in(distinct)
        elif name == schema.id:
            numbers = _numbers(distinct)
            values = np.where((np.abs(numbers) < 2**53) & (numbers == numbers.round()), numbers, -1)
            values = values.astype(np.int64)
        elif name in schema.amount:
            values = _numbers(distinct)
        else:
            known.setdefault(name, tuple(sorted(distinct)))
            values = _codes(known[name], distinct)
        columns[name] = values[codes]
    return Events(schema, columns, np.ones(len(frame), np.bool_), known)


def _codes(values: Sequence[str], cells: Array) -> Array:
    """The position of each cell among the values, or -1."""
    codes = pd.Index(np.array(values, object), dtype=object).get_indexer(
        pd.Index(cells, dtype=object)
    )
    return np.asarray(codes, np.int64)


def seconds_in(texts: Array) -> Array:
    times = pd.to_datetime(
        pd.Series(texts, dtype=object), format="ISO8601", errors="coerce", utc=True
    )
    return times.dt.tz_localize(None).to_numpy("datetime64[s]").astype(np.int64)


def _numbers(texts: Array) -> Array:
    numbers: Array = pd.to_numeric(texts, errors="coerce").astype(np.float64)
    return np.where(np.isnan(numbers) & (texts != ""), np.inf, numbers) + 0.0


def with_masters(events: Events, files: Mapping[str, bytes]) -> Events:
    """Adds the columns that hold what the master tables say of each row."""
    extra: dict[str, Array] = {}
    for label in events.schema.labels:
        if label.master:
            values, now, _ = _looked_up(events, label.master, files)
            extra[listed(label.name)] = _codes(label.values, values)[now]
    for amount in events.schema.amounts:
        if amount.master:
            values, now, before = _looked_up(events, amount.master, files)
            numbers = _numbers(values)
            extra[listed(amount.name)] = numbers[now]
            extra[superseded(amount.name)] = numbers[before]
    return events.with_columns(extra)


def _looked_up(
    events: Events, master: Master, files: Mapping[str, bytes]
) -> tuple[Array, Array, Array]:
    """The master's values, and two positions among them for each row.

    The first is of the version at its time, and the second of the one before, or else the same.
    """
    frame = read_frame(files[master_file(master.table)])
    keys = _codes(events.texts[master.of], frame[master.key].to_numpy())
    since = seconds_in(frame[master.since].to_numpy()) if master.since else np.zeros_like(keys)
    times = np.unique(since)
    versions = keys * (len(times) + 1) + np.searchsorted(times, since, "right")
    order = np.argsort(versions)
    wanted = events[master.of] * (len(times) + 1) + np.searchsorted(times, events.time, "right")
    now = np.searchsorted(versions[order], wanted, "right") - 1
    now = np.maximum(now, np.searchsorted(keys[order], events[master.of]))
    before = np.where((now > 0) & (keys[order][now - 1] == keys[order][now]), now - 1, now)
    return frame[master.column].to_numpy()[order], now, before


def cell_texts(events: Events, name: str) -> list[str]:
    schema, values = events.schema, events[name]
    if name == schema.time:
        times = np.datetime_as_string(values.astype("M8[s]"), "s" if schema.has_clock else "D")
        return [time.replace("T", " ") for time in times.tolist()]
    if name == schema.id:
        return list(map(str, values.tolist()))
    if name in schema.amount:
        return _number_texts(values, schema.amount[name].decimals)
    texts: list[str] = np.array([*events.texts[name], "?"], object)[values].tolist()
    return texts


def _number_texts(values: Array, decimals: int) -> list[str]:
    codes, distinct = pd.factorize(values)
    texts: list[str] = np.append(fixed_point(distinct, decimals), "")[codes].tolist()
    return texts


def write_events(events: Events) -> bytes:
    """The rows that are present, as CSV."""
    rows, header = events.take(events.present), events.schema.header
    return _csv(header, zip(*(cell_texts(rows, name) for name in header), strict=True))


def write_table(events: Events) -> dict[str, bytes]:
    """The files from which `read_events` gives these events back."""
    name = events.schema.name
    rejected = events.with_present(~events.present)
    return {table_file(name): write_events(events), rejects_file(name): write_events(rejected)}


def row_texts(events: Events) -> Array:
    """Each row as one line without its id, or '' if it is not present."""
    cells = (cell_texts(events, name) for name in events.schema.content)
    lines = np.fromiter(map(", ".join, zip(*cells, strict=True)), object, len(events))
    return np.where(events.present, lines, "")


def write_control(grid: ControlGrid, control: Control, totals: Array) -> bytes:
    """A line for each period and group, but for those whose total is missing."""
    schema = grid.schema
    places = product(map(schema.date_of, range(schema.periods)), *map(grid.values_of, control.by))
    values = _number_texts(totals[grid.groups_of[control]].T.ravel(), grid.decimals_of(control))
    rows = ((*place, value) for place, value in zip(places, values, strict=True) if value)
    return _csv([schema.period_name, *control.by, control.measure], rows)


def read_controls(grid: ControlGrid, files: Mapping[str, bytes]) -> Array:
    """The recorded totals, with NaN for the missing ones."""
    schema, totals = grid.schema, np.full(grid.shape, np.nan)
    dates = list(map(schema.date_of, range(schema.periods)))
    for control, groups in grid.groups_of.items():
        period, *labels, total = read_frame(files[control_file(control)]).to_numpy().T
        group: Array | int = 0
        for name, cells in zip(control.by, labels, strict=True):
            values = grid.values_of(name)
            group = group * len(values) + _codes(values, cells)
        totals[groups.start + group, _codes(dates, period)] = total.astype(np.float64)
    return totals


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue().encode()


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Uncompressed and undated, so that the same files give the same bytes on any machine."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as opened:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o644 << 16
            opened.writestr(member, data)
    return archive.getvalue()


def output_of(tables: Iterable[Events]) -> bytes:
    return zipped({table_file(events.schema.name): write_events(events) for events in tables})
