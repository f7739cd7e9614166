"""Replaces personal columns, and drops the columns that could reveal their values."""

import re
from collections.abc import Collection, Iterator

from scrubgym.drafting.headers import PROSE, words_of
from scrubgym.drafting.outline import Outline
from scrubgym.drafting.personal import EMAIL, provider_for
from scrubgym.seeds.substitutes import NAMES, WORD
from scrubgym.tables.text import fold

_SECRET = re.compile(
    r"\b(ssn|social security|passport|national id|tax id|(card|licen[cs]e) (number|no)|password)\b"
)
_IDENTIFYING = re.compile(r"\b(birth\w*|dob|born|extension|plate|lat(itude)?|lon(gitude)?|lng)\b")
_POSTCODE = re.compile(r"\b(zip|zip ?code|post(al)? ?code|plz)$")
_FILE = re.compile(r"://|www\.|^(?:[A-Za-z]:)?[/\\].*[/\\]|[^\W\d]\w*\.[a-z]{2}[a-z0-9]{1,2}$")
_PHONE_IN_TEXT = re.compile(r"\+[0-9][0-9 ().-]{8,}[0-9]|\b[0-9]{3}\)?[ .-][0-9]{3}[.-][0-9]{4}\b")
_WORDS_OF_PROSE = 6
_MAX_PHRASE_WORDS = 3
_MANY = 0.3

Phrase = tuple[str, ...]


def flag_personal(outline: Outline) -> dict[str, str]:
    """Return each personal column's provider. A postcode counts only beside other such columns."""
    flagged = {name: p for name in outline.profiles if (p := provider_for(outline, name))}
    postcodes = [name for name in outline.profiles if _POSTCODE.search(" ".join(words_of(name)))]
    return dict.fromkeys(postcodes, "postcode") | flagged if flagged else {}


def protect(outlines: Collection[Outline]) -> None:
    flagged = {outline.name: flag_personal(outline) for outline in outlines}
    real: dict[str, str] = {}
    phrases: set[Phrase] = set()
    for outline in outlines:
        for name, provider in flagged[outline.name].items():
            if provider != "postcode":
                real |= dict.fromkeys(map(fold, _values(outline, name)), provider)
        phrases.update(_phrases(outline, flagged[outline.name]))

    for outline in outlines:
        own = flagged[outline.name]
        for name in list(outline.profiles):
            if fake := own.get(name) or _copied(outline, name, real):
                _replace(outline, name, fake)
            elif reason := _risk(outline, name, own, phrases):
                if name in outline.stored.key or name in outline.stored.references:
                    _replace(outline, name, "user_name")
                else:
                    outline.drop(name, reason)


def _replace(outline: Outline, name: str, provider: str) -> None:
    found = outline.profiles[name]
    found.retype(type="text", fake=provider)
    found.remark, found.doubt = "it looks personal, so Faker's values replace it", False


def _values(outline: Outline, name: str) -> list[str]:
    return list(filter(None, dict.fromkeys(outline.stored.table[name].tolist())))


def _phrases(outline: Outline, flagged: dict[str, str]) -> Iterator[Phrase]:
    """Yield the first words of each personal value, and each row's first and last name joined."""
    by_provider = {provider: name for name, provider in flagged.items()}
    texts = [v for name, p in flagged.items() if p != "postcode" for v in _values(outline, name)]
    if {"first_name", "last_name"} <= by_provider.keys():
        pairs = outline.stored.table.tuples([by_provider["first_name"], by_provider["last_name"]])
        texts += [f"{first} {last}" for first, last in set(pairs) if first and last]
    for text in texts:
        if len(words := WORD.findall(fold(text))) > 1:
            yield tuple(words[:_MAX_PHRASE_WORDS])


def _copied(outline: Outline, name: str, real: dict[str, str]) -> str | None:
    """Return the provider of a personal column whose values this one mostly repeats.

    The same people under another header must get the same substitutes.
    """
    if not real or outline.profiles[name].type not in ("text", "choice"):
        return None
    providers = [real.get(fold(value)) for value in _values(outline, name)]
    known = list(filter(None, providers))
    return max(sorted(set(known)), key=known.count) if 2 * len(known) > len(providers) else None


def _risk(outline: Outline, name: str, flagged: dict[str, str], phrases: set[Phrase]) -> str | None:
    found, header = outline.profiles[name], " ".join(words_of(name))
    if _SECRET.search(header) or (flagged and _IDENTIFYING.search(header)):
        return "it could identify a person"
    if found.type not in ("text", "choice") or not (values := _values(outline, name)):
        return None
    if flagged and found.type == "text":
        if sum(_FILE.search(value[-300:]) is not None for value in values) >= _MANY * len(values):
            return "it has file names or links, beside personal columns"
        spaces = sum(value.count(" ") for value in values)
        if PROSE.search(header) or spaces >= (_WORDS_OF_PROSE - 1) * len(values):
            return "it is free text, beside personal columns"
    if any(_mentions(value, phrases) for value in values) or _names_its_row(outline, name, flagged):
        return "it repeats personal values"
    return None


def _mentions(text: str, phrases: set[Phrase]) -> bool:
    if ("@" in text and EMAIL.search(text)) or (" " in text and _PHONE_IN_TEXT.search(text)):
        return True
    words = WORD.findall(fold(text)) if phrases else []
    sizes = range(2, _MAX_PHRASE_WORDS + 1)
    return any(tuple(words[at : at + n]) in phrases for at in range(len(words)) for n in sizes)


def _names_its_row(outline: Outline, name: str, flagged: dict[str, str]) -> bool:
    """Whether its cells hold a word of their own row's name more often than by chance."""
    if not (names := [other for other, provider in flagged.items() if provider in NAMES]):
        return False
    rows = [row for row in outline.stored.table.tuples([name, *names])[:5000] if row[0]]
    hits = sum(
        any(
            len(word) > 3 and word in fold(cell or "")
            for word in WORD.findall(fold(" ".join(filter(None, own))))
        )
        for cell, *own in rows
    )
    return hits >= max(2, len(rows) / 20)
