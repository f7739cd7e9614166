"""Computing a column from other columns. A row whose inputs give no result gets None."""

import ast
import re
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from scrubgym.errors import ActionError
from scrubgym.tables import numbers
from scrubgym.tables.operations.base import OperationContext
from scrubgym.tables.table import Cells, Mask

Term = Callable[[int], Decimal]

_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: numbers.EXACT.add,
    ast.Sub: numbers.EXACT.subtract,
    ast.Mult: numbers.EXACT.multiply,
    ast.Div: numbers.EXACT.divide,
}
_HOW = "A formula has `column names` in backticks, numbers, + - * / and brackets."


def by_stated_rule(context: OperationContext, where: Mask) -> Cells:
    """Compute the column from its stated formula or lookup.

    Rows with an invalid input are skipped, so that one fault does not become two.
    """
    rule = context.rules.derivation(context.column.name)
    if rule is None:
        raise ActionError(
            f"The brief states no formula or lookup that gives `{context.column.name}`."
        )
    valid = [context.find(name).admitted(context.table[name]) for name in rule.inputs]
    if formula := rule.repair(rule.column).get("formula"):
        return by_formula(context, formula, np.logical_and.reduce([where, *valid]))
    return rule.solve(context.table, context.column, context.task.context)


def by_formula(context: OperationContext, formula: str, where: Mask) -> Cells:
    """Compute the column from a formula, rounded to the column's decimals.

    The formula is parsed and interpreted here, and never passed to `eval`.
    """
    column, term = context.number_column(), _parsed(context, formula)
    results = np.full(len(context.table), None, object)
    for row in np.flatnonzero(where).tolist():
        try:
            result = numbers.write(term(row), column.places)
        except ArithmeticError:
            continue
        if numbers.NUMBER.fullmatch(result):
            old = context.cells[row]
            results[row] = old if column.canonical(old) == result else result
    return results


def _parsed(context: OperationContext, formula: str) -> Term:
    quoted: dict[str, str] = {}

    def identifier(match: re.Match[str]) -> str:
        quoted[name := f"_quoted{len(quoted)}"] = match[1]
        return f" {name} "

    def column(name: str) -> Term:
        cells = context.table[context.find(quoted.get(name, name)).name]

        def read(row: int) -> Decimal:
            if (value := numbers.exact(cells[row])) is None:
                raise ArithmeticError
            return value

        return read

    def term(node: ast.expr) -> Term:
        match node:
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                return lambda row: Decimal(str(number))
            case ast.Name(name):
                return column(name)
            case ast.UnaryOp(ast.USub(), operand):
                inner = term(operand)
                return lambda row: inner(row).copy_negate()
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                first, second, combine = term(left), term(right), _OPERATORS[type(operator)]
                return lambda row: combine(first(row), second(row))
        raise ActionError(_HOW)

    try:
        return term(ast.parse(re.sub("`([^`]*)`", identifier, formula).strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ActionError(_HOW) from None
