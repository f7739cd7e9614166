from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from scrubgym.core.reuse import reusable, reusing


@reusable
def boxed(*values):
    return [*values]


def test_a_result_is_kept_for_the_block_and_the_thread_alone():
    with reusing(), ThreadPoolExecutor(1) as other:
        first = boxed("text")
        assert boxed("text") is first
        assert other.submit(boxed, "text").result() is not first
    assert boxed("text") is not first
    with reusing():
        assert boxed("text") is not first


def test_an_inner_block_leaves_its_results_to_the_outer_one_unless_it_raises():
    with reusing():
        with reusing():
            kept = boxed("kept")
        with suppress(ValueError), reusing():
            dropped = boxed("dropped")
            raise ValueError
        assert boxed("kept") is kept
        assert boxed("dropped") is not dropped


def test_bytes_match_by_value_and_other_arguments_by_identity():
    rows = [1]
    with reusing():
        assert boxed(bytes(9), rows) is boxed(bytes(9), rows)
        assert boxed(bytes(9), rows) is not boxed(bytes(9), [1])


def test_an_object_that_its_caller_dropped_is_not_taken_for_a_later_one():
    length = reusable(len)
    with reusing():
        assert [length([0] * n) for n in range(20)] == list(range(20))
