from scrubgym.corruptions.documents.escaping import NeedlessEscape, first_escaping


class EscapedApostrophe(NeedlessEscape):
    """An apostrophe is escaped, as JavaScript allows: `"it\\'s late"`."""

    kind = "escaped_apostrophe"
    mark = "'"
    pattern = first_escaping(mark)
