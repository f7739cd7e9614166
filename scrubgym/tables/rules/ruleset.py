"""All the rules of one table."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from scrubgym.tables.columns import Column
from scrubgym.tables.rules.base import Aspect, Names, Rule
from scrubgym.tables.rules.kinds.reference import Reference
from scrubgym.tables.rules.registry import StoredRule
from scrubgym.tables.transforms import Transform

_CROSSING = (
    "But where several rules fail in one row and no single wrong result explains that, an input "
    "that they share is wrong, and gets the one value that makes them all hold"
)


@dataclass(frozen=True)
class Rules:
    """A table's columns, its key, and the rules between its cells. Index it by column name."""

    table: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    distinct: bool = True
    """Whether no two rows may be the same."""
    relations: tuple[StoredRule, ...] = ()
    """The rules between cells, each after those that give its inputs."""
    transforms: tuple[Transform, ...] = ()
    unstated: tuple[Aspect, ...] = ()

    @cached_property
    def by_name(self) -> dict[str, Column]:
        """The columns, keyed by name."""
        return {column.name: column for column in self.columns}

    def __getitem__(self, name: str) -> Column:
        return self.by_name[name]

    @cached_property
    def references(self) -> tuple[Reference, ...]:
        """The table's foreign keys."""
        return tuple(rule for rule in self.relations if isinstance(rule, Reference))

    @cached_property
    def context_tables(self) -> tuple[str, ...]:
        """The other tables that the rules read."""
        return tuple(dict.fromkeys(name for rule in self.relations for name in rule.tables))

    @cached_property
    def derivations(self) -> tuple[Rule, ...]:
        """The rules that give their column's values, as lookups and formulas do."""
        return tuple(rule for rule in self.relations if rule.solves(rule.column))

    def about(self, name: str) -> list[Rule]:
        """Return the rules whose own column this is."""
        return [rule for rule in self.relations if rule.column == name]

    def derivation(self, name: str) -> Rule | None:
        """Return the first rule that computes this column, if there is one."""
        return self._derivation_of.get(name)

    @cached_property
    def _derivation_of(self) -> dict[str, Rule]:
        return {rule.column: rule for rule in reversed(self.derivations)}

    def witness(self, name: str) -> Rule | None:
        """Return the rule that can recover this column's value from other cells, if any."""
        return next(iter(self.witnesses(name)), None)

    def witnesses(self, name: str) -> list[Rule]:
        """Return every such rule, the column's own first. One may cover only some of the rows."""
        solving = [rule for rule in self.derivations if rule.solves(name)]
        return sorted(solving, key=lambda rule: rule.column != name)

    @cached_property
    def is_ordered(self) -> bool:
        """Whether a rule depends on the order of the rows."""
        return any(rule.scope == "series" for rule in self.relations)

    @cached_property
    def compares_rows(self) -> bool:
        """Whether a rule compares rows, so that removing one could affect others."""
        return any(rule.scope in ("group", "series") for rule in self.relations)

    @cached_property
    def conventions(self) -> tuple[str, ...]:
        """What a brief must say, beside the rules themselves, for there to be one right answer."""
        order = ["The rows are in the order of `_row`"] if self.is_ordered else []
        sentences = (sentence for rule in self.relations for sentence in rule.conventions)
        hidden = {"lookups", "formulas"}.intersection(self.unstated)
        crossing = [_CROSSING] if self.crossings or hidden else []
        return tuple(dict.fromkeys((*crossing, *order, *sentences)))

    @cached_property
    def crossings(self) -> tuple[str, ...]:
        """The inputs that two rules read, so that a wrong value in one shows by breaking both."""
        by_row = [r for r in self.derivations if r.scope in ("row", "tables")]
        readers = Counter(
            name for rule in by_row if not rule.is_conditional for name in rule.inputs
        )
        # Changing a row's group or its key would move the row, and not only spoil a value.
        across = (r for r in self.relations if r.scope in ("group", "series"))
        fixed = {*self.key, *(name for rule in across for name in (rule.column, *rule.inputs))}
        return tuple(
            name
            for name, count in readers.items()
            if count > 1 and not (name in fixed or self[name].unique or self.derivation(name))
        )

    @cached_property
    def witnessing(self) -> tuple[Rule, ...]:
        """The rules by which some cells can show what is wrong with others."""
        return tuple(
            rule
            for rule in self.relations
            if rule.ties_cells and (rule.blames(rule.column) or rule.is_conditional)
        )

    def is_free(self, name: str) -> bool:
        """Whether a value of this column can change with no effect on any other cell."""
        involved = any(r.ties_cells and name in (r.column, *r.inputs) for r in self.relations)
        return not (involved or name in self.key or self[name].unique)

    def linked(self, name: str) -> list[str]:
        """Return this column and every column that witnesses tie to it, even indirectly."""
        found = [name]
        for member in found:
            for rule in self.witnessing:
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

    def reading_only(self, tables: Collection[str]) -> "Rules":
        """Return these rules, without any that reads a context table outside `tables`."""
        kept = (rule for rule in self.relations if set(rule.tables).issubset(tables))
        return replace(self, relations=tuple(kept))
