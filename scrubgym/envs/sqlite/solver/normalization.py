"""The SQL that splits a flat table."""

from collections.abc import Iterator

from scrubgym.envs.sqlite.goals.normalization import Normalization
from scrubgym.envs.sqlite.storage.writing import create_statements
from scrubgym.tables.sql import name_list, quoted
from scrubgym.tables.table import Table


def split(goal: Normalization, clean: Table) -> str:
    """Return SQL that splits the flat table, which must already be repaired to equal `clean`."""
    flat = quoted(goal.rules.table)
    statements = create_statements(goal.split(clean))
    for parent in goal.parents:
        columns = name_list(parent.columns)
        statements.append(
            f"INSERT INTO {quoted(parent.table)} ({columns}) SELECT DISTINCT {columns} FROM {flat}"
        )
    statements.append(f"INSERT INTO {quoted(goal.child)}\n{select_records(goal, matching=1)}")
    return ";\n".join([*statements, f"DROP TABLE {flat}"])


def split_without_keys(goal: Normalization) -> Iterator[str]:
    """Yield the naive split, in which each spelling becomes a separate parent."""
    for parent in goal.parents:
        yield (
            f"CREATE TABLE {quoted(parent.table)} AS "
            f"SELECT row_number() OVER () AS {quoted(parent.id)}, * "
            f"FROM (SELECT DISTINCT {name_list(parent.columns)} FROM {quoted(goal.rules.table)})"
        )
    yield f"CREATE TABLE {quoted(goal.child)} AS {select_records(goal)}"


def select_records(goal: Normalization, matching: int | None = None) -> str:
    """Select the child's rows, joining on each parent's first `matching` columns, or on all."""
    flat = quoted(goal.rules.table)
    selected = [f"{flat}.{quoted(name)}" for name in goal.own_columns]
    joins = []
    for parent in goal.parents:
        table = quoted(parent.table)
        names = map(quoted, parent.columns[:matching])
        selected.append(f"{table}.{quoted(parent.id)}")
        joins.append(f"JOIN {table} ON {' AND '.join(f'{table}.{n} IS {flat}.{n}' for n in names)}")
    return "\n".join([f"SELECT {', '.join(selected)}", f"FROM {flat}", *joins])
