from scrubgym.corruptions.documents.escaping import NeedlessEscape, first_escaping


class EscapedUnderscore(NeedlessEscape):
    """An underscore is escaped, as in Markdown: `{"order\\_id": 7}`."""

    kind = "escaped_underscore"
    mark = "_"
    pattern = first_escaping(mark)
