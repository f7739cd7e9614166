"""Computing a column from other columns. A row whose inputs give no result gets None."""

import numpy as np

from scrubgym.errors import ActionError, suggest
from scrubgym.tables.arithmetic import computed, parsed
from scrubgym.tables.expressions import ExpressionError
from scrubgym.tables.operations.base import OperationContext
from scrubgym.tables.table import Cells, Mask, is_null


def by_stated_rule(context: OperationContext, where: Mask, kind: str | None = None) -> Cells:
    """Compute the column from its own stated rules, or from any stated rule of one kind.

    Rows with an invalid input are skipped, so that one fault does not become two.
    """
    column, stated = context.column, context.rules
    usable = [r for r in stated.relations if r.solves(column.name) or r.blames(column.name)]
    usable.sort(key=lambda rule: rule.column != column.name)
    own = [rule for rule in stated.derivations if rule.column == column.name]
    if not (chosen := [rule for rule in usable if rule.kind == kind] if kind else own):
        hint = f" {suggest(kind, [rule.kind for rule in usable])}" if kind else ""
        what = f"rule {kind[:60]!r}" if kind else "formula or lookup"
        raise ActionError(f"The brief states no {what} that gives `{column.name}`.{hint}")
    results = np.full(len(context.table), None, object)
    for rule in chosen:
        rows = where & is_null(results)
        for name in {rule.column, *rule.inputs} - {column.name}:
            source, cells = context.find(name), context.table[name]
            rows &= source.admitted(cells) | (is_null(cells) & source.nullable)
        solved = rule.solve_rows(context.table, column, context.task.context, np.flatnonzero(rows))
        results[rows] = solved
    return _keeping_spellings(context, results)


def by_formula(context: OperationContext, formula: str, where: Mask) -> Cells:
    """Compute the column from a formula, rounded to the column's decimals."""
    column = context.number_column()
    try:
        expression = parsed(formula)
    except ExpressionError as error:
        raise ActionError(str(error)) from None
    for name in expression.kinds:
        context.find(name)
    results = np.full(len(context.table), None, object)
    results[where] = computed(expression, context.table.take(where), column.places)
    return _keeping_spellings(context, results)


def _keeping_spellings(context: OperationContext, results: Cells) -> Cells:
    """Leave a right number as it is written: `3.5` does not become `3.50`."""
    canonical, old = context.column.canonical, context.cells
    for row in np.flatnonzero((results != old) & ~is_null(results)).tolist():
        if canonical(old[row]) == canonical(results[row]):
            results[row] = old[row]
    return results
