"""The expectations that match patterns, run so that no cell of an output can stall them.

Great Expectations leaves them to pandas, which may choose a backtracking engine.
"""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from scrubgym.core.regexes import pandas_regex
from scrubgym.tables.text import NOT_PLAIN


def meeting(
    column: "pd.Series[Any]", arguments: Mapping[str, Any], *, match: bool
) -> "pd.Series[bool]":
    """Return whether each value meets an expectation that it match, or that it not match.

    A value that uses up a pattern's time limit is known to do neither.
    """
    texts = column.astype(str)
    if not match and arguments.get("regex") == NOT_PLAIN.pattern:
        # This pattern cannot stall any engine, and pandas runs it quickest on a whole column.
        return ~texts.str.contains(NOT_PLAIN.pattern)
    patterns = arguments.get("regex_list") or [arguments["regex"]]
    searches = [pandas_regex(pattern).search for pattern in patterns]
    enough: Callable[..., bool] = all if arguments.get("match_on") == "all" else any

    def meets(text: str) -> bool:
        found = (search(text) for search in searches)
        return enough(found) if match else all(each is None for each in found)

    values = texts.tolist()
    verdicts = {text: meets(text) for text in set(values)}
    return pd.Series(list(map(verdicts.__getitem__, values)), column.index, bool)
