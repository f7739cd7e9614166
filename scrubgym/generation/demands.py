"""Stating a recipe's own expectations in a brief.

The name of an expectation is nearly a sentence already, such as `expect_column_mean_to_be_between`.
So every type can be worded from its name, and an argument with no wording here is shown as it is.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from scrubgym.core.bundle import Expectation
from scrubgym.tables.text import listed

_NAME = re.compile(r"expect_(?P<subject>.+?)_to_(?P<predicate>.+)")
_COLUMN_ARGUMENTS = ("column", "column_A", "column_B", "column_list")
_SUBJECTS = {
    "column": "The column {}",
    "column_values": "The values of {}",
    "column_pair_values": "The values of {}",
    "column_pair_values_a": "The values of {}",
    "compound_columns": "The combinations of {}",
    "column_min": "The minimum of {}",
    "column_max": "The maximum of {}",
    "column_stdev": "The standard deviation of {}",
    "column_value_lengths": "The lengths of the values of {}",
    "column_unique_value_count": "The number of distinct values of {}",
    "table_row_count": "The number of rows",
}
_OBJECTS = {
    "value_set": ("in set", "among"),
    "regex": ("regex", "the regular expression"),
    "value": ("equal", "equal"),
    "threshold": ("less than", "less than"),
}
"""For an argument that completes a predicate: the predicate's last words, and their wording."""


def demands(expectations: Sequence[Expectation]) -> str:
    """Return the brief's last section, or the empty string if there are no expectations."""
    lines = [f"\n- {_sentence(expectation)}." for expectation in expectations]
    return "".join(["\n\nTo pass, the result must also meet these:", *lines]) if lines else ""


def _sentence(expectation: Expectation) -> str:
    arguments = {key: value for key, value in expectation.kwargs.items() if value is not None}
    if (name := _NAME.fullmatch(expectation.type)) is None:
        return f"It must meet `{expectation.type}`{_others(arguments)}"

    named = [arguments.pop(key) for key in _COLUMN_ARGUMENTS if key in arguments]
    columns = [f"`{c}`" for each in named for c in (each if isinstance(each, list) else [each])]
    predicate = name["predicate"].replace("_", " ").replace("be null", "be empty")
    if predicate.endswith(" than b") and len(columns) == 2:
        or_equal = "or equal to " if arguments.pop("or_equal", False) else ""
        predicate = f"{predicate[:-1]}{or_equal}{columns.pop()}"
    subject = _subject(name["subject"], columns)
    predicate = _completed(predicate, arguments)
    mostly = f" in at least {arguments.pop('mostly'):.0%} of rows" if _is_share(arguments) else ""
    return f"{subject} must {predicate}{mostly}{_others(arguments)}"


def _subject(words: str, columns: Sequence[str]) -> str:
    plain = words.removeprefix("column_").removeprefix("multicolumn_").replace("_", " ")
    template = _SUBJECTS.get(words, f"The {plain}" + " of {}" * bool(columns))
    return template.format(listed(columns) if columns else "the table")


def _completed(predicate: str, arguments: dict[str, Any]) -> str:
    """Return the predicate with its object, which is taken out of `arguments`."""
    if predicate.endswith("between") and {"min_value", "max_value"} & arguments.keys():
        ends = [("min", "at least", "above"), ("max", "at most", "below")]
        bounds = [
            f"{strict if arguments.pop(f'strict_{end}', False) else words} {arguments.pop(key)}"
            for end, words, strict in ends
            if (key := f"{end}_value") in arguments
        ]
        return predicate.removesuffix("between") + " and ".join(bounds)
    for key, (ending, words) in _OBJECTS.items():
        if key in arguments and predicate.endswith(ending):
            return f"{predicate.removesuffix(ending)}{words} {_shown(arguments.pop(key))}"
    return predicate


def _is_share(arguments: dict[str, Any]) -> bool:
    """Whether `mostly` is a whole percentage, which can be shown without rounding."""
    mostly = arguments.get("mostly")
    return isinstance(mostly, int | float) and round(mostly, 2) == mostly


def _others(arguments: dict[str, Any]) -> str:
    shown = "; ".join(f"{key}: {_shown(value)}" for key, value in arguments.items())
    return f" ({shown})" if shown else ""


def _shown(value: Any) -> str:
    return f"`{value}`" if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
