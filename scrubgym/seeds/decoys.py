"""Adds decoys: correct values that look dirty, which penalize cleaning by appearance alone."""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from scrubgym.core.ledger import Decoy
from scrubgym.core.streams import Stream
from scrubgym.tables import numbers
from scrubgym.tables.columns import Column
from scrubgym.tables.table import Cells, floats
from scrubgym.tables.task import TableSeed
from scrubgym.tables.text import looks_blank


def with_decoys(seed: TableSeed, rng: Stream) -> TableSeed:
    cells = {name: column.copy() for name, column in seed.table.columns.items()}
    decoys: list[Decoy] = []
    for column in seed.rules.columns:
        own, free = cells[column.name], seed.rules.is_free(column.name)
        if column.values:
            decoys += _blank_looking_label(column, own)
        elif free and column.is_number:
            decoys += _true_extreme(column, own, rng)
        elif free and column.type == "text" and column.is_free_text and not column.case:
            decoys += _namesake(column, own, rng)
    return replace(seed, table=seed.table.with_cells(cells), decoys=tuple(decoys))


def _blank_looking_label(column: Column, cells: Cells) -> list[Decoy]:
    """Mark labels that look like placeholders, as `NA` for Namibia or `None` for no allergy do."""
    labels = filter(looks_blank, column.values or ())
    rows = [np.flatnonzero(cells == label)[:1] for label in labels]
    return [Decoy("blank_looking_label", column.name, int(row)) for found in rows for row in found]


def _true_extreme(column: Column, cells: Cells, rng: Stream) -> list[Decoy]:
    """Insert a value that is inside the range, but that an IQR rule would call an outlier."""
    values = floats(cells)
    if np.isnan(values).all():
        return []
    lower, upper = np.nanpercentile(values, [25, 75])
    fence, high = upper + 2 * (upper - lower), column.bounds[1]
    if fence >= high:
        return []
    row = rng.randrange(len(cells))
    cells[row] = numbers.write(Decimal(rng.uniform((fence + high) / 2, high)), column.places)
    return [Decoy("true_extreme", column.name, row)]


def _namesake(column: Column, cells: Cells, rng: Stream) -> list[Decoy]:
    """Give two different records the same name."""
    first, second = rng.sample(range(len(cells)), 2)
    if cells[first] is None:
        return []
    cells[second] = cells[first]
    return [Decoy("namesake", column.name, row) for row in (first, second)]
