"""Finding an agent's level."""

import json
import math
import random

import pytest

import scrubgym
from scrubgym.core.skill import Posterior
from scrubgym.pipeline.level_search import next_levels
from tests import skilled
from tests.agents.endpoint import failure, serving
from tests.manual import ROOT


def test_the_command_recovers_the_level_of_an_agent_that_passes_up_to_five(cli, tmp_path):
    agent, out = "tests.skilled:up_to_five", tmp_path / "out"
    done = cli("calibrate", "json", "--agent", agent, "--seed", 1, "--out", out, cwd=ROOT)
    found = json.loads((out / "calibration.json").read_text())
    assert 4.5 < found["low"] < 5.5 < found["high"] < 6.5
    assert 5 < found["level"] < 6
    assert f"The level of {agent} on easy_syntax_fix is {found['summary']}." in done.stdout
    ids = {episode["id"] for episode in found["episodes"]}
    assert len(ids) == len(found["episodes"]) <= 14
    assert {path.stem for path in (out / "transcripts").iterdir()} == ids


def test_it_recovers_the_level_of_a_noisy_agent_and_one_seed_gives_one_result():
    found, again = (
        scrubgym.calibrate("starter", skilled.about_three, task="json", seed=1, workers=4)
        for _ in range(2)
    )
    assert found.low < 3 < found.high
    assert abs(found.level - 3) < 1
    assert found == again


@pytest.mark.parametrize(("agent", "summary"), [("reference", "above 6"), ("nothing", "below 1")])
def test_no_level_is_claimed_outside_those_that_could_be_played(agent, summary):
    found = scrubgym.calibrate("json", agent, max_level=6, seed=1)
    assert (found.summary, found.level, found.low, found.high) == (summary, None, None, None)
    assert len(found.episodes) < 10
    assert max(episode.level for episode in found.episodes) <= 6


def test_the_interval_holds_the_true_level_about_as_often_as_it_says():
    rng, held = random.Random(0), 0
    for _ in range(100):
        truth, width, outcomes = rng.uniform(2, 7), rng.uniform(0.2, 1.2), []
        while len(outcomes) < 24 and (levels := next_levels(outcomes, 8, 4, 0.75)):
            chances = [1 / (1 + math.exp((level - truth) / width)) for level in levels]
            outcomes += zip(levels, [rng.random() < chance for chance in chances], strict=True)
        low, high = Posterior(outcomes, 1, 8).interval
        held += low <= truth <= high and high - low < 5
    assert held >= 88


def test_high_levels_are_reached_by_doubling():
    assert next_levels([], 40, 4, 0.75) == [1, 2, 3, 4]
    assert next_levels([(4, True)], 40, 1, 0.75) == [8]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"episodes": 0}, "at least 1"),
        ({"precision": math.nan}, "at least 0"),
        ({"task": "sqlite"}, "no sqlite task with levels"),
        ({"task": "easy_syntax"}, "easy_syntax_fix"),
        ({"out": ROOT / "docs"}, "not an empty folder"),
        ({"agent": "heuristc"}, "heuristic"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        scrubgym.calibrate("json", **{"agent": "heuristic", **options})


def test_an_unreachable_model_counts_neither_way_and_is_not_asked_for_ever():
    with serving() as mock:
        model = scrubgym.LLM(model="m", base_url=mock.url, retries=0)
        mock.script = [failure(500)]
        found = scrubgym.calibrate("json", model, seed=1, workers=1)
        errored, *failed = found.episodes
        assert (errored.status, errored.score, found.summary) == ("errored", None, "below 1")
        assert errored.level == failed[0].level
        assert {(each.tokens.prompt, each.steps.taken) for each in failed} == {(100, 1)}

        mock.answer = failure(500)
        with pytest.raises(scrubgym.ScrubgymError, match="4 episodes in a row errored"):
            scrubgym.calibrate("json", model, seed=1)
