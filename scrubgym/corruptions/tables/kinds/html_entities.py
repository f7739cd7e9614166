import html
import re
from html.entities import codepoint2name

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules

_ESCAPED = re.compile(r"[&<>'\"]|[^\x00-\x7f]")
_MAX_ENTITIES = 6


class HtmlEntities(CellCorruption):
    """Text still escaped for a web page: `R&amp;D`, `Ren&eacute;e`."""

    kind = "html_entities"
    witness = "the value itself"
    stage = Stage.ENCODING
    topic = "spelling"
    operations = ("repair_text", "correct_values", "handle_categories")
    routine = True

    def fits(self, column: Column, rules: Rules) -> bool:
        if column.values is not None:
            return any(map(_ESCAPED.search, column.values))
        return column.type in ("text", "choice") and column.pattern is None

    def spoil(self, value: str, column: Column, rng: Stream) -> str | None:
        if len(_ESCAPED.findall(value)) > _MAX_ENTITIES:
            return None
        escaped = _ESCAPED.sub(_entity, value)
        return escaped if html.unescape(escaped) == value else None

    def mend(self, view: View, column: Column) -> Mending:
        yield from remap(column, view.corrections(column, html.unescape))


def _entity(match: re.Match[str]) -> str:
    code = ord(match[0])
    name = codepoint2name.get(code, "")
    return f"&{name};" if name.isalpha() else f"&#{code};"
