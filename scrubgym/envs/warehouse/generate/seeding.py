"""The clean export of a business: its tables of events, its master tables, and their schema."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scrubgym.core.streams import Stream
from scrubgym.envs.warehouse.business import (
    MAX_LABEL_VALUES,
    MIN_EVENTS,
    AmountSpec,
    Business,
    EventsSpec,
)
from scrubgym.envs.warehouse.generate.derivations import formula_of, master_of
from scrubgym.envs.warehouse.levels import Level
from scrubgym.errors import ScrubgymError
from scrubgym.events import export
from scrubgym.events.schema import (
    SECONDS_IN_DAY,
    SECONDS_IN_HOUR,
    Amount,
    Control,
    EventSchema,
    Label,
)
from scrubgym.events.table import Events, Indices, listed
from scrubgym.recipes.dataset import Dataset
from scrubgym.seeds.sources import Portion, source_rows
from scrubgym.seeds.tables import Seeder
from scrubgym.tables.rules.ruleset import Rules
from scrubgym.tables.table import Table

_MAX_SOURCE_PERIODS = 200
_SHARE_OF_A_FURTHER_TABLE = 0.25
_FIRST_MONDAY = 4
"""In days from 1970-01-01."""


def draw_export(
    business: Business, level: Level, portion: Portion, rng: Stream
) -> tuple[list[Events], dict[str, bytes]]:
    """The tables of events, and the files of the master tables."""
    seeder = Seeder(business.dataset, rng, portion)
    tables: list[Events] = []
    masters: dict[str, bytes] = {}
    for name in list(business.events)[: None if level.several_tables else 1]:
        size = round(level.rows * (_SHARE_OF_A_FURTHER_TABLE if tables else 1))
        table = _TableDraw(business.dataset, name, business.events[name], level, rng.fork(name))
        if business.dataset.tables[name].source:
            rules = business.dataset.rules[name]
            frame, calendar = table.sampled(size, portion)
        else:
            seed = seeder.seed(name, (size, size))
            rules, frame = seed.rules, _frame(seed.table)
            start = tables[0].schema.start_seconds if tables else None
            calendar = table.drawn_times(frame, rules, start)
        schema = table.schema(rules, frame, calendar)
        for master in filter(None, (master_of(column, rules) for column in schema.content)):
            parent = seeder.parent(master.table).table
            masters[export.master_file(master.table)] = parent.to_csv(ids=False)
        tables.append(_events(schema, frame, masters))
    return tables, masters


@dataclass(frozen=True)
class _Calendar:
    start: int
    """In days from 1970-01-01."""
    periods: int
    times: Indices


@dataclass(frozen=True)
class _TableDraw:
    dataset: Dataset
    name: str
    spec: EventsSpec
    level: Level
    rng: Stream

    @property
    def period_days(self) -> int:
        return 7 if self.spec.period == "week" else 1

    def drawn_times(
        self, frame: pd.DataFrame, rules: Rules, start_seconds: int | None
    ) -> _Calendar:
        """Times follow the business's weekdays and hours, and some days are busier than others."""
        column, rng = rules[self.spec.time], self.rng.numpy
        days = self.level.periods * self.period_days
        low, high = np.array([column.min, column.max], "M8[s]").astype("M8[D]").astype(np.int64)
        start = self._aligned(self.rng.randint(low, max(low, high - days)))
        start = start if start_seconds is None else start_seconds // SECONDS_IN_DAY
        weekdays = (start + np.arange(days) - _FIRST_MONDAY) % 7
        busy = np.array(self.spec.weekdays)[weekdays] * rng.lognormal(0, 0.08, days)
        times = (start + rng.choice(days, len(frame), p=busy / busy.sum())) * SECONDS_IN_DAY
        if column.type == "datetime":
            hours = rng.choice(24, len(frame), p=np.divide(self.spec.hours, sum(self.spec.hours)))
            times += hours * SECONDS_IN_HOUR + rng.integers(0, SECONDS_IN_HOUR, len(frame))
        return _Calendar(start, self.level.periods, times)

    def sampled(self, size: int, portion: Portion) -> tuple[pd.DataFrame, _Calendar]:
        """A stretch of a user's table: thinned where it is dense, and longer where it is sparse."""
        source = source_rows(self.dataset, self.name)
        table = source.usable.take(source.within(portion))
        table = table.take(table[self.spec.time].astype(bool))
        if len(table) < MIN_EVENTS:
            raise ScrubgymError(
                f"{source.label} has {len(table)} usable rows with a time for this split, and a "
                f"warehouse task needs {MIN_EVENTS}."
            )
        times = export.seconds_in(table[self.spec.time])
        origin = self._aligned(int(times.min()) // SECONDS_IN_DAY)
        period = (times // SECONDS_IN_DAY - origin) // self.period_days
        total = int(period.max()) + 1
        needed = min(round(total * size / len(table)), _MAX_SOURCE_PERIODS)
        periods = min(max(self.level.periods, needed), total)
        # The stretch is put round a random row, so it falls where the data is.
        first = int(np.clip(self.rng.choice(period) - periods // 2, 0, total - periods))
        rows = np.flatnonzero((first <= period) & (period < first + periods))
        rows = np.sort(self.rng.numpy.permutation(rows)[:size])
        start = origin + first * self.period_days
        return _frame(table.take(rows)), _Calendar(start, periods, times[rows])

    def schema(self, rules: Rules, frame: pd.DataFrame, calendar: _Calendar) -> EventSchema:
        """Also writes the times and a blank id into `frame`."""
        spec, ids = self.spec, [c.name for c in rules.columns if c.type == "id"]
        id_ = next((name for name in ids if name not in (*spec.labels, spec.recorder)), "event_id")
        frame[id_], frame[spec.time] = "0", calendar.times.astype("M8[s]")
        order, names = self.dataset.tables[self.name].drawing_order, spec.amount_names(rules)
        recorders = frame.groupby(spec.recorder) if spec.recorder else None
        return EventSchema(
            name=self.name,
            about=spec.about,
            header=tuple(dict.fromkeys([id_, *rules.by_name])),
            id=id_,
            time=spec.time,
            has_clock=rules[spec.time].type == "datetime",
            start=str(np.datetime64(calendar.start, "D")),
            periods=calendar.periods,
            period_days=self.period_days,
            labels=tuple(self._label(name, rules, frame) for name in spec.labels),
            amounts=tuple(self._amount(name, rules) for name in order if name in names),
            controls=tuple(
                Control(name, c.about, c.by, c.sum, round(c.noise * self.level.noise, 4))
                for name, c in spec.controls.items()
            ),
            recorder=spec.recorder,
            recorder_labels=tuple(
                name for name in spec.labels if recorders and recorders[name].nunique().max() == 1
            ),
            bounds_in_scopes=self.level.bounded > 0,
        )

    def _label(self, name: str, rules: Rules, frame: pd.DataFrame) -> Label:
        found = set(frame[name])
        declared = [value for value in rules[name].labels or () if value in found]
        if len(found) > MAX_LABEL_VALUES:
            raise ScrubgymError(
                f"The label {name!r} of {self.name} has {len(found)} values, and the limit is "
                f"{MAX_LABEL_VALUES}. Leave it out of `labels`."
            )
        return Label(name, (*declared, *sorted(found - {*declared})), master_of(name, rules))

    def _amount(self, name: str, rules: Rules) -> Amount:
        column, facts = rules[name], self.spec.amounts.get(name, AmountSpec())
        amount = Amount(name, column.places, money=column.type == "money")
        if derived := formula_of(name, rules, self.spec.amount_names(rules)):
            return replace(amount, formula=derived.formula_for(name))
        low, high = (None if bound is None else float(bound) for bound in (column.min, column.max))
        if facts.negative_for:
            low = None if high is None else -high
        return replace(
            amount, min=low, max=high, master=master_of(name, rules), **facts.model_dump()
        )

    def _aligned(self, day: int) -> int:
        """Weeks start on a Monday."""
        return int(day - (day - _FIRST_MONDAY) % self.period_days)


def _frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(dict(table.columns), dtype=object).fillna("")


def _events(schema: EventSchema, frame: pd.DataFrame, masters: Mapping[str, bytes]) -> Events:
    """Dated prices are looked up again for the new times, and returns are made negative."""
    events = export.with_masters(export.events_in(schema, frame), masters)
    amounts = {}
    for amount in schema.inputs:
        values = events[listed(amount.name) if amount.master else amount.name]
        for label, value in amount.negative_for.items():
            marked = np.array(events.texts[label])[events[label]] == value
            values = np.where(marked, -np.abs(values), values)
        amounts[amount.name] = values
    return events.with_amounts(amounts)
