"""Printing the leaderboard in a terminal."""

from typing import TYPE_CHECKING

from scrubgym.cli.printing import table

if TYPE_CHECKING:
    from scrubgym.report.leaderboard import GradedAgent, Leaderboard, Standings


def leaderboard(board: "Leaderboard") -> None:
    for certified, standings in board.parts():
        if not certified:
            print("Uncertified tasks, on which a perfect score may be out of reach:")
        _ranking(standings)
        _differences(standings)
    _scoring_notice(board)


def _ranking(standings: "Standings") -> None:
    from scrubgym.report import formatting as say

    rows = [
        [
            _name(e),
            say.number(e.score),
            say.interval(e),
            e.tasks if e.covered == standings.size else f"{e.tasks} of {standings.size}",
            e.errored,
            say.number(e.pass_rate, ".1%"),
            say.tokens(e),
        ]
        for e in standings.entrants
    ]
    table(["agent", "score", "95% interval", "tasks", "errored", "passed", "tokens"], rows)


def _differences(standings: "Standings") -> None:
    from scrubgym.report import formatting as say

    for pair in say.pairs_to_show(standings):
        figures = [say.number(pair.difference, "+.3f"), f"on {pair.tasks} shared tasks"]
        if pair.low is not None:
            figures.insert(1, f"({say.interval(pair, '+.3f')})")
        errored = f", {pair.errored} errored" if pair.errored else ""
        found = f"{' '.join(figures)}{errored}: " if pair.tasks else ""
        print(say.passage(f"{pair.agent} vs {pair.other}: {found}{say.verdict(pair)}.", 1000))


def by_task(board: "Leaderboard") -> None:
    from scrubgym.report import formatting as say

    entrants = board.entrants
    rows = [
        [
            task,
            *(say.number(e.by_task[task].score if task in e.by_task else None) for e in entrants),
        ]
        for task in board.tasks
    ]
    rows.append(["all", *(say.number(e.score) for e in entrants)])
    table(["task", *map(_name, entrants)], rows)
    _scoring_notice(board)


def _scoring_notice(board: "Leaderboard") -> None:
    from scrubgym.report import formatting as say

    if board.scoring_notice:
        print(say.passage(board.scoring_notice, 1000))


def _name(entrant: "GradedAgent") -> str:
    return entrant.agent + " (self-reported)" * entrant.self_reported
