"""Writing the brief, the instructions that an agent reads, from a table's rules."""

from collections.abc import Iterator

from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Aspect, Rules
from scrubgym.tables.table import Context
from scrubgym.tables.text import listed

_UNSTATED: dict[Aspect, str] = {
    "labels": "the allowed labels",
    "patterns": "the shapes of codes",
    "case": "a column's letter case",
    "lookups": "labels that follow from another column",
    "formulas": "numbers that are the sum or product of others",
    "dates": "the range and order of dates",
}


def write_brief(rules: Rules, context: Context) -> str:
    """Write the brief.

    It does not depend on the injected faults, so it cannot reveal where they are.
    """
    sections = {
        "Columns": [f"`{column.name}`: {column.describe()}" for column in rules.columns],
        "Rules": list(_table_rules(rules, context)),
        "Repairs": list(_repairs(rules)),
        "Last, once the values are clean": [rule.describe() for rule in rules.transforms],
    }
    opening = (
        f"Clean the table `{rules.table}`. Keep `_row` as it is. Change only what is wrong: "
        "a value that merely looks odd stays, and spoiling a right cell cancels a mended one."
    )
    body = [
        "\n".join([f"{title}:", *(f"- {line}." for line in lines)])
        for title, lines in sections.items()
        if lines
    ]
    return "\n\n".join([opening, *body])


def _table_rules(rules: Rules, context: Context) -> Iterator[str]:
    if rules.key:
        yield f"The key is {listed(f'`{name}`' for name in rules.key)}; keep one row for each"
    elif rules.distinct:
        yield "No two rows are the same; keep one of any copies"
    yield "Every row is a record, not a header or a total. No cell is empty unless it may be"
    yield (
        "Text has no stray or invisible whitespace, HTML entities or mis-decoded characters. "
        "Numbers have a decimal point, and no separators, currency signs or units"
    )
    for relation in rules.relations:
        yield relation.describe()
    if context:
        yield f"Clean context tables: {listed(f'`{name}`' for name in context)}"
    if rules.unstated:
        yield (
            "Not every rule is stated. Most rows show the others, which may be: "
            + "; ".join(_UNSTATED[aspect] for aspect in rules.unstated)
        )


def _repairs(rules: Rules) -> Iterator[str]:
    yield "Restore a value wherever its cell, its row or the other rows show what it was"
    if rules.derivations or {"lookups", "formulas"} & set(rules.unstated):
        yield "Where a formula or a lookup fails and its inputs are valid, its result is wrong"
    if any(map(_has_range, rules.columns)):
        yield (
            "A number outside its range is restored if just one change of sign or power of ten "
            "brings it inside without rounding. Otherwise it is lost"
        )
    yield "An empty cell is lost, and so is a placeholder (N/A, -999) that is not a valid value"
    if any(column.if_lost in ("median", "mean", "mode") for column in rules.columns):
        yield (
            "A median, mean or commonest value is taken over the cells that are valid in the input "
            "as given, before any repair. Halves round away from zero, and ties go to the lowest"
        )


def _has_range(column: Column) -> bool:
    return column.is_number and (column.min is not None or column.max is not None)
