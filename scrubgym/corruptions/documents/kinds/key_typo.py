from rapidfuzz.distance import OSA

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.renaming import Renaming

_MIN_KEY_LENGTH = 4


class KeyTypo(Renaming):
    """A key with a letter dropped, doubled or transposed: `"adress"`."""

    kind = "key_typo"
    witness = "the one declared key that is absent and a single edit away"

    def respell(self, key: str, rng: Stream) -> str:
        if len(key) < _MIN_KEY_LENGTH:
            return key
        at = rng.randrange(1, len(key) - 1)
        first, second = key[at], key[at + 1]
        slip = rng.choice((second, first + first + second, second + first))
        return key[:at] + slip + key[at + 2 :]

    def resembles(self, stray: str, key: str) -> bool:
        return len(key) >= _MIN_KEY_LENGTH and OSA.distance(stray, key, score_cutoff=1) == 1
