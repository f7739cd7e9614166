"""Formatting numbers and data as short text, for the report and the terminal."""

from os.path import commonprefix

from scrubgym.report.diffs import UnitValues
from scrubgym.report.figures import Figures, PairedDifference
from scrubgym.report.intervals import wins_more_often
from scrubgym.report.leaderboard import Standings

NOTHING = "-"

_MAX_CHARS = 60
_LEAD_IN = 15
_MAX_FOR_EVERY_PAIR = 15


def number(value: float | None, form: str = ".3f") -> str:
    return NOTHING if value is None else format(value, form)


def percent(share: float) -> int:
    """Round a share to a percentage, which is 0 or 100 only if the share is exactly 0 or 1."""
    return round(100 * share) if share in (0, 1) else min(99, max(1, round(100 * share)))


def interval(of: Figures | PairedDifference, form: str = ".3f") -> str:
    return NOTHING if of.low is None else f"{of.low:{form}} to {of.high:{form}}"


def tokens(figures: Figures) -> str:
    if figures.tokens is None:
        return NOTHING
    total = figures.tokens.prompt + figures.tokens.completion
    return f"{total:,}" if total < 1e6 else f"{total / 1e6:,.1f}M"


def verdict(pair: PairedDifference) -> str:
    if not pair.tasks:
        return "no task in common"
    if pair.ties == pair.tasks:
        return "tied on every task"
    if pair.leader:
        return f"{pair.leader} is ahead"
    for agent, *record in (
        (pair.agent, pair.wins, pair.losses),
        (pair.other, pair.losses, pair.wins),
    ):
        if wins_more_often(*record):
            return f"{agent} wins more tasks, but the difference in score is not settled"
    return "not settled"


def pairs_to_show(standings: Standings) -> list[PairedDifference]:
    """Return every pair, or if there are too many, each agent against the next in rank."""
    pairs = standings.differences
    if len(pairs) <= _MAX_FOR_EVERY_PAIR:
        return list(pairs)
    firsts: dict[tuple[str, bool], PairedDifference] = {}
    for pair in pairs:
        firsts.setdefault((pair.agent, pair.self_reported), pair)
    return list(firsts.values())


def passage(text: str, max_chars: int) -> str:
    """Truncate text, and show its invisible characters as escapes."""
    lines = text[:max_chars].replace("\r\n", "\n").split("\n")
    return "\n".join(map(_visible, lines)) + "…" * (len(text) > max_chars)


def excerpt(text: str, max_chars: int) -> str:
    """Like `passage`, but cut from the middle, since an error comes at the end. Tabs are kept."""
    if (cut := len(text) - max_chars) > 0:
        half = max_chars // 2
        text = f"{text[:half]}\n… {cut:,} characters are left out …\n{text[half + cut :]}"
    return "\t".join(passage(part, len(part)) for part in text.split("\t"))


def value(text: str, unit: UnitValues) -> str:
    """Format one of a unit's values.

    A long one is cut to the part where output and answer differ.
    """
    alike = len(commonprefix([unit.output or "", unit.answer]))  # noqa: RUF071
    start = max(0, min(alike - _LEAD_IN, len(text) - _MAX_CHARS))
    part = _visible(text[start : start + _MAX_CHARS])
    if text != text.strip(" ") or "  " in text:
        part = part.replace(" ", "·")
    return "…" * bool(start) + part + "…" * (len(text) > start + _MAX_CHARS)


def _visible(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
