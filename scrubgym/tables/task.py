"""A table task and a table seed, parsed from their files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import is_

import numpy as np

from scrubgym.core.bundle import Files, Seed, Task
from scrubgym.core.ledger import Decoy
from scrubgym.core.reuse import reusable
from scrubgym.core.serial import from_json, to_json
from scrubgym.tables.rules import Rules
from scrubgym.tables.table import Cells, Context, Table
from scrubgym.tables.transforms import Transform, holds_booleans

INPUT, ANSWER, _SEED = "input.csv", "answer.csv", "seed.csv"
_CONTEXT = "context/"


def context_files(context: Context) -> Files:
    return {f"{_CONTEXT}{name}.csv": table.to_csv(ids=False) for name, table in context.items()}


def _context_in(files: Files) -> Context:
    return {
        name.removeprefix(_CONTEXT).removesuffix(".csv"): Table.from_csv(data)
        for name, data in files.items()
        if name.startswith(_CONTEXT)
    }


@dataclass(frozen=True)
class _SeedNotes:
    rules: Rules
    decoys: tuple[Decoy, ...]


@dataclass(frozen=True)
class TableSeed:
    rules: Rules
    table: Table
    context: Context
    decoys: tuple[Decoy, ...] = ()
    """The decoys, whose places are row positions in `table`."""

    @classmethod
    def opened(cls, seed: Seed) -> "TableSeed":
        notes = from_json(_SeedNotes, seed.rules)
        table = Table.from_csv(seed.files[_SEED])
        return cls(notes.rules, table, _context_in(seed.files), notes.decoys)

    def packed(self) -> Seed:
        files = {_SEED: self.table.to_csv(ids=False), **context_files(self.context)}
        return Seed(to_json(_SeedNotes(self.rules, self.decoys), brief=True), files)


@dataclass(frozen=True)
class Untransformed:
    """A table with its applied transforms undone, and the list of those transforms."""

    table: Table
    done: tuple[Transform, ...]
    as_booleans: tuple[str, ...] = ()
    """The columns whose one-hot encoding is in `True` and `False`, as pandas writes one."""


@dataclass(frozen=True)
class TableTask:
    """The parsed public half of a table task. The input's `_row` ids run from 1, in order."""

    rules: Rules
    input: Table
    context: Context
    _readings: dict[str, tuple[Sequence[Cells], Cells | None]] = field(default_factory=dict)

    @staticmethod
    @reusable
    def opened(task: Task) -> "TableTask":
        rules = from_json(Rules, task.rules)
        return TableTask(rules, Table.from_csv(task.files[INPUT]), _context_in(task.files))

    def untransformed(self, table: Table) -> Untransformed:
        done, as_booleans = [], []
        for transform in self.rules.transforms:
            if (cells := self._undone(transform, table)) is None:
                continue
            done.append(transform)
            name = transform.column
            if transform.method == "one_hot" and any(
                holds_booleans(table[output]) for output in transform.outputs
            ):
                as_booleans.append(name)
            if name in table.columns and name not in transform.outputs:
                # The labels were kept beside their one-hot columns, so they are a surplus column.
                table = table.spliced([name], {f"{name} (not encoded)": table[name]})
            table = table.spliced(transform.outputs, {name: cells})
        return Untransformed(table, tuple(done), tuple(as_booleans))

    def _undone(self, transform: Transform, table: Table) -> Cells | None:
        if not all(name in table.columns for name in transform.outputs):
            return None
        read = [table[name] for name in transform.outputs]
        last_read, cells = self._readings.get(transform.column, ((), None))
        if not last_read or not all(map(is_, read, last_read)):
            column = self.rules[transform.column]
            given = self.input[column.name][np.clip(table.ids, 1, len(self.input)) - 1]
            applied = transform.is_applied(table, column, given)
            cells = transform.undone(table, column) if applied else None
            self._readings[column.name] = (read, cells)
        return cells
