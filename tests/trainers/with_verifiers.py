"""Real `vf-eval` runs. `make test-verifiers` names this file, and `make test` leaves it out."""

import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from verifiers.v1.utils.loaders import load_taskset, taskset_config_type

from scrubgym import ScrubgymError
from scrubgym.core.families import family_names
from scrubgym.corpus.corpus import Corpus
from scrubgym.trainers.rollout import Rollout
from scrubgym.trainers.task_refs import TaskRef
from tests.agents.endpoint import failure, said, serving
from tests.trainers.solutions import code_for, solution

ID = "scrubgym-verifiers"


def taskset(**options):
    return load_taskset(taskset_config_type(ID)(id=ID, **options))


@pytest.fixture
def evaluate(tmp_path):
    """Runs `vf-eval` against a model that the test scripts, and returns each rollout's trace."""

    def run(answer, *options):
        with serving() as mock:
            mock.answer = answer
            command = [
                *(Path(sys.executable).with_name("vf-eval"), ID, "--no-push", "--no-rich"),
                *("--model", "m", "--client.base-url", mock.url, "--client.api-key-var", "NO_KEY"),
                *("--output-dir", tmp_path, "--run.name", "run", *options),
            ]
            done = subprocess.run(
                list(map(str, command)),
                env=os.environ | {"HOME": str(tmp_path)},
                capture_output=True,
                text=True,
            )
        assert done.returncode == 0, done.stderr
        lines = (tmp_path / "run" / "traces.jsonl").read_text().splitlines()
        return [trace for line in lines for trace in json.loads(line)["traces"]]

    return run


def paid(trace):
    return trace["rewards"]["scrubgym"]["score"]


def test_a_recipe_never_ends_unless_it_is_given_a_count():
    endless, finite = taskset(), taskset(count=12)
    assert (endless.bounded, finite.bounded) == (False, True)
    ids = [task.data.id for task in islice(endless, 5000)]
    assert len(set(ids)) == 5000
    assert [task.data.id for task in finite] == ids[:12]
    assert next(iter(taskset(seed=1))).data.id not in ids


def test_a_corpus_gives_its_train_split(starter):
    tasks = taskset(corpus=starter)
    wanted = [bundle.task.id for bundle in Corpus.open(starter) if bundle.task.split == "train"]
    assert tasks.bounded
    assert sorted(task.data.id for task in tasks) == sorted(wanted)


def test_a_mistake_is_named():
    with pytest.raises(ScrubgymError, match="Did you mean 'test'"):
        list(taskset(split="tset", count=1))


def test_a_model_solves_a_task_of_each_family_by_code(evaluate, small_corpus, bubblewrap):
    public = [bundle.task for bundle in Corpus.open(small_corpus)]

    def answer(asked):
        task = next(task for task in public if task.brief.strip() in asked.opening)
        return said([f"```python\n{code_for(task)}\n```", '{"submit": true}'][asked.step])

    traces = evaluate(answer, "--env.taskset.corpus", small_corpus, "--env.taskset.actions", "code")
    assert {trace["task"]["data"]["ref"]["env"] for trace in traces} == set(family_names())
    assert [(paid(trace), trace["metrics"]["steps"]) for trace in traces] == [(1, 2)] * len(public)


def test_rollouts_of_an_endless_task_are_paid_as_they_stand_and_a_failed_one_is_not(evaluate):
    name = "task_1_basic_cleaning"
    actions = solution(next(iter(taskset(task_name=name))).data.ref)
    overflow = failure(400, "This model's maximum context length is 9 tokens.")
    scripts = iter(
        [
            [said(json.dumps(action)) for action in actions],
            [*(said(json.dumps(action)) for action in actions[:-1]), overflow],
            [said(json.dumps(action), "length") for action in actions] * 20,
            [failure(402)],
        ]
    )
    current = []

    def answer(asked):
        if asked.step == 0:
            current[:] = next(scripts)
        return current[asked.step]

    options = ("--env.taskset.task-name", name, "--env.agent.max-turns", len(actions) + 1)
    solved, overflowed, cut_off, failed = evaluate(answer, *options, "-n", 1, "-r", 4, "-c", 1)
    assert paid(solved) == paid(overflowed) == pytest.approx(1)
    assert solved["metrics"]["fixed/whitespace"] == 1
    assert (cut_off["metrics"]["score"], cut_off["metrics"]["steps"]) == (0, len(actions) + 1)
    assert failed["errors"]
    assert not failed.get("rewards")


def test_an_adaptive_run_moves_the_level(evaluate):
    name, replies = "easy_syntax_fix", {}
    for task in taskset(task_name=name, count=4):
        for level in (2, 3):
            ref = task.data.ref | {"level": level}
            replies[Rollout(TaskRef.read(ref)).opening] = json.dumps(solution(ref)[0])

    def answer(asked):
        return said(replies.get(asked.opening, '{"repaired_json": "{}"}'))

    options = ("--env.taskset.task-name", name, "--env.taskset.level", 2, "--env.adaptive", "true")
    traces = evaluate(answer, *options, "--env.window", 1, "-n", 4, "-c", 1)
    assert [(t["metrics"]["level"], paid(t)) for t in traces] == [(2, 1), (3, 1), (4, 0), (3, 1)]
