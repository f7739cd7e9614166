"""The normalization goal, which splits a flat table into records and the parents they share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from scrubgym.core.streams import Stream
from scrubgym.core.wording import Wordings, worded
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.rules.kinds.reference import Reference
from scrubgym.tables.table import Table, cells_of
from scrubgym.tables.text import listed


@dataclass(frozen=True)
class Parent:
    table: str
    columns: tuple[str, ...]
    """The columns that move to this table. The first identifies a parent."""
    id: str
    """The name of its key, and of the foreign key that refers to it."""


@dataclass(frozen=True)
class Normalization:
    rules: Rules
    """The rules of the flat table."""
    child: str
    parents: tuple[Parent, ...]
    goal: Literal["normalize"] = "normalize"

    @cached_property
    def own_columns(self) -> tuple[str, ...]:
        """The flat table's columns that stay with its records."""
        moved = {name for parent in self.parents for name in parent.columns}
        return tuple(name for name in self.rules.by_name if name not in moved)

    @cached_property
    def child_rules(self) -> Rules:
        own = (self.rules[name] for name in self.own_columns)
        return Rules(
            self.child,
            (*own, *(Column(parent.id, "int") for parent in self.parents)),
            self.rules.key,
            relations=tuple(Reference(p.id, p.table, p.id) for p in self.parents),
        )

    def parent_rules(self, parent: Parent) -> Rules:
        first, *rest = (self.rules[name] for name in parent.columns)
        columns = (Column(parent.id, "int"), replace(first, unique=True), *rest)
        return Rules(parent.table, columns, (parent.id,))

    def split(self, flat: Table) -> list[tuple[Rules, Table]]:
        """Return the parent tables, with a row for each distinct spelling, and then the child."""
        tables, child = [], {name: flat[name] for name in self.own_columns}
        for parent in self.parents:
            rows, rules = flat.tuples(parent.columns), self.parent_rules(parent)
            ids = {row: str(number) for number, row in enumerate(dict.fromkeys(rows), 1)}
            distinct = [[id_, *(cell or "" for cell in row)] for row, id_ in ids.items()]
            tables.append((rules, Table.from_rows(list(rules.by_name), distinct)))
            child[parent.id] = cells_of(ids[row] for row in rows)
        return [*tables, (self.child_rules, Table.numbered(child))]

    def brief(self, rng: Stream) -> str:
        flat, parents = f"`{self.rules.table}`", [f"`{p.table}`" for p in self.parents]
        tables = listed([*parents, f"`{self.child}`"])
        openings = (
            f"Normalize the table {flat}: split it into {tables}.",
            f"The table {flat} repeats itself. Replace it with the tables {tables}.",
            f"Create the normalized tables {tables} from the flat table {flat}.",
        )
        rules = [f"- {rule}." for rule in worded(self._rules(flat, listed(parents)), rng)]
        return "\n\n".join(
            [
                rng.choice(openings),
                *("\n".join(self._describe_parent(parent)) for parent in self.parents),
                "\n".join(self._describe_child()),
                "\n".join(["Rules:", *rules]),
            ]
        )

    def _rules(self, flat: str, parents: str) -> Iterator[Wordings]:
        right = (
            "obeys its column's rules, and has no stray or invisible whitespace, HTML entities or "
            "mis-decoded characters"
        )
        yield (
            f"The values that move to {parents} are repeated in {flat}, and not always spelt "
            f"alike. Keep the right spelling, which need not be the commonest: it {right}",
            f"{flat} spells the values of {parents} in several ways, and the most frequent may be "
            f"wrong. The right spelling {right}",
        )
        yield (
            "Declare each PRIMARY KEY and FOREIGN KEY. They must hold. Any ids will do",
            "Every PRIMARY KEY and FOREIGN KEY must be declared and must hold. You choose the ids",
        )
        yield (
            "The tables have these columns and no others. They are graded by joining them back, "
            f"and all other values must come through unchanged. {flat} may stay or go",
            "Add no other columns, and change no other values: the grader joins the tables back "
            f"together. You may keep or drop {flat}",
        )

    def _describe_parent(self, parent: Parent) -> Iterator[str]:
        yield f"`{parent.table}` has one row for each `{parent.columns[0]}`:"
        yield f"- `{parent.id}`: its primary key."
        for column in map(self.rules.__getitem__, parent.columns):
            nullable = "; may be NULL" * column.nullable
            yield f"- `{column.name}`: {column.describe_values()}{nullable}."

    def _describe_child(self) -> Iterator[str]:
        yield f"`{self.child}` has one row for each row of `{self.rules.table}`:"
        yield f"- {listed(f'`{name}`' for name in self.rules.key)}: its primary key."
        if others := [f"`{name}`" for name in self.own_columns if name not in self.rules.key]:
            yield f"- {listed(others)}: copied."
        for parent in self.parents:
            yield f"- `{parent.id}`: a foreign key to `{parent.table}`."
