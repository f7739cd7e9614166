"""Steps, tokens, repeats and levels in the leaderboard."""

import csv
import io
from itertools import combinations
from statistics import fmean

import pytest

from scrubgym.core.results import Steps, Tokens
from scrubgym.core.transcripts import Transcript, Turn
from scrubgym.report import charts
from scrubgym.report.formatting import excerpt
from scrubgym.report.html import render
from scrubgym.report.leaderboard import Leaderboard
from scrubgym.report.spreadsheet import to_csv
from scrubgym.report.transcripts import ShownTranscript
from tests.report.agents import board_of, card, result


def used(tokens):
    return {"tokens": Tokens(prompt=tokens - 1, completion=1)}


def up_to(skill, tokens):
    """Six tasks at each of the levels 1 to 8, of which those up to `skill` are passed."""
    return [
        result(f"{level}-{n}", 1 if level <= skill else 0.5, level=level, **used(tokens))
        for level in range(1, 9)
        for n in range(6)
    ]


def test_pass_at_k_and_pass_to_the_k_are_means_over_every_choice_of_k_tries():
    tries = {"a": [1, 0, 0, 1, 1], "b": [0, 0, 0, 0, 1], "c": [1] * 5, "d": [1, 0, None, None, 1]}
    results = [result(id, s, repeat=n) for id, each in tries.items() for n, s in enumerate(each)]
    (entrant,) = board_of(card("m", results)).entrants
    assert [(found.k, found.tasks) for found in entrant.passes] == [(2, 4), (4, 3), (5, 3)]
    scored = [[s for s in each if s is not None] for each in tries.values()]
    for found in entrant.passes:
        choices = [list(combinations(each, found.k)) for each in scored if len(each) >= found.k]
        once, always = (fmean(fmean(map(f, each)) for each in choices) for f in (any, all))
        assert (found.at_least_once, found.every_time) == pytest.approx((once, always))


def test_steps_and_tokens_leave_out_errored_episodes_and_a_pass_pays_for_the_failures():
    results = [
        result("a", 1, steps=Steps(taken=4, wasted=1), **used(100)),
        result("b", 0, steps=Steps(taken=8, wasted=0), **used(500)),
        result("c", None, steps=Steps(taken=1, wasted=1), **used(9000)),
    ]
    (e,) = board_of(card("m", results)).entrants
    assert (e.steps, e.wasted_steps, e.tokens_per_episode, e.tokens_per_pass) == (6, 0.5, 300, 600)
    assert (e.passes, e.levels) == ((), {})


def test_each_agent_gets_its_level_and_its_curves():
    board = board_of(card("strong", up_to(6, 10_000)), card("weak", up_to(2, 100)))
    strong, weak = (e.levels["tabular"] for e in board.entrants)
    assert (strong.skill.level, weak.skill.level) == pytest.approx((6.5, 2.5), abs=0.1)
    assert weak.tokens_per_pass == 400
    assert Leaderboard.model_validate_json(board.model_dump_json()) == board

    for figure, floor in (("score", 0.5), ("pass_rate", 0)):
        _, (_, points) = charts.against_level(board.entrants, "tabular", figure).series
        assert [point.value for point in points] == [1, 1, *[floor] * 6]
    cost = charts.against_tokens(board.entrants)
    at = {label: x for x, label in cost.ticks}
    assert [points[0].x for _, points in cost.series] == [at["10,000"], at["100"]]

    assert render(board).count(b'class="chart"') == 3
    rows = csv.DictReader(io.StringIO(to_csv(board).decode("utf-8-sig")))
    found = {(r["by"], r["group"]): r["value"] for r in rows if r["agent"] == "weak"}
    assert (found["level", "tabular/3"], found["skill", "tabular"]) == (
        "0.5",
        str(weak.skill.level),
    )


def test_one_level_gives_no_curve_and_errors_give_no_point():
    results = [result("a", 1, level=2), result("b", None, level=3)]
    board = board_of(card("m", results), card("down", [result("a", None, level=2)]))
    assert [e.levels["tabular"].skill for e in board.entrants] == [None, None]
    assert b'class="chart"' not in render(board)


def test_a_long_transcript_keeps_its_start_and_its_end():
    steps = [Turn(prompt=f"after {n}", action={}, seconds=0) for n in range(100)]
    about = {"id": "t", "env": "json", "repeat": 0, "corpus": "", "settings": {}, "seconds": 0}
    shown = ShownTranscript.of(Transcript(**about, output=None, score=None, steps=steps), among=90)
    assert [step.number for step in shown.steps] == [*range(1, 31), *range(71, 101)]
    assert (shown.steps[0].output, shown.steps[-1].output) == ("after 1", None)
    cut = excerpt("a\tb" + "." * 95 + "\x1bz", 6)
    assert cut == "a\tb\n… 94 characters are left out …\n.\\x1bz"
