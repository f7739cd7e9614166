"""The errors that scrubgym raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # This module also runs in the code sandbox, which has no pydantic.
    from pydantic import ValidationError

_MAX_CHOICES_LISTED = 16


class ScrubgymError(Exception):
    """An error that the user can fix, such as a bad argument or file.

    The message names the cause.
    """


class UnreadableError(ScrubgymError):
    """A file's bytes cannot be parsed in the expected format."""


class ActionError(ScrubgymError):
    """A well-formed action that cannot be carried out. It costs a step and changes nothing."""


def suggest(given: object, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the closest valid name, or else lists the valid names."""
    by_fold = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(str(given).casefold()[:200], by_fold, n=1):
        return f"Did you mean {by_fold[close[0]]!r}?"
    names = list(by_fold.values())
    if not names:
        return "There is none to choose from."
    more = ", ..." if len(names) > _MAX_CHOICES_LISTED else "."
    return f"Choose from: {', '.join(names[:_MAX_CHOICES_LISTED])}{more}"


def explain(error: "ValidationError", fields: Iterable[str]) -> str:
    """Describe, in one sentence, the first validation error of a pydantic model with these
    fields.
    """
    first = error.errors()[0]
    where = ".".join(str(part)[:60] for part in first["loc"])
    if first["type"] == "extra_forbidden":
        return f"unknown field {where!r}. {suggest(first['loc'][-1], fields)}"
    message = first["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message
