"""Declares synthetic columns, which keep only the rules and distributions of the real ones."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import get_args

import numpy as np

from scrubgym.drafting.headers import identifies, words_of
from scrubgym.drafting.outline import Outline, Profile
from scrubgym.drafting.text import SpecKeys
from scrubgym.recipes.columns import Fake
from scrubgym.tables.table import floats, is_null

_OF_THE_FILE = ("written_as", "trim", "empty_as")
_SKEWED = 1.0
_EVEN_SD = 0.26
"""The threshold for uniform data, whose standard deviation is 0.29 of its range."""
_ROOM_FOR_KEYS = 2000


def keep_drawable_rules(outlines: Mapping[str, Outline]) -> None:
    """Leave out, with a note, the rules that only a file's rows can be relied on to obey."""
    for outline in outlines.values():
        for rule in list(outline.rules):
            if rule.keys["rule"] == "lookup":  # The map lacks the combinations that no row has.
                rule.keys = {"rule": "dependency", "column": rule.column, "of": rule.keys["of"]}
            has_gaps = any(
                "nullable" in outline.profiles[n].keys for n in (rule.column, *rule.inputs)
            )
            kind = rule.keys["rule"]
            if kind not in ("required", "empty") and (kind != "dependency" or has_gaps):
                outline.rules.remove(rule)
                outline.notes.append(f"drawn values do not obey the `{kind}` of {rule.column!r}")
        for name, found in outline.profiles.items():
            has_gaps = any("nullable" in outline.profiles[n].keys for n in outline.inputs(name))
            for key in (
                found.keys.keys() & {"after", "sum", "product", "formula"} if has_gaps else ()
            ):
                del found.keys[key]
                outline.notes.append(f"drawn values do not obey the `{key}` of {name!r}")


def synthetic_columns(outline: Outline) -> dict[str, SpecKeys]:
    columns = {}
    for name, found in outline.profiles.items():
        keys = {key: value for key, value in found.keys.items() if key not in _OF_THE_FILE}
        match found.type:
            case "choice":
                counts = Counter(found.valid.tolist())
                keys["weights"] = [max(1, counts[label]) for label in keys["values"]]
            case "bool":
                share = float((found.valid == "true").sum() / np.count_nonzero(found.valid))
                keys["share"] = min(0.99, max(0.01, round(share, 2)))
            case "int" | "float":
                keys = _numbers(name, found, keys, is_key=name in outline.key)
            case "date" | "datetime" if "after" in keys:
                keys |= _following(outline, name)
            case "text" if not ("fake" in keys or "pattern" in keys):
                keys = {"type": "id"} if outline.key == (name,) else keys | _words(name, found)
        columns[name] = keys
    return columns


def _numbers(name: str, found: Profile, keys: SpecKeys, *, is_key: bool) -> SpecKeys:
    # The range of a computed column follows from those of its inputs.
    if keys.keys() & {"sum", "product", "formula"}:
        return {key: value for key, value in keys.items() if key not in ("min", "max")}
    if is_key:
        return keys | {"max": max(keys["max"], keys["min"] + _ROOM_FOR_KEYS)}
    values = floats(found.valid[~is_null(found.valid)])
    mean, sd = (Decimal(f"{figure:.4g}") for figure in (values.mean(), values.std()))
    even = sd >= Decimal(_EVEN_SD) * (keys["max"] - keys["min"])
    if identifies(name) or not keys["min"] < mean < keys["max"]:
        return keys
    if np.mean(((values - values.mean()) / values.std()) ** 3) > _SKEWED:
        return keys | {"distribution": "lognormal", "mean": mean, "sd": sd}
    return keys if even else keys | {"distribution": "normal", "mean": mean, "sd": sd}


def _following(outline: Outline, name: str) -> SpecKeys:
    found = outline.profiles[name]
    start = outline.profiles[found.keys["after"]]
    both = ~(is_null(found.valid) | is_null(start.valid))
    own, other = (np.array(p.valid[both].tolist(), "datetime64[s]") for p in (found, start))
    days = np.ceil((own - other) / np.timedelta64(1, "D"))
    return {"max": _latest(outline, name), "within": min(100_000, int(np.percentile(days, 95)))}


def _latest(outline: Outline, name: str) -> str:
    """Return a maximum date that is no earlier than that of any column which this one follows."""
    keys = outline.profiles[name].keys
    own: str = keys["max"]
    return max(own, _latest(outline, keys["after"])[: len(own)]) if "after" in keys else own


def _words(name: str, found: Profile) -> SpecKeys:
    """Choose the Faker provider that the header names, or else one of about the right length."""
    named = [word for word in words_of(name) if word in get_args(Fake) and word != "name"]
    spaces = np.mean([cell.count(" ") for cell in filter(None, found.valid[:1000].tolist())] or [0])
    unnamed = "word" if spaces < 1 else "catch_phrase" if spaces < 5 else "sentence"
    return {"fake": named[-1] if named else unnamed}
