from scrubgym.corruptions.documents.quoting import Requoting, between


class CurlyQuotes(Requoting):
    """A word processor's quotes: `{“city”: “Oslo”}`."""

    kind = "curly_quotes"
    marks = "“”"
    pattern = between(marks)
