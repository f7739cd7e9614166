"""Builds names and addresses for large tables from pools of their parts.

A pool of whole values would repeat each one hundreds of times in a million rows.
"""

import re
from collections.abc import Mapping

import numpy as np

from scrubgym.seeds.pools import name_formats, pool
from scrubgym.tables.table import Cells, cells_of

COMPOUND = ("name", "user_name", "email")

_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_NAME_PARTS = 1024
_TWO_GIVEN_NAMES = 1 / 3
"""Most locales have too few names for a million people, so this share gets two given names."""
_NUMBERS = 10_000


def compounds(provider: str, locale: str, size: int, rng: np.random.Generator) -> Cells:
    if provider == "name":
        return _names(locale, size, rng)
    users, signs, hosts = zip(*(v.partition("@") for v in pool(provider, locale)), strict=True)
    domains = rng.choice(cells_of(signs) + cells_of(hosts), _NUMBERS)
    endings = cells_of(map(str, range(_NUMBERS))) + domains
    addresses: Cells = rng.choice(cells_of(users), size) + rng.choice(endings, size)
    return addresses


def _names(locale: str, size: int, rng: np.random.Generator) -> Cells:
    """Draw names in the locale's own formats, so that titles, patronymics and genders agree."""
    formats: Mapping[str, float] = name_formats(locale)
    weights = np.array(list(formats.values()))
    chosen = rng.choice(len(formats), size, p=weights / weights.sum())
    names = np.empty(size, object)
    for position, template in enumerate(formats):
        rows = np.flatnonzero(chosen == position)
        names[rows] = _filled(template, locale, len(rows), rng)
    return names


def _filled(template: str, locale: str, size: int, rng: np.random.Generator) -> Cells:
    start, *rest = _SLOT.split(template)
    names = cells_of([start]).repeat(size)
    for slot, following in zip(rest[::2], rest[1::2], strict=True):
        parts = pool(slot, locale, _NAME_PARTS if "name" in slot else 0)
        if slot.startswith("first_name"):
            rows = np.flatnonzero(rng.random(size) < _TWO_GIVEN_NAMES)
            names[rows] += rng.choice(parts + " ", len(rows))
        names += rng.choice(parts + following, size)
    return names
