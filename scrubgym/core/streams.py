"""Randomness that depends on a random seed and a name, and on nothing else."""

import hashlib
import json
import random
import secrets
from functools import cached_property

import numpy as np


def fresh_random_seed() -> int:
    return secrets.randbits(128)


class Stream(random.Random):
    """A generator that forks by keyed hash, so that no fork tells anything about another.

    Single draws use the methods of `random.Random`; draws by the column use `numpy`.
    """

    def __init__(self, key: bytes) -> None:
        super().__init__(int.from_bytes(key))
        self._key = key

    @classmethod
    def of(cls, random_seed: int, *path: str | int) -> "Stream":
        return cls(hashlib.sha256(str(random_seed).encode()).digest()).fork(*path)

    def fork(self, *path: str | int) -> "Stream":
        """The stream of that name under this one, however much this one has been used."""
        return Stream(self._digest(path))

    def token(self, *path: str | int) -> str:
        """Twelve hex digits that are safe to publish."""
        return self._digest(("token", *path))[:6].hex()

    @cached_property
    def numpy(self) -> np.random.Generator:
        return np.random.default_rng(int.from_bytes(self._digest(("numpy",))))

    def _digest(self, path: tuple[str | int, ...]) -> bytes:
        return hashlib.blake2b(json.dumps(path).encode(), key=self._key, digest_size=32).digest()
