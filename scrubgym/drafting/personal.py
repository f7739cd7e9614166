"""Detects columns of personal data, from their headers and their values."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from itertools import islice

from scrubgym.drafting.headers import identifies, words_of
from scrubgym.drafting.outline import Outline
from scrubgym.tables.text import fold

EMAIL = re.compile(r"[^\s@]{1,64}@[\w.-]{1,200}\.[^\W\d_]{2,}")

_HEADERS = {
    "email": r"e? ?mail( address| addr)?|correo|courriel",
    "ipv4": r"ip( address| addr)?",
    "iban": r"iban",
    "user_name": r"(user|screen|login|nick) ?name|login",
    "first_name": r"(first|given|middle|fore|f) ?name|vorname|pr[ée]nom",
    "last_name": r"(last|family|maiden|sur|l) ?name|nachname|apellidos?|cognome",
    "phone_number": r"((t[eé]l[eé]|cell)?phone|tel([eé]fono?)?|fax|mobile|cell)( ?(number|no|nr))?",
    "street_address": r"address( line)?|addr|street|adresse|anschrift|strasse|direcci[oó]n",
}
_PEOPLE = (
    r"(customer|client|contact|employee|patient|student|user|member|person|people|staff|owner"
    r"|manager|author|driver|passenger|guest|buyer|seller|doctor|teacher|recipient|sender|holder"
    r"|rep|agent|applicant|candidate|parent|spouse|player|tenant|donor|assignee|kunde)s?"
)
_PERSON = re.compile(rf"(.* )?(full|{_PEOPLE}) ?name")
_BARE_NAME = re.compile("name|nom|nombre|nome|naam|имя|фио|姓名|氏名")
_NOT_A_HOME = {"web", "url", "mac", "memory", "wallet", "contract", "server", "type"}

_PHONE = re.compile(
    r"\+[0-9][0-9 ()./-]{7,20}|\(?[0-9]{3}\)?[ .-][0-9]{3}[.-][0-9]{4}(?: ?x[0-9]+)?"
)
_STREET = re.compile(
    r"[0-9]+[a-z]? .{2,40} (st|street|ave|avenue|rd|road|blvd|lane|ln|drive|dr|way)\b.{0,60}", re.I
)
_NAME = re.compile(r"[^\W\d_][^\W\d_'’.-]*(?:[ '’.,-]{1,2}[^\W\d_]+){1,4}\.?")
_PLACES = {"city", "town", "county", "state", "country", "airport", "station", "company", "street"}
_LOCALES = (
    "en_US",
    "en_GB",
    "de_DE",
    "fr_FR",
    "es_ES",
    "it_IT",
    "pt_BR",
    "nl_NL",
    "en_IN",
    "ru_RU",
)
_SAMPLE = 300
_MAJORITY = 0.6


def provider_for(outline: Outline, name: str) -> str | None:
    """Return the Faker provider that would replace the column, if it looks personal."""
    found, header = outline.profiles[name], " ".join(words_of(name))
    distinct = list(filter(None, dict.fromkeys(outline.stored.table[name].tolist())))
    values = [v.strip() for v in islice(distinct, 0, None, max(1, len(distinct) // _SAMPLE))]
    if not values or found.type in ("bool", "date", "datetime"):
        return None

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(value)) for value in values) / len(values)

    for provider, pattern in _HEADERS.items():
        named = re.fullmatch(rf"(.* )?({pattern})", header) and _NOT_A_HOME.isdisjoint(
            header.split()
        )
        if named and share(_plausible(provider)) >= 0.3:
            return provider
    for provider, shape in (
        ("email", EMAIL),
        ("phone_number", _PHONE),
        ("street_address", _STREET),
    ):
        if found.type in ("text", "choice") and share(shape.fullmatch) >= _MAJORITY:
            return provider
    if found.type not in ("text", "choice") or identifies(name):
        return None
    about_people = re.search(rf"\b{_PEOPLE}$", " ".join(words_of(outline.name)))
    if _PERSON.fullmatch(header) or (_BARE_NAME.fullmatch(header) and about_people):
        return "name"
    if not _PLACES.isdisjoint(header.split()) or (
        share(_NAME.fullmatch) < _MAJORITY and not _is_hint(header)
    ):
        return None
    if _is_hint(header):
        return "name" if share(_has_first_name) >= _MAJORITY * 2 / 3 else None
    return "name" if len(values) >= 3 and share(_has_first_name) >= _MAJORITY * 1.2 else None


def _is_hint(header: str) -> bool:
    return bool(_BARE_NAME.fullmatch(header) or re.fullmatch(rf"(.* )?({_PEOPLE}|by)", header))


def _plausible(provider: str) -> Callable[[str], object]:
    """Return a test of whether a value could be of this provider's kind.

    It spares a `mobile` column of yes and no, or an `email` column that counts messages.
    """
    if provider == "email":
        return lambda value: "@" in value
    if provider in ("phone_number", "ipv4", "iban"):
        return lambda value: sum(map(str.isdigit, value)) >= (4 if provider == "ipv4" else 6)
    return lambda value: any(map(str.isalpha, value))


def _has_first_name(value: str) -> bool:
    """Whether the value has a known first name, as in `Ann Lee`, `Dr. Ann Lee` or `Lee, Ann`."""
    words: Sequence[str] = fold(value.rpartition(", ")[2]).split()
    words = words[1:] if len(words) > 2 and words[0].endswith(".") else words
    return 0 < len(words) <= 4 and value.count(",") <= 1 and words[0] in _first_names()


@cache
def _first_names() -> frozenset[str]:
    providers = (import_module(f"faker.providers.person.{locale}").Provider for locale in _LOCALES)
    return frozenset(fold(name) for provider in providers for name in provider.first_names)
