"""Random streams that depend only on a random seed and a name."""

import hashlib
import json
import random
import secrets
from functools import cached_property

import numpy as np


def fresh_random_seed() -> int:
    return secrets.randbits(128)


class Stream(random.Random):
    """A random generator that forks by keyed hash, so that no fork reveals anything of another.

    Use the methods of `random.Random` for single values, and `numpy` for whole columns.
    """

    def __init__(self, key: bytes) -> None:
        super().__init__(int.from_bytes(key))
        self._key = key

    @classmethod
    def of(cls, random_seed: int, *path: str | int) -> "Stream":
        """Return the stream named by `path` under a random seed."""
        return cls(hashlib.sha256(str(random_seed).encode()).digest()).fork(*path)

    def fork(self, *path: str | int) -> "Stream":
        """Return the child stream named by `path`.

        It does not depend on draws made from this one.
        """
        return Stream(self._digest(path))

    def token(self, *path: str | int) -> str:
        """Return twelve hex digits that are derived from this stream and `path`, and safe to
        publish.
        """
        return self._digest(("token", *path))[:6].hex()

    @cached_property
    def numpy(self) -> np.random.Generator:
        """A NumPy generator derived from this stream's key, with a state of its own."""
        return np.random.default_rng(int.from_bytes(self._digest(("numpy",))))

    def _digest(self, path: tuple[str | int, ...]) -> bytes:
        return hashlib.blake2b(json.dumps(path).encode(), key=self._key, digest_size=32).digest()
