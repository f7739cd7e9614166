"""Turning the bytes of a user's file into text."""

import re
from dataclasses import dataclass

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.options import AmbiguousError
from scrubgym.tables.text import BEYOND_ASCII, GARBLED

_CERTAIN = ("ascii", "utf-8", "utf-8-sig")
_WORD = re.compile(r'[^\s,;|"]*[^\0-\x7f][^\s,;|"]*')
_CONTEXT = 20
_OPENING_FENCE = re.compile(r"\s*(```\w*)[\r\n]")


@dataclass(frozen=True)
class Decoded:
    text: str
    detected: str | None
    """The encoding, if it was detected and is not UTF-8."""
    notes: tuple[str, ...]


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    """Decode text. Raises UnreadableError with the line at which it stops being text."""
    from chardet import EncodingEra, detect  # Imported late, to keep `--help` quick.

    era = EncodingEra.MODERN_WEB
    used = encoding or (
        detect(data, encoding_era=era, max_bytes=len(data) + 1, compat_names=False)["encoding"]
        or "utf-8"
    )
    try:
        text = data.decode(used)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise AmbiguousError(
            f"line {line} is not text in {used}; the file has another encoding, or mixes two",
            "--encoding names the one to use",
        ) from None
    if (position := text.find("\0")) >= 0:
        raise UnreadableError(f"it is not text: line {line_at(text, position)} has a NUL character")
    # Old Windows tools end a file with the second mark.
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    if encoding or used in _CERTAIN:
        return Decoded(text, None, ())
    return Decoded(text, used, (_note(text, used),))


def unfenced(text: str) -> str:
    """Remove a Markdown code fence around the whole text. Every line keeps its number."""
    if (opening := _OPENING_FENCE.match(text)) and text.rstrip().endswith(("\n```", "\r```")):
        return text[: opening.start(1)] + text[opening.end(1) : text.rindex("```")]
    return text


def line_at(text: str, position: int) -> int:
    """Return the number of the line that holds this position, whatever ends the lines."""
    feeds, returns, both = (text.count(end, 0, position) for end in ("\n", "\r", "\r\n"))
    return feeds + returns - both + 1


def _note(text: str, encoding: str) -> str:
    """Name the encoding and show a word in it, since only a person can tell if that is right."""
    example = ""
    if found := BEYOND_ASCII.search(text):
        at = found.start()
        word = _WORD.findall(text[max(0, at - _CONTEXT) : at + _CONTEXT])[0]
        example = f", in which line {line_at(text, at)} has {word!r}"
        if GARBLED.search(word):
            example += ", so it may be partly UTF-8 (--encoding utf-8 names a line that is not)"
    usual = "" if encoding.startswith(("cp1252", "utf")) else " (Western files are usually cp1252)"
    return f"it is not UTF-8, and is read as {encoding}{example}; --encoding overrules that{usual}"
