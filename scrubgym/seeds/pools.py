"""Caches pools of Faker's values. Indexing a pool is hundreds of times faster than Faker."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from threading import Lock
from typing import Any

from scrubgym.errors import ScrubgymError
from scrubgym.tables.table import Cells, cells_of
from scrubgym.tables.text import is_plain, looks_blank, tidy

_MIN_POOL_SIZE = 1024
_FAKER_LOCK = Lock()
"""Each locale has one generator, so draws from two threads would interleave."""


def pool(provider: str, locale: str, at_least: int = 0) -> Cells:
    """Return distinct plain values, which are fewer than `at_least` if the provider has few."""
    with _FAKER_LOCK:
        return _pool(provider, locale, max(_MIN_POOL_SIZE, 1 << (2 * at_least).bit_length()))


def name_formats(locale: str) -> Mapping[str, float]:
    """Return templates such as `{{first_name_male}} {{last_name}}`, with their weights."""
    formats = _faker(locale).provider("faker.providers.person").formats
    return formats if isinstance(formats, Mapping) else Counter(formats)


@lru_cache(maxsize=256)
def _pool(provider: str, locale: str, size: int) -> Cells:
    faker = _faker(locale)
    faker.seed_instance(f"{provider} {size}")
    try:
        draw = getattr(faker, provider)
        values = dict.fromkeys(tidy(str(draw())) for _ in range(size))
    except (AttributeError, NotImplementedError):
        raise ScrubgymError(f"Faker has no {provider!r} for the locale {locale}.") from None
    return cells_of(v for v in values if v and is_plain(v) and not looks_blank(v))


@lru_cache(maxsize=32)
def _faker(locale: str) -> Any:
    from faker import Factory  # Faker is slow to import, and reading a corpus never needs it.

    faker: Any = Factory.create(locale)
    # Some locales put a year into user names, and Faker would take it from the clock.
    faker.set_formatter("year", lambda: str(faker.random.randint(1970, 2020)))
    # This locale's cities come from a set, so their order depends on the hash seed.
    if locale == "it_IT":
        addresses = faker.provider("faker.providers.address")
        addresses.cities = sorted(addresses.cities)
    return faker
