"""Draws clean values for one column."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.streams import Stream
from scrubgym.errors import ScrubgymError
from scrubgym.recipes.columns import BoolSpec, ChoiceSpec, NumberSpec, TextSpec
from scrubgym.seeds.codes import draw_codes
from scrubgym.seeds.compounds import COMPOUND, compounds
from scrubgym.seeds.pools import pool
from scrubgym.tables.arithmetic import clock_seconds, instants
from scrubgym.tables.columns import Column
from scrubgym.tables.numbers import fixed_point
from scrubgym.tables.table import Cells, Mask, cells_of
from scrubgym.tables.text import fold

Texts = NDArray[np.object_ | np.str_]
Draw = Callable[[int], Texts]
"""A function that returns up to the given number of values, all of them valid."""

_ROUNDS = 12
_MAX_DRAWN = 1 << 18
"""Each round draws twice as many for each value that is missing, up to this or twice the rows."""
_MAX_SHARED_POOL = 2000
_HASH_BASE = 0x9E3779B1
_SAFE_SHAPE = re.compile(r"[Aa_./-]*9[9Aa_./-]*")


def gather(column: Column, size: int, draw: Draw) -> Cells:
    """Draw until there are enough values, and distinct ones if the column is unique."""
    values: Texts = cells_of(())
    # Codes of one shape, numbers and dates cannot differ by spelling alone.
    folds = column.is_text and not _is_always_valid(column)
    # A second round would copy and compare the first one's values, which is slow for very many.
    spare = size // 64 if column.unique and size > _MAX_DRAWN else 2
    for round_ in range(_ROUNDS):
        drawn = draw(min((size - len(values) + spare) << round_, max(_MAX_DRAWN, 2 * size)))
        values = np.concatenate([values, drawn]) if round_ else drawn
        if column.unique:
            values = values[_first_copies(cells_of(map(fold, values)) if folds else values)]
        if len(values) >= size:
            return values[:size].astype(object, copy=False)
    raise ScrubgymError(
        f"The column {column.name!r} needs {size} {'distinct ' * column.unique}values, but its "
        f"rules allow only about {len(values)}. Widen them, or ask for fewer rows."
    )


def _first_copies(values: Texts) -> Mask:
    """Return a mask of each value's first occurrence.

    Sorting hashes finds the few possible duplicates much faster than a set of millions does.
    """
    hashes = _hashes(values)
    ordered = np.sort(hashes)
    # The last bits of a hash are enough to rule out most values, and they can index an array.
    bits = (1 << (16 * len(values)).bit_length()) - 1
    is_repeated = np.zeros(bits + 1, np.bool_)
    is_repeated[ordered[1:][ordered[1:] == ordered[:-1]] & bits] = True
    alike = np.flatnonzero(is_repeated[hashes & bits])[::-1]
    first = np.ones(len(values), np.bool_)
    first[alike] = False
    first[list(dict(zip(values[alike].tolist(), alike.tolist(), strict=True)).values())] = True
    return first


def _hashes(values: Texts) -> NDArray[np.uint32]:
    if values.dtype == object:
        return np.fromiter(map(hash, values), np.int64, len(values)).astype(np.uint32)
    characters = values.view((np.uint32, (values.itemsize // 4,)))
    powers = np.full(characters.shape[1], _HASH_BASE).cumprod().astype(np.uint32)
    hashes: NDArray[np.uint32] = characters @ powers
    return hashes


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
    provider, locale = spec.fake, spec.locale or locale

    def recased(values: Cells) -> Cells:
        return cells_of(map(getattr(str, spec.case), values)) if spec.case else values

    if size > _MAX_SHARED_POOL and provider in COMPOUND and column.pattern is None:
        return lambda size: recased(compounds(provider, locale, size, rng.numpy))
    values = pool(provider, locale, size if column.unique else min(size, _MAX_SHARED_POOL))
    if size > len(values) and column.admitted(whole_pool := recased(values)).all():
        return lambda size: rng.numpy.choice(whole_pool, size)
    return lambda size: _valid(column, recased(rng.numpy.choice(values, size)))


def codes(column: Column, rng: Stream) -> Draw:
    def draw(size: int) -> Texts:
        drawn = draw_codes(column.pattern or "", size, rng)
        return drawn if _is_always_valid(column) else _valid(column, drawn.astype(object))

    return draw


def _valid(column: Column, values: Cells) -> Cells:
    valid = column.admitted(values)
    return values if valid.all() else values[valid]


def _is_always_valid(column: Column) -> bool:
    """Whether the column holds codes of one shape that cannot spell `NULL` or an entity."""
    return bool(
        column.case is None
        and (column.pattern or "").isascii()
        and _SAFE_SHAPE.fullmatch(column.shape or "")
    )


def _written(values: NDArray[Any], step: float, write: Callable[[NDArray[Any]], Cells]) -> Cells:
    """Format values that are whole steps apart. If they must repeat, each is formatted once."""
    if not len(values) or np.ptp(values) / step >= len(values):
        return write(values)
    places = ((values - values.min()) / step).round().astype(np.int64)
    possible = np.zeros(places.max() + 1, values.dtype)
    possible[places] = values
    texts: Cells = write(possible)[places]
    return texts


def labels(column: Column, spec: ChoiceSpec | BoolSpec, rng: Stream) -> Draw:
    values = cells_of(column.labels or ())
    weights = (spec.share, 1 - spec.share) if isinstance(spec, BoolSpec) else spec.weights
    shares = np.divide(weights, sum(weights)) if weights else None
    return lambda size: rng.numpy.choice(values, size, p=shares)


def numbers(column: Column, spec: NumberSpec, rng: Stream) -> Draw:
    low, high = column.bounds
    step = 10.0**-column.places
    half_step = 0.4999 * step

    def draw(size: int) -> Cells:
        if spec.distribution == "uniform" or low == high:
            values = rng.numpy.uniform(low - half_step, high + half_step, size)
        else:
            values = low + _above_minimum(spec, low, high, size, rng.numpy)
        rounded = values.round(column.places) + 0.0  # Adding zero turns -0.0 into 0.0.
        inside = rounded[(low <= rounded) & (rounded <= high)]
        return _written(inside, step, lambda some: fixed_point(some, column.places))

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


def moments(
    column: Column, rng: Stream, zone: str, earliest: Cells | None = None, within: int | None = None
) -> Callable[[int], Cells]:
    """Return a function that draws dates or times.

    With `earliest`, each value is on or after its counterpart, so ask for exactly that many.
    """
    unit, per_day = ("D", 1) if column.type == "date" else ("s", 86_400)

    def ticks(texts: object) -> NDArray[np.int64]:
        return np.asarray(texts, "datetime64[s]").astype(f"datetime64[{unit}]").astype(np.int64)

    low, high = ticks(column.min), ticks(column.max)
    if earliest is not None:
        starts = clock_seconds(earliest)
        if column.zoned:
            starts = instants(earliest) - instants(cells_of([f"1970-01-01T00:00:00{zone}"]))
        low = np.fmax(low, starts // (86_400 // per_day)).astype(np.int64)
        high = np.maximum(low, high)
        high = high if within is None else np.minimum(high, low + within * per_day)

    def write(some: NDArray[np.int64]) -> Cells:
        texts = np.datetime_as_string(some.astype(f"datetime64[{unit}]")).tolist()
        return cells_of(text + zone if column.zoned else text.replace("T", " ") for text in texts)

    def draw(size: int) -> Cells:
        drawn = rng.numpy.integers(low, high + 1, size)
        return _written(drawn, 1, write)

    return draw
