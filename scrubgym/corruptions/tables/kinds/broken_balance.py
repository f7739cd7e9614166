from scrubgym.corruptions.tables.results import DriftedResult


class BrokenBalance(DriftedResult):
    """A running balance that does not follow from the one before it."""

    kind = "broken_balance"
    witness = "the balances before and after it, and the amounts between them"
    breaks = ("running_balance",)
