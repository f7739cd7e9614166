"""Chooses the columns in which a lost value becomes the median or the commonest value."""

import re

import numpy as np

from scrubgym.drafting.headers import identifies, subject_of, words_of
from scrubgym.drafting.labels import are_codes, is_free_text
from scrubgym.drafting.outline import Outline, Profile
from scrubgym.tables.table import floats, is_null

_POLICIES = {"int": "median", "float": "median", "choice": "mode"}
_DATE_PARTS = {
    *("year", "yr", "yyyy", "quarter", "qtr", "month", "mon", "week", "day", "weekday", "dow"),
    *("doy", "date", "hour", "hr", "minute", "second", "timestamp", "epoch", "period"),
}
_PLACES = {
    *("lat", "latitude", "lon", "long", "lng", "longitude", "easting", "northing"),
    *("dir", "direction", "bearing", "heading", "azimuth"),
    *("tz", "tzone", "zone", "timezone", "dst", "utc", "offset"),
}
_CODES = {"code", "id", "num", "postcode", "zipcode", "plz", "fips", "phone", "isbn", "ean"}
_ZONE = re.compile(r"[A-Z][a-z]+/[A-Z][\w/-]+|(?:UTC|GMT)?[+-]\d\d?:?(?:\d\d)?")
_YEARS = (1800, 2100)


def add_policies(outline: Outline) -> None:
    """Set `if_lost` to a statistic where no rule can recover a value, and a typical one is fair."""
    tied = {*outline.related, *outline.key, *outline.stored.references}
    for name, found in outline.profiles.items():
        if (
            found.type in _POLICIES
            and name not in tied
            and found.keys.keys().isdisjoint(["nullable", "unique"])
            and (found.valid[1:] != found.valid[:-1]).any()
            and has_a_typical_value(name, found, outline.name)
        ):
            found.keys["if_lost"] = _POLICIES[found.type]
    read = {other for name in outline.profiles for other in outline.inputs(name)}
    for rule in (rule for rule in outline.rules if rule.keys["rule"] == "required"):
        name, found = rule.column, outline.profiles[rule.column]
        is_free = not (name in read or outline.is_derived(name) or "unique" in found.keys)
        if is_free and found.type in _POLICIES and has_a_typical_value(name, found, outline.name):
            rule.keys["if_lost"] = _POLICIES[found.type]


def has_a_typical_value(name: str, found: Profile, table: str) -> bool:
    """Codes, parts of dates, times of day, coordinates and zones have none."""
    words = words_of(name)
    if identifies(name) or "".join(words) == subject_of(table):
        return False
    if not (_PLACES | _CODES).isdisjoint(words):
        return False
    if not _DATE_PARTS.isdisjoint(words) and "per" not in words:
        return False
    if found.type == "choice":
        labels = found.keys["values"]
        return not (
            are_codes(labels)
            or is_free_text(name, labels)
            or all(label.isdigit() or _ZONE.fullmatch(label) for label in labels)
        )
    return found.type == "float" or not (_are_years(found) or _are_clock_times(found))


def _are_years(found: Profile) -> bool:
    return bool(_YEARS[0] <= found.keys["min"] and found.keys["max"] <= _YEARS[1])


def _are_clock_times(found: Profile) -> bool:
    """Whether the numbers are times such as 2159, whose last two digits never reach 60."""
    values = floats(found.valid[~is_null(found.valid)])
    in_range = found.keys["min"] >= 0 and 100 < found.keys["max"] <= 2400
    return bool(in_range and (values % 100 < 60).all() and len(np.unique(values % 100)) > 10)
