"""The leaderboard's numbers, against figures worked out by hand."""

import csv
import io
import re

import pytest
from markupsafe import Markup
from scipy import stats

from scrubgym.cli import scores
from scrubgym.core.results import Fixed, Tokens
from scrubgym.report import formatting
from scrubgym.report.html import render
from scrubgym.report.leaderboard import Leaderboard
from scrubgym.report.spreadsheet import to_csv
from scrubgym.report.worst import worst_tasks
from tests.report.agents import CORPUS, board_of, card, result


def rows_of(board, **dialect):
    return list(csv.DictReader(io.StringIO(to_csv(board).decode("utf-8-sig"), ""), **dialect))


def test_a_task_counts_once_however_many_of_its_repeats_have_a_score():
    used = Tokens(prompt=100, completion=7)
    results = [
        *(result("a", 1, repeat=n, spoilt=3, tokens=used) for n in range(3)),
        *(result("b", score, repeat=n, tokens=used) for n, score in enumerate([0, None, None])),
        *(result("c", None, repeat=n) for n in range(3)),
    ]
    (e,) = board_of(card("model", results)).entrants
    assert (e.score, e.pass_rate, e.spoilt) == (0.5, 0.5, 1.5)
    assert (e.tasks, e.covered, e.episodes, e.errored) == (2, 3, 9, 5)
    assert (e.low, e.high) == pytest.approx(stats.binomtest(1, 2).proportion_ci())
    assert e.tokens == Tokens(prompt=600, completion=42)
    assert e.by_difficulty["easy"].errored == 5


def test_a_missing_output_scores_0_but_is_not_taken_to_spoil_nothing():
    results = [result("a", 0.5, spoilt=4, rows_lost=2), result("b", 0, status="missing")]
    (e,) = board_of(card("model", results)).entrants
    assert (e.score, e.missing, e.spoilt, e.rows_lost, e.tokens) == (0.25, 1, 4, 2, None)


def test_an_agent_that_only_errored_has_no_score_and_comes_last():
    board = board_of(card("down", {"a": None}), card("weak", {"a": 0}))
    assert [(e.agent, e.score) for e in board.entrants] == [("weak", 0), ("down", None)]
    assert formatting.verdict(*board.differences) == "no task in common"
    assert b"1 errored" in render(board)
    assert Leaderboard.model_validate_json(board.model_dump_json()) == board


def test_agents_are_paired_on_the_tasks_for_which_both_have_a_score():
    board = board_of(
        card("ours", {"a": 0.5, "b": 0.25, "c": 0, "d": 1, "e": 1, "f": 1}),
        card("theirs", {"d": None, "c": 0.5, "b": 0.25, "a": 0.25, "g": 0}),
    )
    (pair,) = board.differences
    assert (pair.agent, pair.tasks, pair.errored) == ("ours", 3, 1)
    assert (pair.wins, pair.ties, pair.losses) == (1, 1, 1)
    assert pair.difference == pytest.approx(-0.25 / 3)
    assert formatting.verdict(pair) == "not settled"
    assert b"ran 5 of 7 tasks" in render(board)


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([1] * 18, "ours is ahead"),
        ([0.01] * 17 + [1], "ours wins more tasks, but the difference in score is not settled"),
        ([1] * 3, "not settled"),
    ],
)
def test_winning_every_task_is_said_to_be_so_once_there_are_enough(scores, verdict):
    ours = {str(n): score for n, score in enumerate(scores)}
    board = board_of(card("ours", ours), card("theirs", dict.fromkeys(ours, 0)))
    assert formatting.verdict(*board.differences) == verdict


def test_crashes_are_shown_with_their_reason_and_count():
    ids = [header.id for shard in CORPUS.manifest.shards for header in CORPUS.task_headers(shard)]
    results = [
        *(result(id, 0, status="missing", reason=f"no {id}.csv. KeyError: 'a'") for id in ids[:3]),
        result(ids[3], None, reason="It answered 429."),
        result(ids[4], 0, status="missing", reason=f"no {ids[4]}.csv"),
    ]
    cards = [card("model", results)]
    page = render(board_of(*cards), worst_tasks(CORPUS, cards)).decode()
    summaries = [
        Markup(text).striptags() for text in re.findall(r"(?s)<summary>\n(.*?)</summary>", page)
    ]
    assert summaries == [
        f"0.00 {ids[0]} no output, here and in 2 more: KeyError: 'a'",
        f"- {ids[3]} errored: It answered 429.",
    ]
    assert "left out until they are graded again" in page


def test_pairing_can_overturn_a_lead_that_came_from_easier_tasks():
    board = board_of(
        card("picky", {"a": 0.8, "b": 0.7, "c": 0.6}),
        card("thorough", {"a": 1, "b": 0.92, "c": 0.79, "d": 0, "e": 0}),
    )
    assert board.entrants[0].agent == "picky"
    assert formatting.verdict(*board.differences) == "thorough is ahead"


def test_the_ceiling_and_the_self_reported_are_kept_apart():
    board = board_of(
        card("reference", {"a": 1}, self_reported=True),
        card("guest", {"a": 0.2}, self_reported=True),
        card("model", {"a": 1}),
        card("reference", {"a": 1}),
    )
    assert [(e.agent, e.ceiling) for e in board.entrants] == [
        *(("reference", True), ("model", False)),
        *(("reference", False), ("guest", False)),
    ]
    assert [(pair.agent, pair.other) for pair in board.differences] == [("reference", "guest")]


def test_the_name_alone_makes_no_agent_the_ceiling():
    assert not board_of(card("reference", {"a": 0.5})).entrants[0].ceiling


def test_anchors_and_uncertified_tasks_are_in_no_figure_but_their_own():
    def blanks(fixed):
        return {"by_kind": {"blank": Fixed(fixed=fixed, of=4)}}

    results = [
        result("a", 0.25, **blanks(1)),
        result("b", 0.5, anchor=True, **blanks(2)),
        result("c", 0.75, certified=False, task="table_hard", **blanks(3)),
    ]
    board = board_of(card("reference", results), card("model", results), uncertified=["table_hard"])
    drawn, real = board.entrants[0], board.uncertified.entrants[1]
    assert (drawn.score, drawn.anchors.score, real.score) == (0.25, 0.5, 0.75)
    assert [e.by_kind["tabular"]["blank"].fixed for e in (drawn, real)] == [1, 3]
    assert (board.size, board.uncertified.tasks) == (6, {"table_hard": 1})
    assert (real.agent, real.ceiling) == ("reference", False)
    assert b"Leaderboard: uncertified tasks" in render(board)
    totals = [row for row in rows_of(board) if (row["agent"], row["by"]) == ("model", "all")]
    assert [(row["certified"], row["value"]) for row in totals] == [
        ("True", "0.25"),
        ("False", "0.75"),
    ]


def test_among_many_agents_each_is_shown_against_the_next():
    board = board_of(*(card(name, {"a": 1 / n}) for n, name in enumerate("abcdefg", 1)))
    assert len(board.differences) == 21
    shown = [pair.agent + pair.other for pair in formatting.pairs_to_show(board)]
    assert shown == ["ab", "bc", "cd", "de", "ef", "fg"]


def test_the_worst_are_the_greatest_wrecks_with_every_task_name_getting_a_turn():
    def wreck(id, after, **more):
        return result(id, 0, wrong_before=10, wrong_after=after, **more)

    results = [
        *(wreck(f"w{n}", 10 + n) for n in range(20)),
        wreck("w19", 40, repeat=1),
        result("mild", 0.9, wrong_before=10, wrong_after=1, task="json_easy"),
        *(result("solved", 1), result("absent", 0, status="missing"), result("down", None)),
    ]
    worst = card("model", results).worst
    assert [r.id for r in worst] == ["w19", "mild", *(f"w{n}" for n in range(18, 11, -1))]
    assert worst[0].repeat == 1


def test_the_page_does_not_grow_with_the_tasks():
    def page(count):
        return render(board_of(card("model", {str(n): n % 5 / 4 for n in range(count)})))

    assert len(page(50_000)) < len(page(50)) + 100


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "x;=1", "x\n=1"])
@pytest.mark.parametrize("delimiter", ",;")
def test_no_name_becomes_a_formula_in_a_spreadsheet(name, delimiter):
    text = to_csv(board_of(card(name, {"a": 1}), card(f"{name}2", {"a": 0}))).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text, ""), delimiter=delimiter) for cell in row]
    assert len(cells) > 10
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []


def test_the_csv_keeps_plain_names_and_negative_numbers_as_they_are():
    board = board_of(card("org/模型-7b", {"a": 0.25, "b": 1}), card("other", {"a": 0.5}))
    pair = rows_of(board)[-1]
    assert [pair[column] for column in ("agent", "by", "group", "value", "tasks", "losses")] == [
        *("org/模型-7b", "difference", "other"),
        *("-0.25", "1", "1"),
    ]


def test_results_of_another_scoring_version_are_named_and_not_paired(capsys):
    cards = [card("new", {"a": 1}), card("newer", {"a": 0}), card("old", {"a": 0.5}, scoring=1)]
    scores.leaderboard(board := board_of(*cards))
    assert [(pair.agent, pair.other) for pair in board.differences] == [("new", "newer")]
    assert "old (version 1)" in capsys.readouterr().out
    assert b"old (version 1)" in render(board)
    versions = {row["agent"]: row["scoring"] for row in rows_of(board) if row["by"] == "all"}
    assert versions == {"new": "2", "newer": "2", "old": "1"}
    assert board_of(*cards[:2]).scoring_notice is None
