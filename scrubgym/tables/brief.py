"""Writing the brief, the instructions that an agent reads, from a table's rules.

Most sentences have several wordings with one meaning, so that a model learns to read a brief and
not to recognize it.
"""

from collections.abc import Iterator

from scrubgym.core.streams import Stream
from scrubgym.core.wording import Wordings, worded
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


def write_brief(rules: Rules, context: Context, rng: Stream | None = None) -> str:
    """Write the brief. `rng` draws its wording, and without one the wording is fixed.

    It does not depend on the injected faults, so it cannot reveal where they are.
    """
    sections = {
        "Columns": [f"`{column.name}`: {column.describe()}" for column in rules.columns],
        "Rules": worded([*_copies(rules), *_table_rules(rules, context)], rng),
        "Repairs": worded(_repairs(rules), rng),
        "Last, once the values are clean": [rule.describe() for rule in rules.transforms],
    }
    body = [
        "\n".join([f"{title}:", *(f"- {line}." for line in lines)])
        for title, lines in sections.items()
        if lines
    ]
    return "\n\n".join([" ".join(worded(_opening(rules), rng)), *body])


def _opening(rules: Rules) -> Iterator[Wordings]:
    table = f"`{rules.table}`"
    yield (
        f"Clean the table {table}.",
        f"The table {table} has errors. Correct them.",
        f"Find and repair the faults in the table {table}.",
        f"Bring the table {table} into line with the rules below.",
    )
    yield "Keep `_row` as it is.", "Do not change `_row`.", "Leave the column `_row` alone."
    yield (
        "Change only what is wrong: a value that merely looks odd stays, and spoiling a right "
        "cell cancels a repaired one.",
        "An unusual value is not always a wrong one, and each correct cell that you change costs "
        "as much as a repair earns.",
        "Leave correct values alone, even odd-looking ones, because each one that you damage "
        "cancels a repair.",
    )


def _copies(rules: Rules) -> Iterator[Wordings]:
    if not rules.key:
        if rules.distinct:
            yield (
                "No two rows are the same. Of two copies, either may stay",
                "No two rows are the same, so keep one copy of a repeated row, whichever you like",
            )
        return
    key = listed(f"`{name}`" for name in rules.key)
    yield (
        f"The key is {key}. Keep one row for each key; either copy of a duplicate may stay",
        f"Rows are identified by {key}. Of two rows with one key, keep either and drop the other",
        f"No two rows may share their {key}. It does not matter which copy of a duplicate stays",
    )
    if any((c.is_number or c.is_date) and c.name not in rules.key for c in rules.columns):
        yield (
            "Where two copies hold different valid values, the row that stays needs the more "
            "precise one: the other is a rounded number, or the start of the month or the hour",
            "Copies can disagree because one has rounded numbers, or dates and times cut back to "
            "the month or the hour. The row that you keep must have the exact values",
        )


def _table_rules(rules: Rules, context: Context) -> Iterator[Wordings]:
    yield (
        "Every row is a record, not a header or a total. A cell is empty only if its column "
        "allows that",
        "Repeated headers and rows of totals do not belong in the table, and neither do empty "
        "cells, except where a column allows them",
    )
    yield (
        "Text has no stray or invisible whitespace, HTML entities or mis-decoded characters",
        "Stray or invisible whitespace, HTML entities and mis-decoded characters are errors",
    )
    yield (
        "Numbers use a point for decimals, and have no separators, currency signs or units",
        "Write numbers plainly: a point before any decimals, and no thousands separators, "
        "currency signs or units",
    )
    for relation in rules.relations:
        yield (relation.describe(),)
    if context:
        names = listed(f"`{name}`" for name in context)
        tables, are = ("tables", "are") if len(context) > 1 else ("table", "is")
        yield (
            f"The context {tables} {names} {are} clean",
            f"You can trust the context {tables} {names}",
        )
    if rules.unstated:
        aspects = "; ".join(_UNSTATED[aspect] for aspect in rules.unstated)
        yield (
            f"Not every rule is stated. Most rows show the others, which may be: {aspects}",
            f"Some rules are left for you to infer from the majority of rows. Look for: {aspects}",
        )


def _repairs(rules: Rules) -> Iterator[Wordings]:
    yield (
        "Restore a value wherever its cell, its row or the other rows show what it was",
        "If the cell itself, the rest of its row or other rows reveal the true value, write that",
    )
    if rules.derivations or {"lookups", "formulas"} & set(rules.unstated):
        yield (
            "Where a formula, lookup or total fails on valid inputs, its result is wrong",
            "If valid inputs do not give the result of a formula, lookup or total, correct it",
        )
    yield from ((sentence,) for sentence in rules.conventions)
    if any(map(_has_range, rules.columns)):
        yield (
            "A number outside its range is restored if just one change of sign or power of ten "
            "brings it inside without rounding. Otherwise it is lost",
            "If exactly one change of sign or power of ten puts an out-of-range number in range, "
            "with no rounding, make that change. If not, the value is lost",
        )
    yield (
        "An empty cell is lost, and so is a placeholder (N/A, -999) that is not a valid value",
        "Treat as lost both an empty cell and a placeholder, such as N/A or -999, that its column "
        "does not allow",
    )
    if any(column.if_lost for column in rules.columns):
        yield (
            "A lost value's true original is always accepted, but a wrong guess counts twice",
            "If you can work out what a lost value was, that is right too. A wrong guess costs "
            "more than leaving the cell alone",
        )
    if any(column.if_lost in ("median", "mean", "mode") for column in rules.columns):
        yield (
            "A median, mean or commonest value is taken over the cells that are valid in the input "
            "as given, before any repair, so duplicate rows count. Halves round away from zero, "
            "and ties go to the lowest",
            "Compute a median, mean or commonest value from the valid cells of the untouched "
            "input, duplicate rows included. Round halves away from zero, and break a tie by "
            "taking the lowest",
        )


def _has_range(column: Column) -> bool:
    return column.is_number and (column.min is not None or column.max is not None)
