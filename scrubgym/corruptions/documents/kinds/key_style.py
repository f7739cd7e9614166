import re

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.renaming import Renaming
from scrubgym.documents.naming import STYLES, styled


class KeyStyle(Renaming):
    """A key in another naming style: `"orderId"` for `"order_id"`."""

    kind = "key_style"
    witness = "the one declared key that is absent and has the same letters"

    def respell(self, key: str, rng: Stream) -> str:
        others = [other for style in STYLES if (other := styled(key, style)) != key]
        return rng.choice(others or [key])

    def resembles(self, stray: str, key: str) -> bool:
        return _letters(stray) == _letters(key)


def _letters(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).casefold()
