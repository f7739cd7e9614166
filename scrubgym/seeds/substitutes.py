"""Replaces personal values with Faker's.

A real value gets the same substitute in every table, so joins still hold. The choice depends on a
hash of all the real values, so it is the same in every build and cannot be worked out by guessing
one of them.
"""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import count

import numpy as np

from scrubgym.core.streams import Stream
from scrubgym.seeds.pools import pool
from scrubgym.seeds.spellings import mapped
from scrubgym.tables.table import Cells
from scrubgym.tables.text import PLACEHOLDERS, fold

NAMES = ("name", "first_name", "last_name")
WORD = re.compile(r"[^\W_]+")
_LOCALE = "en_US"
_MAX_POOL = 2000
_MIN_TO_CHOOSE_FROM = 100


class Substitutes:
    def __init__(self, real: Mapping[str, Collection[str]]) -> None:
        """`real` maps each Faker provider to all the values that it is to replace."""
        folded = {provider: sorted(set(map(fold, values))) for provider, values in real.items()}
        self._taken = {value for values in folded.values() for value in values}
        self._name_words = {
            word for name in NAMES for value in folded.get(name, ()) for word in WORD.findall(value)
        }
        self._maps = {provider: self._drawn(provider, folded[provider]) for provider in folded}

    def replaced(self, cells: Cells, provider: str) -> Cells:
        """Replace the cells. A placeholder is not personal, so it stays and its row is dirty."""
        fakes = self._maps[provider]
        return mapped(cells, lambda cell: cell if cell in PLACEHOLDERS else fakes[fold(cell)])

    def _drawn(self, provider: str, real: list[str]) -> dict[str, str]:
        rng = Stream(hashlib.sha256("\n".join([provider, *real]).encode()).digest())
        fakes: dict[str, str] = {}
        candidates = self._candidates(provider, len(real), rng)
        while len(fakes) < len(real):
            if (folded := fold(fake := next(candidates))) not in self._taken:
                fakes.setdefault(folded, fake)
        shuffled = rng.numpy.permutation(np.array(list(fakes.values()), object))
        return dict(zip(real, shuffled.tolist(), strict=True))

    def _candidates(self, provider: str, needed: int, rng: Stream) -> Iterator[str]:
        """Yield Faker's own values, and then as many variations on them as are needed."""
        values = self._unlike_anyone(provider, min(needed, _MAX_POOL))
        yield from rng.sample(values, len(values))
        surnames = self._unlike_anyone("last_name", _MAX_POOL)
        for round_ in count(2):
            for value in values:
                if provider in NAMES:
                    parts = 1 + (round_ > len(surnames) // 2)
                    yield "-".join([value, *rng.choices(surnames, k=parts)])
                elif "@" in value:
                    yield value.replace("@", f"{round_}@")
                else:
                    varied = re.sub("[0-9]", lambda _: rng.choice("123456789"), value)
                    yield varied if varied != value and round_ < 1000 else f"{value}{round_}"

    def _unlike_anyone(self, provider: str, needed: int) -> list[str]:
        """Return values that share no word with a real name, or all values if too few are left."""
        values: list[str] = pool(provider, _LOCALE, needed).tolist()
        unlike = [v for v in values if self._name_words.isdisjoint(WORD.findall(fold(v)))]
        return unlike if len(unlike) >= _MIN_TO_CHOOSE_FROM else values
