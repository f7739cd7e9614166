"""All the rules of one table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from scrubgym.tables.columns import Column
from scrubgym.tables.relations import Derivation, Formula, Lookup, Names, Relation
from scrubgym.tables.transforms import Transform

Aspect = Literal["labels", "patterns", "case", "lookups", "formulas", "dates"]
"""A kind of rule that a brief can leave unstated, for the agent to infer from the data."""


@dataclass(frozen=True)
class Rules:
    """A table's columns, key, relations and requested transforms. Index it by column name."""

    table: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    distinct: bool = True
    """Whether no two rows may be the same."""
    relations: tuple[Relation, ...] = ()
    """The rules between columns. Each comes after the rules that compute its inputs."""
    transforms: tuple[Transform, ...] = ()
    unstated: tuple[Aspect, ...] = ()

    @cached_property
    def by_name(self) -> dict[str, Column]:
        """The columns, keyed by name."""
        return {column.name: column for column in self.columns}

    def __getitem__(self, name: str) -> Column:
        return self.by_name[name]

    @cached_property
    def derivations(self) -> tuple[Derivation, ...]:
        """The relations that compute a column: the lookups and the formulas."""
        return tuple(r for r in self.relations if isinstance(r, Lookup | Formula))

    def derivation(self, name: str) -> Derivation | None:
        """Return the lookup or formula that computes this column, if there is one."""
        return next((rule for rule in self.derivations if rule.column == name), None)

    def witness(self, name: str) -> Derivation | None:
        """Return the rule that can recover this column's value from the rest of its row, if any."""
        formulas = (r for r in self.derivations if isinstance(r, Formula) and name in r.operands)
        return self.derivation(name) or next(formulas, None)

    def is_free(self, name: str) -> bool:
        """Whether a value of this column can change with no effect on any other cell."""
        involved = any(name in (rule.column, *rule.inputs) for rule in self.relations)
        return not (involved or name in self.key or self[name].unique)

    def linked(self, name: str) -> list[str]:
        """Return this column and every column tied to it by lookups and formulas, even
        indirectly.
        """
        found = [name]
        for member in found:
            for rule in self.derivations:
                if member in (terms := (rule.column, *rule.inputs)):
                    found += [term for term in terms if term not in found]
        return found

    def renamed(self, names: Names) -> "Rules":
        """Return the rules with the columns renamed by `names`, and in the order of `names`."""
        return replace(
            self,
            columns=tuple(replace(self[old], name=new) for old, new in names.items()),
            key=tuple(names[name] for name in self.key),
            relations=tuple(r.renamed(names) for r in self.relations if r.column in names),
        )
