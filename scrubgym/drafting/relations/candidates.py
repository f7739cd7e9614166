"""Chooses the columns that may take part in a rule, and asks the recipe language about a rule."""

from collections.abc import Mapping

from scrubgym.drafting import writing
from scrubgym.drafting.labels import is_free_text
from scrubgym.drafting.outline import DraftedRule, Outline, Profile, ReadingOptions
from scrubgym.errors import ScrubgymError
from scrubgym.tables.table import Mask

MIN_ROWS = 10
"""The fewest rows that can show a rule."""
NEARLY = 0.8
"""From this share of the rows up, a rule that fails gets a note."""
_MAX_STATES = 20


def candidates(
    outline: Outline, reading: ReadingOptions, *types: str, gaps: bool = False
) -> dict[str, Profile]:
    """Return the columns of these types that are full enough to take part in a rule.

    With `gaps`, regular gaps do not count. The clean side of a pair has no errors,
    so there one empty cell rules a column out.
    """
    return {
        name: found
        for name, found in outline.profiles.items()
        if found.type in types
        and ("nullable" not in found.keys or reading.purpose != "pair")
        and (found.is_filled or (gaps and found.regular_gaps))
    }


def states_of(outline: Outline, reading: ReadingOptions) -> dict[str, dict[str, Mask]]:
    """Return the columns that a condition may test, with the rows of each of their few labels."""
    states = {}
    for name, found in candidates(outline, reading, "choice", "bool").items():
        labels = found.keys.get("values", ["true", "false"])
        if 1 < len(labels) <= _MAX_STATES and not is_free_text(name, labels):
            states[name] = {label: found.valid == label for label in labels}
    return states


def rows_breaking(outlines: Mapping[str, Outline], outline: Outline, rule: DraftedRule) -> Mask:
    """Return the records that would break a rule. Raises ScrubgymError if a recipe refuses it."""
    outline.rules.append(rule)
    try:
        names = writing.tables_needed(outlines, [outline.name])
        dataset = writing.dataset_of({name: writing.table_keys(outlines[name]) for name in names})
    finally:
        outline.rules.pop()
    rules = dataset.rules[outline.name]
    stated = rules.about(rule.column)[-1]
    context = {name: outlines[name].valid for name in stated.tables}
    return stated.broken(outline.valid, rules[rule.column], context)


def adopt(
    outlines: Mapping[str, Outline], outline: Outline, rule: DraftedRule, allowed: float
) -> bool:
    """Add the rule if a recipe takes it and few enough rows break it. Return whether it was added.

    The few empty cells of a column that the rule works out are then faults.
    """
    found = outline.profiles[rule.column]
    if any(outline.depends(other, rule.column) for other in rule.inputs):
        return False
    keys = dict(found.keys)
    if found.is_filled and rule.gives_values and "when" not in rule.keys:
        outline.require(rule.column)
    try:
        rule.misses = int(rows_breaking(outlines, outline, rule).sum())
        holds = rule.misses <= allowed
    except ScrubgymError:  # The recipe language has limits of its own, and this rule is past one.
        holds = False
    if not holds:
        found.keys = keys
        return False
    outline.rules.append(rule)
    return True
