"""`repair_text`, which undoes a wrong character encoding and HTML escaping."""

import html
import re
from contextlib import suppress

from scrubgym.tables.operations.base import Operation, OperationContext
from scrubgym.tables.table import Table
from scrubgym.tables.text import GARBLED

_MAX_LAYERS = 4
_ENTITY = re.compile("&#?[A-Za-z0-9]{1,32};")
# Each byte as Latin-1 and as Windows-1252 show it. The second has gaps, which the first fills.
_BYTES = {chr(byte): byte for byte in range(256)} | {
    character: byte
    for byte in range(0x80, 0xA0)
    if (character := bytes([byte]).decode("cp1252", errors="ignore"))
}
_TAIL = f"[{''.join(c for c, byte in _BYTES.items() if 0x80 <= byte < 0xC0)}]"
_SUSPECT = re.compile(f"{GARBLED.pattern}|[Â-ß][\x80-\x9f]|[à-ï]{_TAIL}{{2}}|ð{_TAIL}{{3}}")


class RepairText(Operation):
    guide = "repairs mojibake (MÃ¼ller) and HTML entities (R&amp;D)"

    def apply(self, context: OperationContext) -> Table:
        return context.rewritten(repaired_text)


def repaired_text(text: str) -> str:
    """Undo UTF-8 that was read as Windows-1252 or Latin-1, and entities, even several deep."""
    for _ in range(_MAX_LAYERS):
        before, text = text, _ENTITY.sub(lambda entity: _unescaped(entity[0]), text)
        if _SUSPECT.search(text):
            text = _decoded(text) or _SUSPECT.sub(lambda run: _decoded(run[0]) or run[0], text)
        if text == before:
            break
    return text


def _unescaped(entity: str) -> str:
    """`html.unescape` alone would also find `&not` in `&notes;`."""
    text = html.unescape(entity)
    return entity if not text or (len(text) > 1 and text.endswith(";")) else text


def _decoded(text: str) -> str | None:
    with suppress(KeyError, UnicodeDecodeError):
        return bytes(_BYTES[character] for character in text).decode()
    return None
