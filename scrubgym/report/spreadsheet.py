"""The leaderboard as one long CSV table, in which no text can become a formula."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

from scrubgym.report.figures import Figures
from scrubgym.report.leaderboard import GradedAgent, Leaderboard

_COLUMNS = (
    *("agent", "self_reported", "certified", "by", "group", "value", "low", "high", "tasks"),
    *("episodes", "missing", "unreadable", "errored", "pass_rate", "spoilt", "rows_lost"),
    *("prompt_tokens", "completion_tokens", "fixed", "of", "wins", "ties", "losses"),
    *("corpus", "format", "scoring", "version"),
    *("steps", "wasted_steps", "tokens_per_episode", "tokens_per_pass"),
)
# Where the comma is the decimal mark, a spreadsheet starts a cell at a semicolon, quoted or not.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@＝＋－＠])""")

CsvRow = dict[str, Any]


def to_csv(board: Leaderboard) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS)
    writer.writeheader()
    for row in _rows(board):
        row |= {"corpus": board.corpus, "format": board.format}
        writer.writerow({column: _cell(value) for column, value in row.items()})
    return text.getvalue().encode("utf-8-sig")  # Without a BOM, Excel reads Windows-1252.


def _cell(value: object) -> object:
    if isinstance(value, str):
        return _FORMULA.sub("'", value)
    return round(value, 6) if isinstance(value, float) else value


def _rows(board: Leaderboard) -> Iterator[CsvRow]:
    for certified, standings in board.parts():
        for entrant in standings.entrants:
            who = {"agent": entrant.agent, "self_reported": entrant.self_reported}
            who |= {"scoring": entrant.scoring, "version": entrant.version}
            yield from ({**who, "certified": certified, **row} for row in _rows_of(entrant))
        for pair in standings.differences:
            what = {"by": "difference", "group": pair.other, "value": pair.difference}
            yield {**pair.model_dump(include=set(_COLUMNS)), "certified": certified, **what}


def _rows_of(entrant: GradedAgent) -> Iterator[CsvRow]:
    yield _row("all", "", entrant)
    if entrant.anchors:
        yield _row("anchors", "", entrant.anchors)
    for by in ("difficulty", "family", "split", "task"):
        yield from (_row(by, *group) for group in getattr(entrant, f"by_{by}").items())
    for passes in entrant.passes:
        for by, value in (("pass@k", passes.at_least_once), ("pass^k", passes.every_time)):
            yield {"by": by, "group": passes.k, "value": value, "tasks": passes.tasks}
    for family, curve in entrant.levels.items():
        yield from (_row("level", f"{family}/{n}", found) for n, found in curve.by_level.items())
        if skill := curve.skill:
            figures = {"value": skill.level, "low": skill.low, "high": skill.high}
            yield {
                "by": "skill",
                "group": family,
                "tokens_per_pass": curve.tokens_per_pass,
            } | figures
    for family, kinds in entrant.by_kind.items():
        for kind, units in kinds.items():
            share = units.fixed / units.of
            yield {"by": "kind", "group": f"{family}/{kind}", "value": share, **dict(units)}


def _row(by: str, group: str, figures: Figures) -> CsvRow:
    tokens = {f"{part}_tokens": count for part, count in figures.tokens or ()}
    numbers = figures.model_dump(include=set(_COLUMNS))
    return {"by": by, "group": group, "value": figures.score, **numbers, **tokens}
