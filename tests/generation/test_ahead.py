"""`make(draw_ahead=...)` gives the usual tasks from another process, and leaves none behind."""

import gc
import pickle
import subprocess
import sys
import threading
from concurrent.futures import wait
from itertools import pairwise

import psutil
import pytest

import scrubgym
from scrubgym.envs.tabular.env.overview import Overview
from scrubgym.generation import sources
from scrubgym.generation.certification import UncertifiedError
from tests.processes import PATIENCE, is_alive, wait_for

pytestmark = pytest.mark.slow

TASK = "easy_syntax_fix"


@pytest.fixture
def drawn_here(monkeypatch):
    """The seeds of the tasks that are drawn in this process."""
    seeds, draw = [], sources.draw_task
    monkeypatch.setattr(sources, "draw_task", lambda p: seeds.append(p.random_seed) or draw(p))
    return seeds


@pytest.fixture
def make():
    """Make an environment that draws ahead, and close it afterwards."""
    made = []
    yield lambda *a, **k: made.append(scrubgym.make(*a, draw_ahead=2, **k)) or made[-1]
    for env in made:
        env.close()


def bundles(env, seeds, **options):
    """Each episode lasts until the background process is idle, as a slow agent's would."""
    found = []
    for seed in seeds:
        env.reset(seed, **options)
        found += [env._episode.bundle, *env._episode.upcoming]
        wait(getattr(getattr(env._source, "source", env._source), "_pending", ()))
    return found


def workers():
    children = filter(is_alive, psutil.Process().children())
    return {child for child in children if "popen_loky" in " ".join(child.cmdline())}


def stored(found):
    from scrubgym.corpus.shards import pack_private, pack_public

    halves = [(bundle.task.id, bundle.private) for bundle in found]
    return pack_public([bundle.task for bundle in found]), pack_private(halves)


@pytest.mark.parametrize(
    ("task", "options"),
    [("tabular", {"rows": 30}), ("sqlite", {}), ("json", {}), ("warehouse", {"level": 1})],
)
def test_seeds_in_order_are_drawn_elsewhere_and_give_the_same_bytes(
    make, drawn_here, task, options
):
    ahead = bundles(make(task), [5, 6, 7], **options)
    assert set(drawn_here) == {5}
    assert stored(ahead) == stored(bundles(scrubgym.make(task), [5, 6, 7], **options))


def test_a_table_that_was_drawn_ahead_is_parsed_before_its_reset(make, monkeypatch):
    parsed_on, of = [], Overview.of

    def recorded(editor, before=None):
        overview = of(editor, before)
        if before is None:
            parsed_on.append(threading.current_thread())
        return overview

    monkeypatch.setattr(Overview, "of", recorded)
    env, options = make("task_1_basic_cleaning"), {"rows": 31, "episode_id": "e"}
    env.reset(801, **options)
    wait_for(lambda: len(parsed_on) == 3)
    ahead = env.reset(802, **options)
    assert parsed_on.count(threading.main_thread()) == 1
    assert ahead == scrubgym.make("task_1_basic_cleaning").reset(802, **options)


def test_any_order_of_seeds_gets_its_own_tasks(make, drawn_here):
    env, seeds = make(TASK), [3, 3, 11, 11, 19, 27, 500, -4, 90, 91, 92, 93]
    ahead = bundles(env, seeds)
    assert drawn_here == [3, 11, 500, -4, 90, 91, 92]
    assert ahead == bundles(scrubgym.make(TASK), seeds)
    assert bundles(env, [94], level=4) == bundles(scrubgym.make(TASK), [94], level=4)

    drawn_here.clear()
    assert len({bundle.task.id for bundle in bundles(env, [None] * 5)}) == 5
    assert len(drawn_here) == 1


@pytest.mark.parametrize("seeds", [range(4), [None] * 4])
def test_a_task_of_the_curriculums_old_level_is_never_given(make, drawn_here, seeds):
    curriculum = scrubgym.Curriculum(window=1)
    env = make(TASK, curriculum=curriculum)
    found = bundles(env, seeds[:2])
    curriculum.record(TASK, 1, 1.0)
    found += bundles(env, seeds[2:])
    assert [bundle.task.level for bundle in found] == [1, 1, 2, 2]
    assert len(drawn_here) == 2


def test_a_draw_that_fails_ahead_raises_its_usual_error_in_its_turn(make, tmp_path):
    (recipe := tmp_path / "tight.yaml").write_text(
        "recipe: 1\nname: tight\ntasks:\n"
        "  - {name: tight, domains: all, rows: 20, difficulty: easy, max_steps: 9}\n"
    )

    def outcome(env, seed):
        try:
            return bundles(env, [seed])
        except UncertifiedError as error:
            return str(error)

    plain, ahead = scrubgym.make(recipe=recipe), make(recipe=recipe)
    outcomes = enumerate(pairwise(outcome(plain, seed) for seed in range(50)))
    seed, expected = next((n, two) for n, two in outcomes if tuple(map(type, two)) == (list, str))
    assert (outcome(ahead, seed), outcome(ahead, seed + 1)) == expected
    assert outcome(ahead, seed + 2) == outcome(plain, seed + 2)
    with pytest.raises(scrubgym.ScrubgymError, match="There is no task 'tihgt'"):
        ahead.reset(8, task_name="tihgt")


@pytest.mark.parametrize("options", [{"task": TASK}, {"env": "json"}])
def test_the_process_lasts_from_the_first_reset_to_close_or_collection(options):
    before = workers()
    env = scrubgym.make(**options, draw_ahead=1)
    assert workers() == before
    env.reset(0)
    (first,) = wait_for(lambda: workers() - before)
    pickle.loads(pickle.dumps(env)).close()
    assert is_alive(first)
    env.close()
    assert not is_alive(first)
    env.reset(1)
    (second,) = wait_for(lambda: workers() - before)
    del env
    gc.collect()
    wait_for(lambda: not is_alive(second))


def test_a_code_environment_keeps_its_process_between_episodes(make, drawn_here):
    bundles(make(TASK, actions="code"), range(3))
    assert drawn_here == [0]


def test_a_process_that_dies_gives_one_warning_and_the_same_tasks(make):
    before, env = workers(), make(TASK)
    env.reset(0)
    wait_for(lambda: workers() - before).pop().kill()
    with pytest.warns(RuntimeWarning, match="Drawing ahead has stopped") as caught:
        found = bundles(env, range(1, 6))
    assert len(caught) == 1
    assert found == bundles(scrubgym.make(TASK), range(1, 6))
    assert workers() == before


SCRIPT = """
import multiprocessing, sys, psutil, scrubgym
from scrubgym.generation import sources

env = scrubgym.make("easy_syntax_fix")
env.reset(0)
assert "loky" not in sys.modules
env = scrubgym.make("easy_syntax_fix", draw_ahead=2)

def train(first):
    env.reset(first)
    draw, sources.draw_task = sources.draw_task, None
    env.reset(first + 1), env.reset(first + 2)
    sources.draw_task = draw
    print(*(child.pid for child in psutil.Process().children()), flush=True)

train(0)
worker = multiprocessing.get_context("fork").Process(target=train, args=(100,), daemon=True)
worker.start()
worker.join()
assert worker.exitcode == 0
"""


def test_a_script_with_no_guard_and_its_daemonic_worker_exit_cleanly_without_close(tmp_path):
    (script := tmp_path / "train.py").write_text(SCRIPT)
    command = [sys.executable, "-W", "ignore::DeprecationWarning", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, "")
    assert [bool(line) for line in done.stdout.splitlines()] == [True, True]
    started = set(map(int, done.stdout.split()))
    wait_for(lambda: not any(is_alive(p) for p in psutil.process_iter() if p.pid in started))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draw_ahead": -1}, "whole number from 0"),
        ({"draw_ahead": "2"}, "whole number from 0"),
        ({"draw_ahead": 2, "corpus": "corpus"}, "made already"),
    ],
)
def test_a_bad_draw_ahead_is_refused(options, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        scrubgym.make(**options)
