from scrubgym.corpus.corpus import Corpus
from tests.trainers.solutions import code_for, example


def test_the_example_pays_1_for_a_solution_and_less_than_0_for_no_output(small_corpus, bubblewrap):
    functions = example("reward_function")
    tasks = {bundle.task.id: bundle.task for bundle in Corpus.open(small_corpus)}
    rows = {row["reward_model"]["ground_truth"]: row for row in functions["rows"](small_corpus)}
    assert rows.keys() == tasks.keys()
    assert list(functions["rows"](small_corpus, "test")) == []

    def reward(task, reply):
        row = rows[task.id]
        assert task.brief.strip() in row["prompt"][0]["content"]
        return functions["compute_score"](
            data_source=row["data_source"],
            solution_str=reply,
            ground_truth=task.id,
            extra_info=row["extra_info"],
            reward_router_address=None,  # verl adds this when it also runs a reward model.
        )

    for task in tasks.values():
        assert reward(task, f"```python\n1 / 0\n```\nOr:\n```python\n{code_for(task)}\n```") == 1
        assert reward(task, "Gladly!") == -1
