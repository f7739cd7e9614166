"""A baseline that never looks at the data. It uses `trim`, `date` and the one-clause rules."""

from collections.abc import Generator, Iterator

from scrubgym.core.bundle import Task
from scrubgym.envs.sqlite.env.actions import SqlAction
from scrubgym.envs.sqlite.goals.cleaning import Cleaning
from scrubgym.envs.sqlite.goals.normalization import Normalization
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.solver.normalization import select_records
from scrubgym.envs.sqlite.solver.reconciliation import create_view
from scrubgym.envs.sqlite.task import goal_in
from scrubgym.tables.rules import Rules
from scrubgym.tables.sql import name_list, quoted, value_list


def heuristic(task: Task) -> Generator[SqlAction, object, None]:
    match goal := goal_in(task.rules):
        case Cleaning():
            statements = list(_tidy(goal.rules))
        case Normalization():
            statements = [*_tidy(goal.rules), *_split(goal)]
        case Reconciliation():
            simple = goal.terms.only(
                "voided_rows", "cut_off", "tolerance", "partial_payments", "overpayments"
            )
            statements = [create_view(goal, simple)]
    yield SqlAction(query=";\n".join(statements), submit=True)


def _tidy(rules: Rules) -> Iterator[str]:
    for column in rules.columns:
        name = quoted(column.name)
        update = f"UPDATE {quoted(rules.table)} SET {name} ="
        yield f"{update} trim(replace({name}, '  ', ' ')) WHERE typeof({name}) = 'text'"
        if column.is_date:
            iso = f"{column.type}(replace({name}, '/', '-'))"
            yield f"{update} {iso} WHERE {name} GLOB '????/??/??*'"
        if column.case:
            yield f"{update} {column.case}({name})"
        if column.values:
            labels = f"json_each(json_array({value_list(column.values)})) label"
            found = f"SELECT label.value FROM {labels} WHERE label.value LIKE {name}"
            yield f"{update} coalesce(({found}), {name})"


def _split(goal: Normalization) -> Iterator[str]:
    """Split the flat table, giving each parent the values of any one of its records."""
    for parent in goal.parents:
        table, columns = quoted(parent.table), name_list(parent.columns)
        yield f"CREATE TABLE {table} ({quoted(parent.id)} INTEGER PRIMARY KEY, {columns})"
        yield (
            f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {quoted(goal.rules.table)} "
            f"GROUP BY {quoted(parent.columns[0])}"
        )
    links = (f"{quoted(parent.id)} REFERENCES {quoted(parent.table)}" for parent in goal.parents)
    yield (
        f"CREATE TABLE {quoted(goal.child)} ({name_list(goal.own_columns)}, {', '.join(links)}, "
        f"PRIMARY KEY ({name_list(goal.rules.key)}))"
    )
    yield f"INSERT INTO {quoted(goal.child)} {select_records(goal, matching=1)}"
