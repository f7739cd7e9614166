"""Users' regular expressions, run so that no text can stall them."""

from scrubgym.core.regexes.engines import Regex, ecma_regex, python_regex

__all__ = ["Regex", "ecma_regex", "python_regex"]
