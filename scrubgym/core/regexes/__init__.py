"""Users' regular expressions, run so that no text can stall them."""

from scrubgym.core.regexes.engines import Regex, ecma_regex, pandas_regex, python_regex
from scrubgym.core.regexes.replacing import python_replacer

__all__ = ["Regex", "ecma_regex", "pandas_regex", "python_regex", "python_replacer"]
