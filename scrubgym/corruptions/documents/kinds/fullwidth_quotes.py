from scrubgym.corruptions.documents.quoting import Requoting, between


class FullwidthQuotes(Requoting):
    """The quotes of a Chinese or Japanese keyboard: `{＂city＂: ＂Oslo＂}`."""

    kind = "fullwidth_quotes"
    marks = "＂＂"
    pattern = between(marks)
