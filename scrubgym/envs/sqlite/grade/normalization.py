"""Grades a normalization by joining the new tables in Python and grading that as a table task.

The naive solution, `SELECT DISTINCT` with no keys, joins back to the input. `wrong_before`
therefore counts the input's wrong cells, its surplus parents and every key.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from scrubgym.core.bundle import Expectation, Private
from scrubgym.envs.sqlite.goals.normalization import Normalization, Parent
from scrubgym.envs.sqlite.grade.cleaning import as_table_task
from scrubgym.envs.sqlite.grade.rows import ABSENT, PRESENT, RowUnit, surplus, units_of
from scrubgym.envs.sqlite.storage.reading import DeclaredKeys, Reader, table_task
from scrubgym.expectations.alignment import Alignment, same_as_answer
from scrubgym.expectations.tables.spelling import by_value
from scrubgym.expectations.tables.suite import table_suite
from scrubgym.sandbox.sql.database import opened
from scrubgym.tables.checking import repeats
from scrubgym.tables.rules import Rules
from scrubgym.tables.rules.kinds.reference import Reference
from scrubgym.tables.sql import folded
from scrubgym.tables.table import Cell, Cells, Table, cells_of
from scrubgym.tables.task import ANSWER

_PRIMARY_KEYS, _FOREIGN_KEYS, _PARENTS = "(primary keys)", "(foreign keys)", "(parents)"


def suite(goal: Normalization) -> tuple[Expectation, ...]:
    return (
        *table_suite(goal.rules),
        same_as_answer(_PRIMARY_KEYS, "every primary key is declared and holds"),
        same_as_answer(_FOREIGN_KEYS, "every foreign key is declared and holds"),
        same_as_answer(_PARENTS, "there are no duplicate or unused parents"),
    )


def align(goal: Normalization, given: bytes, private: Private, output: bytes) -> Alignment:
    task, answer = table_task(given, goal.rules), Table.from_csv(private.files[ANSWER])
    asked = [*map(goal.parent_rules, goal.parents), goal.child_rules]
    with opened(output) as db:
        reader = Reader(db)
        tables = {rules.table: reader.table(rules) for rules in asked}
        keys = {rules.table: reader.keys(rules.table) for rules in asked}

    primary = [_key(r.table, _primary_key(r, tables[r.table], keys[r.table])) for r in asked]
    foreign = [
        _key(rule.column, _foreign_key(rule, goal.child, tables, keys))
        for rule in goal.child_rules.references
    ]
    parents = [
        unit
        for parent in goal.parents
        for unit in _surplus_parents(parent, task.input, tables[parent.table], answer)
    ]
    return as_table_task(
        task,
        private,
        _joined(goal, tables, answer),
        units_of(_PRIMARY_KEYS, primary),
        units_of(_FOREIGN_KEYS, foreign),
        units_of(_PARENTS, parents),
    )


def _key(place: str, state: str) -> RowUnit:
    return RowUnit(place, ABSENT, state, PRESENT)


def _primary_key(rules: Rules, table: Table, keys: DeclaredKeys) -> str:
    """Say whether the primary key is declared, and its values are present and unique.

    SQLite allows NULL in a primary key, and a crafted file can hold duplicates.
    """
    if keys.primary != set(map(folded, rules.key)):
        return ABSENT
    values = table.tuples(rules.key)
    if not all(map(all, values)):
        return "(declared, but with nulls)"
    return "(declared, but with duplicates)" if repeats(values).any() else PRESENT


def _foreign_key(
    rule: Reference, child: str, tables: Mapping[str, Table], keys: Mapping[str, DeclaredKeys]
) -> str:
    own, table, key = map(folded, (rule.column, rule.table, rule.key))
    targets = [key, None] if keys[rule.table].primary == {key} else [key]
    if not any((own, table, target) in keys[child].foreign for target in targets):
        return ABSENT
    rows = _rows_by_id(_column(tables[rule.table], rule.key))
    orphans = sum(cell not in rows for cell in tables[child][rule.column].tolist())
    return f"(declared, but with {orphans} orphan{'s' * (orphans > 1)})" if orphans else PRESENT


def _surplus_parents(parent: Parent, given: Table, got: Table, answer: Table) -> Iterator[RowUnit]:
    """Return a unit for each parent too many. Too few already show as wrong cells in records."""
    before, right = (len(set(table.tuples(parent.columns))) for table in (given, answer))
    return surplus(parent.table, before - right, len(got) - right)


def _joined(goal: Normalization, tables: Mapping[str, Table], answer: Table) -> Table:
    """Join the output's tables back into one flat table.

    A record whose id matches no single parent gets nulls, and a surplus column is prefixed with its
    table's name.
    """
    child = tables[goal.child]
    columns = _renamed(child, goal.child, goal.own_columns, [p.id for p in goal.parents])
    for parent in goal.parents:
        table = tables[parent.table]
        rows = _rows_by_id(_column(table, parent.id))
        taken = [rows.get(cell, len(table)) for cell in _column(child, parent.id).tolist()]
        for name, cells in _renamed(table, parent.table, parent.columns, [parent.id]).items():
            columns[name] = cells_of([*cells, None])[taken]

    def record_keys(table: Table) -> Iterator[tuple[Cell, ...]]:
        parts = ([by_value(goal.rules[n], c) for c in _column(table, n)] for n in goal.rules.key)
        return zip(*parts, strict=True)

    ids = dict(zip(record_keys(answer), answer.ids.tolist(), strict=True))
    return Table(columns, np.array([ids.get(key, 0) for key in record_keys(child)], np.int64))


def _renamed(
    table: Table, name: str, expected: Sequence[str], ids: Sequence[str]
) -> dict[str, Cells]:
    return {
        column if column in expected else f"{name}.{column}": cells
        for column, cells in table.columns.items()
        if column not in ids
    }


def _column(table: Table, name: str) -> Cells:
    return table.columns.get(name, np.full(len(table), None, object))


def _rows_by_id(ids: Cells) -> dict[Cell, int]:
    values = ids.tolist()
    shared = repeats(values)
    return {id_: row for row, id_ in enumerate(values) if id_ is not None and not shared[row]}
