"""A rule that holds only in the rows where a condition does. Any kind of rule can be wrapped."""

import ast
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from scrubgym.tables.arithmetic import evaluated, parsed
from scrubgym.tables.columns import Column, FillPolicy
from scrubgym.tables.expressions import Expression, written
from scrubgym.tables.rules.base import Drawing, Names, Rule, Scope
from scrubgym.tables.rules.groups import Neighbourhood
from scrubgym.tables.table import Cells, Context, Mask, Table

_VERBS: dict[type, str] = {
    ast.Eq: "is",
    ast.NotEq: "is not",
    ast.Lt: "is less than",
    ast.LtE: "is at most",
    ast.Gt: "is more than",
    ast.GtE: "is at least",
    ast.In: "is one of",
    ast.NotIn: "is none of",
}


@dataclass(frozen=True)
class Conditional(Rule):
    """A rule under a condition. It is stored as the rule itself, with the key `when` added."""

    then: Rule
    when: str

    @classmethod
    def around(cls, rule: Rule, when: str) -> Self:
        """Return the rule under this condition."""
        return cls(rule.column, rule, parsed(when, "condition").text())

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.then.kind

    @property
    def condition(self) -> Expression:
        return parsed(self.when, "condition")

    def applies(self, table: Table) -> Mask:
        applies: Mask = evaluated(self.condition, table) == 1
        return applies

    @property
    def is_conditional(self) -> bool:
        return True

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.then.inputs, *self.condition.kinds)))

    @property
    def tables(self) -> tuple[str, ...]:
        return self.then.tables

    @property
    def scope(self) -> Scope:
        return self.then.scope

    @property
    def policy(self) -> FillPolicy | None:
        return self.then.policy

    @property
    def conventions(self) -> tuple[str, ...]:
        blame = "Where a rule with a condition fails, trust the valid cells of its condition"
        return (*self.then.conventions, blame)

    def renamed(self, names: Names) -> Self:
        return self.around(self.then.renamed(names), self.condition.text(names))

    def describe(self) -> str:
        sentence = self.then.describe()
        return f"Where {_in_words(self.condition.tree)}, {sentence[0].lower()}{sentence[1:]}"

    def broken(self, table: Table, column: Column, context: Context) -> Mask:
        return self._where_it_applies(self.then.broken, False, table, column, context)

    def blames(self, name: str) -> bool:
        return self.then.blames(name) and name not in self.condition.kinds

    def blamed(self, table: Table, column: Column, context: Context) -> Mask:
        return self._where_it_applies(self.then.blamed, False, table, column, context)

    def consistent_rows(self, table: Table, column: Column, context: Context) -> Mask:
        return self._where_it_applies(self.then.consistent_rows, True, table, column, context)

    def rows_read(self, table: Table, context: Context) -> dict[str, Mask]:
        return self.then.rows_read(table, context)

    def narrowed(self, table: Table, column: Column) -> Self:
        return replace(self, then=self.then.narrowed(table.take(self.applies(table)), column))

    def generate(self, table: Table, column: Column, drawing: Drawing) -> Cells:
        cells = table[self.column].copy() if self.column in table.columns else drawing.values()
        if len(rows := np.flatnonzero(self.applies(table))):
            cells[rows] = self.then.generate(table.take(rows), column, drawing.sized(len(rows)))
        return cells

    def solves(self, name: str) -> bool:
        return self.then.solves(name) and name not in self.condition.kinds

    def solve(self, table: Table, column: Column, context: Context) -> Cells:
        return self._where_it_applies(self.then.solve, None, table, column, context)

    def neighbourhood(self, table: Table) -> Neighbourhood | None:
        applies = self.applies(table)
        if (inner := self.then.neighbourhood(table.take(applies))) is None:
            return None
        # The other rows lie below zero, and out of one another's reach.
        positions = -(inner.reach + 1) * np.arange(1, len(table) + 1)
        positions[applies] = inner.positions
        return Neighbourhood(positions, inner.reach)

    def repair(self, name: str) -> dict[str, Any]:
        return self.then.repair(name)

    def _where_it_applies(
        self,
        method: Callable[[Table, Column, Context], NDArray[Any]],
        elsewhere: bool | None,
        table: Table,
        column: Column,
        context: Context,
    ) -> NDArray[Any]:
        applies, results = self.applies(table), np.full(len(table), elsewhere)
        if applies.any():
            results[applies] = method(table.take(applies), column, context)
        return results


def _in_words(node: ast.expr, *, nested: bool = False) -> str:
    match node:
        case ast.BoolOp(op, values):
            word = " and " if isinstance(op, ast.And) else " or "
            words = word.join(_in_words(value, nested=True) for value in values)
            return f"({words})" if nested else words
        case ast.Name(name):
            return f"`{name}` is true"
        case ast.Call(_, [ast.Name(name)]):
            return f"`{name}` is empty"
        case ast.UnaryOp(_, ast.Name(name)):
            return f"`{name}` is false"
        case ast.UnaryOp(_, ast.Call(_, [ast.Name(name)])):
            return f"`{name}` is not empty"
        case ast.UnaryOp(_, operand):
            return f"it is false that ({_in_words(operand)})"
    assert isinstance(node, ast.Compare)
    return f"{_term(node.left)} {_VERBS[type(node.ops[0])]} {_term(node.comparators[0])}"


def _term(node: ast.expr) -> str:
    if isinstance(node, ast.List | ast.Tuple):
        return ", ".join(map(_term, node.elts))
    if isinstance(node, ast.Constant):
        return json.dumps(node.value, ensure_ascii=False)
    return written(node)
