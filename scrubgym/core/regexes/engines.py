"""Choosing an engine for a pattern.

A pattern that leaves few choices runs on `re`, which is quickest. Any other runs on RE2, in linear
time. RE2 has no lookaround and no backreferences, so a pattern with those runs on the `regex`
package, under a time limit.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from scrubgym.core.regexes.syntax import ECMA_TOKEN, PYTHON_TOKEN, cost_of
from scrubgym.core.regexes.translation import from_ecma, from_python

_MAX_PATHS = 100_000
_MAX_UNROLLED = 100_000
_SECONDS_FOR_A_TEXT, _SECONDS_FOR_A_CHARACTER = 0.02, 1e-6


@dataclass(frozen=True)
class Regex:
    search: Callable[[str], object]
    """Returns a true value if the pattern matches somewhere in the text."""
    timed: bool = False
    """Whether it has a time limit. A text that uses it up does not match."""


@lru_cache(maxsize=1024)
def python_regex(pattern: str) -> Regex:
    """Compile a pattern in Python's syntax. Raises ValueError with the reason."""
    paths = _checked_paths(pattern, PYTHON_TOKEN)
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if paths <= _MAX_PATHS and not compiled.flags & re.VERBOSE:
        return Regex(compiled.search)
    translated = from_python(pattern)
    return (_linear(translated) if translated else None) or _timed(pattern)


@lru_cache(maxsize=1024)
def ecma_regex(pattern: str) -> Regex:
    """Compile a pattern in the syntax of ECMA-262. Raises ValueError with the reason."""
    _checked_paths(pattern, ECMA_TOKEN)
    return _linear(from_ecma(pattern, re2=True)) or _timed(from_ecma(pattern, re2=False))


def _checked_paths(pattern: str, token: re.Pattern[str]) -> float:
    cost = cost_of(pattern, token)
    if cost.unrolled > _MAX_UNROLLED:
        raise ValueError(f"its repeats multiply to over {_MAX_UNROLLED:,} characters")
    return cost.paths


def _linear(pattern: str) -> Regex | None:
    import re2  # The engines are imported late, since most patterns need neither.

    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        search = re2.compile(pattern.encode(errors="surrogatepass"), options).search
    except re2.error:
        return None
    return Regex(lambda text: search(text.encode(errors="surrogatepass")))


def _timed(pattern: str) -> Regex:
    import regex

    try:
        compiled = regex.compile(pattern)
    except (regex.error, OverflowError, RecursionError) as error:
        raise ValueError(getattr(error, "msg", str(error))) from None

    def search(text: str) -> object:
        seconds = _SECONDS_FOR_A_TEXT + _SECONDS_FOR_A_CHARACTER * len(text)
        try:
            # The limit is on the process's CPU time, so other threads must not run meanwhile.
            return compiled.search(text, concurrent=False, timeout=seconds)
        except TimeoutError:
            return None

    return Regex(search, timed=True)
