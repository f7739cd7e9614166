from dataclasses import replace

import pytest

from scrubgym.core.bundle import Private, Task
from scrubgym.core.ledger import Ledger
from scrubgym.core.replays import MAX_EPISODES, MAX_TASK_BYTES, kept_for_replays

TASK = Task("id", "env", "name", "easy", "train", "brief", "{}", {"input": b"1"}, 1)
PRIVATE = Private("{}", {"answer": b"2"}, Ledger(()), ())


@pytest.fixture
def parse():
    return kept_for_replays(lambda task, private: object())


def test_equal_tasks_share_a_result_for_a_limited_number_of_episodes(parse):
    results = [parse(replace(TASK), replace(PRIVATE)) for _ in range(2 * MAX_EPISODES)]
    assert results == [results[0]] * MAX_EPISODES + [results[-1]] * MAX_EPISODES
    assert results[0] is not results[-1]


def test_tasks_with_one_id_and_other_contents_share_nothing(parse):
    results = [
        parse(TASK, PRIVATE),
        parse(replace(TASK, rules="[]"), PRIVATE),
        parse(replace(TASK, files={"input": b"3"}), PRIVATE),
        parse(TASK, replace(PRIVATE, rules="[]")),
        parse(TASK, replace(PRIVATE, files={"answer": b"3"})),
        parse(TASK, replace(PRIVATE, ledger=Ledger((), own_mix=True))),
        parse(TASK, replace(PRIVATE, reference_steps=2)),
    ]
    assert len(set(results)) == len(results)


def test_a_large_task_is_not_kept(parse):
    large = replace(TASK, files={"input": bytes(MAX_TASK_BYTES)})
    assert parse(large, PRIVATE) is not parse(large, PRIVATE)
