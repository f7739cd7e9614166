from scrubgym.corruptions.tables.results import DriftedResult


class BrokenTotal(DriftedResult):
    """A total that its child rows do not add up to, as if a line had been changed since."""

    kind = "broken_total"
    witness = "the rows of the child table"
    breaks = ("total",)
