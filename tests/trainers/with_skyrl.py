"""The example in the real skyrl-gym. Only `make test-skyrl` runs this file."""

from importlib import import_module

import datasets
import skyrl_gym

from scrubgym.corpus.corpus import Corpus
from tests.manual import ROOT
from tests.trainers.solutions import code_for, example


def test_skyrl_makes_the_environment_from_a_stored_row_and_is_paid(
    small_corpus, bubblewrap, monkeypatch
):
    monkeypatch.syspath_prepend(ROOT / "examples")
    import_module("skyrl_env")
    tasks = {bundle.task.id: bundle.task for bundle in Corpus.open(small_corpus)}
    rows = datasets.Dataset.from_list(list(example("reward_function")["rows"](small_corpus)))
    assert len(rows) == len(tasks)
    for row in rows:
        prompt, name = row.pop("prompt"), row.pop("env_class")
        solution = f"```python\n{code_for(tasks[row['reward_model']['ground_truth']])}\n```"
        for reply, reward in ((solution, 1), ("Gladly!", -1)):
            env = skyrl_gym.make(name, env_config={}, extras=row)
            assert env.init(prompt)[0] == prompt
            step = env.step(reply)
            assert (step["reward"], step["done"]) == (reward, True)
