"""A curriculum moves each task's level to keep the pass rate in a band."""

import random
from statistics import fmean

import pytest

import scrubgym
from scrubgym import Curriculum
from tests import skilled
from tests.manual import ROOT


def play(curriculum, passes, name="t"):
    level = curriculum.level(name, first=1, top=8)
    curriculum.record(name, level, 1.0 if (passed := passes(level)) else 0.99)
    return passed


def test_the_pass_rate_stays_in_the_band_while_an_agent_learns_and_forgets():
    curriculum, rng = Curriculum((0.3, 0.7), window=16), random.Random(0)
    for skill in (3, 7, 2):

        def passes(level, skill=skill):
            return rng.random() < 1 / (1 + 4 ** (level - skill))

        outcomes = [play(curriculum, passes) for _ in range(500)]
        assert 0.3 < fmean(outcomes[200:]) < 0.7
        assert abs(curriculum.levels["t"] - skill) <= 1


def test_each_name_has_its_own_level_within_its_bounds_and_can_be_resumed():
    curriculum = Curriculum(window=2, start=3, max_level=6)
    for _ in range(20):
        play(curriculum, lambda _: True, "strong")
        play(curriculum, lambda _: False, "weak")
    resumed = Curriculum(start=curriculum.levels)
    assert resumed.levels == {"strong": 6, "weak": 1}
    assert [resumed.level(name, first=2, top=8) for name in ("strong", "new")] == [6, 2]


def test_an_episode_from_before_a_move_does_not_count():
    curriculum = Curriculum(window=2)
    curriculum.level("t", first=1, top=8)
    for _ in range(6):
        curriculum.record("t", 1, 1)
    assert curriculum.levels == {"t": 2}


def test_make_follows_it_for_each_task_of_an_episode():
    curriculum = Curriculum(window=1, start=5)
    env, played = scrubgym.make("json", curriculum=curriculum, sealed=True), []
    for seed in range(3):
        observation = env.reset(seed)
        while not observation.done:
            current = env._episode.bundle.task
            played.append(current.level)
            knows = current.name != "medium_type_repair" and current.level <= 5
            text = skilled.solve(current).decode() if knows else "{}"
            observation = env.step({"repaired_json": text})
    assert played == [5, 5, 5, 6, 4, 6, 5, 3, 5]


@pytest.mark.parametrize(
    "options", [{"band": (0.7, 0.3)}, {"window": 0}, {"start": {"t": 1.5}}, {"max_level": 0}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(scrubgym.ScrubgymError, match=next(iter(options))):
        Curriculum(**options)


def test_it_is_refused_where_no_level_can_be_chosen():
    with pytest.raises(scrubgym.ScrubgymError, match="needs a `recipe`"):
        scrubgym.make(corpus=ROOT / "tests/data/format-1/corpus", curriculum=Curriculum())
    with pytest.raises(scrubgym.ScrubgymError, match="has no levels"):
        scrubgym.make(recipe="employee-demo", curriculum=Curriculum()).reset()
