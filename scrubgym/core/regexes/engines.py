"""Choosing an engine for a pattern.

A pattern that leaves few choices runs on `re`, which is quickest. Any other runs on RE2, in linear
time. RE2 has no lookaround and no backreferences, so a pattern with those runs on the `regex`
package, under a time limit.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from scrubgym.core.regexes.syntax import ECMA_TOKEN, PYTHON_TOKEN, cost_of
from scrubgym.core.regexes.translation import from_ecma, from_python

_MAX_PATHS = 100_000
_MAX_UNROLLED = 100_000
_SECONDS_FOR_A_TEXT, _SECONDS_FOR_A_CHARACTER = 0.02, 1e-6


@dataclass(frozen=True)
class Regex:
    search: Callable[[str], object]
    """Returns a true value if the pattern matches somewhere in the text, and None if nowhere."""
    engine: Literal["re", "re2", "regex"]

    @property
    def timed(self) -> bool:
        """Whether it has a time limit. For a text that uses it up, `search` returns False."""
        return self.engine == "regex"


@lru_cache(maxsize=1024)
def python_regex(pattern: str) -> Regex:
    """Compile a pattern in Python's syntax. Raises ValueError with the reason."""
    paths = _checked_paths(pattern, PYTHON_TOKEN)
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if paths <= _MAX_PATHS and not compiled.flags & re.VERBOSE:
        return Regex(compiled.search, "re")
    translated = from_python(pattern)
    return (_linear(translated) if translated else None) or _timed(pattern)


@lru_cache(maxsize=1024)
def pandas_regex(pattern: str) -> Regex:
    """Compile a pattern in Python's syntax or else in RE2's, since pandas takes both."""
    try:
        return python_regex(pattern)
    except ValueError:
        if (linear := _linear(pattern)) is None:
            raise
        return linear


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
        search = re2.compile(utf8(pattern), options).search
    except re2.error:
        return None
    return Regex(lambda text: search(utf8(text)), "re2")


def _timed(pattern: str) -> Regex:
    import regex

    try:
        compiled = regex.compile(pattern)
    except (regex.error, OverflowError, RecursionError) as error:
        raise ValueError(getattr(error, "msg", str(error))) from None

    def search(text: str) -> object:
        try:
            return compiled.search(text, **time_limit(text))
        except TimeoutError:
            return False

    return Regex(search, "regex")


def time_limit(text: str) -> dict[str, Any]:
    """Return the arguments that limit a call of the `regex` package on this text."""
    seconds = _SECONDS_FOR_A_TEXT + _SECONDS_FOR_A_CHARACTER * len(text)
    # The limit is on the process's CPU time, so other threads must not run meanwhile.
    return {"concurrent": False, "timeout": seconds}


def utf8(text: str) -> bytes:
    """Encode a text for RE2, which would refuse a `str` that has a lone surrogate."""
    return text.encode(errors="surrogatepass")
