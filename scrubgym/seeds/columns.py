"""Clean values for one column."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scrubgym.errors import ScrubgymError
from scrubgym.model.streams import Stream
from scrubgym.model.tables.columns import Column
from scrubgym.model.tables.table import Cells, cells_of
from scrubgym.model.tables.text import fold
from scrubgym.recipes.columns import BoolSpec, ChoiceSpec, DateSpec, NumberSpec, TextSpec
from scrubgym.seeds.codes import draw_codes
from scrubgym.seeds.pools import pool

Draw = Callable[[int], Cells]
"""Gives that many values."""

_ROUNDS = 12
_LARGEST_SHARED_POOL = 4096


def gather(column: Column, size: int, draw: Draw) -> Cells:
    """Draw until there are enough valid values, and distinct ones if the column is unique."""
    values: list[str] = []
    for round_ in range(_ROUNDS):
        drawn = draw((size - len(values) + 2) << round_)
        values += (drawn[column.admitted(drawn)] if column.is_text else drawn).tolist()
        if column.unique:
            values = list({fold(value): value for value in values}.values())
        if len(values) >= size:
            return cells_of(values[:size])
    raise ScrubgymError(
        f"The column {column.name!r} needs {size} {'distinct ' * column.unique}values, but its "
        f"rules allow only about {len(values)}. Widen them, or ask for fewer rows."
    )


def with_labels(column: Column, spec: ChoiceSpec, locale: str, rng: Stream) -> Column:
    if spec.fake is None:
        return column
    names = pool(spec.fake, spec.locale or locale, spec.count)
    as_text = Column(column.name, "text", unique=True)
    labels = gather(as_text, spec.count, lambda size: rng.numpy.choice(names, size))
    return replace(column, values=tuple(labels))


def texts(column: Column, spec: TextSpec, size: int, locale: str, rng: Stream) -> Draw:
    if spec.fake is None:
        return codes(column, rng)
    values = pool(
        spec.fake, spec.locale or locale, size if column.unique else min(size, _LARGEST_SHARED_POOL)
    )
    recase = getattr(str, spec.case) if spec.case else str
    return lambda size: cells_of(map(recase, rng.numpy.choice(values, size)))


def codes(column: Column, rng: Stream) -> Draw:
    return lambda size: draw_codes(column.pattern or "", size, rng)


def labels(column: Column, spec: ChoiceSpec | BoolSpec, rng: Stream) -> Draw:
    values = cells_of(column.labels or ())
    weights = (spec.share, 1 - spec.share) if isinstance(spec, BoolSpec) else spec.weights
    shares = np.divide(weights, sum(weights)) if weights else None
    return lambda size: rng.numpy.choice(values, size, p=shares)


def numbers(column: Column, spec: NumberSpec, rng: Stream) -> Draw:
    low, high = column.bounds
    half_step = 0.4999 * 10.0**-column.places

    def draw(size: int) -> Cells:
        if spec.distribution == "uniform" or low == high:
            values = rng.numpy.uniform(low - half_step, high + half_step, size)
        else:
            values = low + _above_minimum(spec, low, high, size, rng.numpy)
        rounded = values.round(column.places) + 0.0  # Adding zero turns -0.0 into 0.0.
        inside = rounded[(low <= rounded) & (rounded <= high)]
        return cells_of(f"{value:.{column.places}f}" for value in inside.tolist())

    return draw


def _above_minimum(
    spec: NumberSpec, low: float, high: float, size: int, rng: np.random.Generator
) -> NDArray[np.float64]:
    width, symmetric = high - low, spec.distribution == "normal"
    mean = width / (2 if symmetric else 5) if spec.mean is None else float(spec.mean) - low
    sd = float(spec.sd or (width / 6 if symmetric else mean * 0.6))
    if symmetric:
        return rng.normal(mean, sd, size)
    if spec.distribution == "exponential":
        return rng.exponential(mean, size)
    variance = math.log1p((sd / mean) ** 2)
    return rng.lognormal(math.log(mean) - variance / 2, math.sqrt(variance), size)


def moments(column: Column, spec: DateSpec, rng: Stream, earliest: Cells | None = None) -> Draw:
    """With `earliest`, each value is drawn on or after its own, so ask for exactly that many."""
    unit, per_day = ("D", 1) if column.type == "date" else ("s", 86_400)

    def ticks(texts: object) -> NDArray[np.int64]:
        return np.asarray(texts, "datetime64[s]").astype(f"datetime64[{unit}]").astype(np.int64)

    low, high = ticks(column.min), ticks(column.max)
    if earliest is not None:
        low = np.maximum(low, ticks(earliest.tolist()))
        high = high if spec.within is None else np.minimum(high, low + spec.within * per_day)

    def draw(size: int) -> Cells:
        drawn = rng.numpy.integers(low, high + 1, size).astype(f"datetime64[{unit}]")
        return cells_of(text.replace("T", " ") for text in np.datetime_as_string(drawn).tolist())

    return draw
