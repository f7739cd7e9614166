import numpy as np
import pytest
from scipy import stats

from scrubgym.report import intervals


@pytest.mark.parametrize(("ones", "count"), [(0, 1), (0, 10), (3, 10), (10, 10), (499, 50_000)])
def test_scores_of_0_and_1_get_clopper_and_pearsons_interval(ones, count):
    scores = (np.arange(count) < ones).astype(float)
    assert intervals.of_scores(scores) == pytest.approx(
        stats.binomtest(ones, count).proportion_ci()
    )


def test_on_many_tasks_it_is_the_usual_interval():
    scores = np.random.default_rng(1).beta(2, 5, 5000)
    usual = stats.ttest_1samp(scores, 0).confidence_interval()
    assert intervals.of_scores(scores) == pytest.approx(usual, abs=0.0003)


@pytest.mark.parametrize("count", [5, 30, 300])
@pytest.mark.parametrize("tries", [0.05, 0.5, 1])
def test_it_covers_the_true_mean_even_of_a_model_that_mostly_scores_0(count, tries):
    random, true_mean = np.random.default_rng(2), tries * 0.4
    samples = random.beta(2, 3, (1000, count)) * (random.random((1000, count)) < tries)
    assert sum(low <= true_mean <= high for low, high in map(intervals.of_scores, samples)) >= 950


@pytest.mark.parametrize("scores", [[0.3], [1e-17, 0], [1e-9] * 9, [1 - 1e-16] * 3, [0.1] * 7])
def test_it_holds_the_mean_and_stays_within_0_and_1(scores):
    low, high = intervals.of_scores(np.array(scores, float))
    assert 0 <= low <= np.mean(scores) <= high <= 1


def test_differences_get_students_paired_interval():
    ours, theirs = np.random.default_rng(3).random((2, 12))
    expected = stats.ttest_rel(ours, theirs).confidence_interval()
    assert intervals.of_differences(ours - theirs) == pytest.approx(expected)


@pytest.mark.parametrize("differences", [[0.5], [0.0] * 9])
def test_a_single_task_or_nothing_but_ties_gets_none(differences):
    assert intervals.of_differences(np.array(differences)) is None


@pytest.mark.parametrize("count", [2, 5, 6, 18])
@pytest.mark.parametrize("gap", [1, 0.1, -0.3])
def test_equal_differences_settle_a_lead_when_a_sign_test_does(count, gap):
    low, high = intervals.of_differences(np.full(count, float(gap)))
    assert -1 <= low <= gap <= high <= 1
    assert (low * high > 0) == (stats.binomtest(count, count).pvalue < 0.05)
