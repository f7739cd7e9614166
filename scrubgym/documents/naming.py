"""The styles in which keys are written."""

import re
from collections.abc import Callable

KeyCase = Callable[[list[str]], str]

STYLES: tuple[KeyCase, ...] = (
    lambda words: "_".join(words),
    lambda words: words[0] + "".join(map(str.title, words[1:])),
    lambda words: "".join(map(str.title, words)),
    lambda words: "-".join(words),
)


def styled(key: str, style: KeyCase) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", key).lower())
    return style(words) if words else key
