"""Replacing the matches of a pattern as `re.sub` does, on the engine that searches for it."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from scrubgym.core.regexes.engines import python_regex, time_limit, utf8
from scrubgym.core.regexes.translation import from_python

_ESCAPE = re.compile(
    r"\\(?:[0-7]{3}|0[0-7]?|g<(?P<name>\w+)>|(?P<number>[1-9][0-9]?)|.)", re.DOTALL
)
_CONTINUATION_BYTES = range(0x80, 0xC0)


@lru_cache(maxsize=1024)
def python_replacer(pattern: str, replacement: str) -> Callable[[str], str]:
    """Return a function that replaces every match in a text. Raises ValueError with the reason.

    A text that uses up the pattern's time limit stays as it is.
    """
    engine, compiled = python_regex(pattern).engine, re.compile(pattern)
    try:
        compiled.sub(replacement, "")
    except (re.error, IndexError) as error:
        raise ValueError(str(error)) from None
    if engine == "re":
        return partial(compiled.sub, replacement)
    return _linear(compiled, replacement) if engine == "re2" else _timed(pattern, replacement)


def _linear(compiled: re.Pattern[str], replacement: str) -> Callable[[str], str]:
    """RE2's own `sub` garbles a replacement that is not ASCII, and repeats an empty match."""
    import re2

    finditer = re2.compile(utf8(from_python(compiled.pattern) or "")).finditer

    def expanded(match: Any, escape: re.Match[str]) -> str:
        if (group := escape["name"] or escape["number"]) is None:
            return re.sub("", escape[0], "")
        return _text(match[compiled.groupindex.get(group) or int(group)] or b"")

    def replaced(text: str) -> str:
        data, pieces, last = utf8(text), [], (-1, 0)
        for match in finditer(data):
            start = match.start()
            if match.span() == last or (start < len(data) and data[start] in _CONTINUATION_BYTES):
                continue
            pieces += [
                _text(data[last[1] : start]),
                _ESCAPE.sub(partial(expanded, match), replacement),
            ]
            last = match.span()
        return "".join(pieces) + _text(data[last[1] :])

    return replaced


def _timed(pattern: str, replacement: str) -> Callable[[str], str]:
    import regex

    compiled = regex.compile(pattern)

    def replaced(text: str) -> str:
        try:
            return str(compiled.sub(replacement, text, **time_limit(text)))
        except TimeoutError:
            return text

    return replaced


def _text(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
