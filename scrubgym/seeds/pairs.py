"""A table with real errors, and its clean version. Rows and columns correspond by position."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scrubgym.core.cache import SizedCache
from scrubgym.core.streams import Stream
from scrubgym.errors import ScrubgymError
from scrubgym.recipes.dataset import Dataset
from scrubgym.seeds.source_files import read_source
from scrubgym.seeds.sources import Portion, short, stored_columns, version_of
from scrubgym.tables.checking import Checker, repeats
from scrubgym.tables.columns import Column
from scrubgym.tables.files.base import MAX_CACHED_BYTES
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cells, Indices, Mask, Table

_PAIRS: "SizedCache[Pair]" = SizedCache(MAX_CACHED_BYTES)


@dataclass(frozen=True)
class Pair:
    rules: Rules
    dirty: Table
    clean: Table
    untidy: tuple[str, ...]
    """The text columns in which the clean side itself has stray spaces, entities or the like."""

    @cached_property
    def wrong(self) -> Mask:
        """A mask of the wrong cells, indexed by column and then by row."""
        return np.array(
            [differing(c, self.dirty[c.name], self.clean[c.name]) for c in self.rules.columns]
        )

    @cached_property
    def places(self) -> NDArray[np.float64]:
        """A hash of each clean row from 0 to 1, which puts all copies of a row in one split."""
        digests = (hashlib.sha256(repr(row).encode()).digest() for row in self.clean.tuples())
        return np.fromiter((int.from_bytes(digest[:6]) / 2**48 for digest in digests), np.float64)

    def sample(self, size: int, portion: Portion, rng: Stream) -> Indices:
        """Draw up to `size` rows, at least one of them wrong, and return them in file order."""
        rows = np.flatnonzero((portion.start <= self.places) & (self.places < portion.end))
        rows = rng.numpy.permutation(rows)
        if not len(wrong := rows[self.wrong[:, rows].any(axis=0)]):
            raise ScrubgymError(
                f"A split of {self.rules.table} has no wrong cell. Use fewer splits."
            )
        return np.sort(np.append(rows[rows != wrong[0]][: size - 1], wrong[0]))


def differing(column: Column, dirty: Cells, clean: Cells) -> Mask:
    """Return a mask of the cells that the grader finds different. `3.0` equals `3`."""
    wrong: Mask = dirty != clean
    for row in np.flatnonzero(wrong).tolist():
        wrong[row] = column.canonical(dirty[row]) != column.canonical(clean[row])
    return wrong


def load_pair(dataset: Dataset, name: str) -> Pair:
    return _PAIRS.get_or_make(
        (version_of(dataset), name),
        lambda: _load(dataset, name),
        lambda pair: pair.dirty.nbytes + pair.clean.nbytes,
    )


def _load(dataset: Dataset, name: str) -> Pair:
    spec = dataset.tables[name]
    dirty_path, clean_path = Path(spec.dirty or ""), Path(spec.source or "")
    dirty, whole = (read_source(spec, path).table for path in (dirty_path, clean_path))
    sizes = [f"{len(table):,} rows and {len(table.columns)} columns" for table in (dirty, whole)]
    if sizes[0] != sizes[1]:
        raise ScrubgymError(
            f"{dirty_path} has {sizes[0]}, and {clean_path} has {sizes[1]}. "
            "A pair's rows and columns must correspond by position."
        )
    if dirty.columns.keys() != whole.columns.keys():
        dirty = Table(dict(zip(whole.columns, dirty.columns.values(), strict=True)), dirty.ids)
    clean = stored_columns(spec, clean_path)
    rules = dataset.rules[name]
    rules = replace(rules, distinct=bool(rules.key) or not repeats(clean.tuples()).any())

    untidy = []
    for breach in Checker(rules, {}).breaches(clean):
        column = rules.by_name.get(breach.column or "")
        if not (column and breach.problem == "invalid" and column.is_free_text and not column.case):
            raise ScrubgymError(
                f"Line {clean.ids[breach.rows][0]} of {clean_path} breaks the rule that "
                f"{short(breach.rule)}. A pair's clean side is the answer, so change the rule."
            )
        untidy.append(column.name)
    dirty = Table({column: dirty[column] for column in clean.columns}, dirty.ids)
    if not (pair := Pair(rules, dirty, clean, tuple(untidy))).wrong.any():
        raise ScrubgymError(f"{dirty_path} has the same values as {clean_path}: nothing is wrong.")
    return pair
