import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from scrubgym.envs.warehouse.solver.lasso import lasso
from tests.manual import ROOT


def test_a_weight_is_the_fit_less_the_penalty_and_lies_between_0_and_1():
    shifts = sparse.csr_array(np.diag([10.0, 10, 10, 10]))
    weights = lasso(shifts, np.array([8.0, 2, -9, 40]), np.zeros(4), np.full(4, 3.0))
    assert weights == pytest.approx([0.5, 0, 0, 1])


def crowded_fit():
    """Fit 400 overlapping shifts to the sum of the first 10."""
    rng = np.random.default_rng(0)
    shifts = sparse.csr_array(rng.uniform(5, 15, (400, 200)) * (rng.random((400, 200)) < 0.1))
    return lasso(shifts, shifts[:10].sum(axis=0), np.zeros(400), np.full(400, 3.0))


def test_it_finds_the_few_true_shifts_among_many_that_overlap():
    assert np.flatnonzero(crowded_fit() > 0.35).tolist() == list(range(10))


@pytest.mark.slow
def test_the_weights_are_the_same_with_an_older_processors_arithmetic():
    code = f"from {__name__} import crowded_fit; print(crowded_fit().tobytes().hex())"
    older = {**os.environ, "OPENBLAS_CORETYPE": "Nehalem"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=older, text=True)
    assert printed.strip() == crowded_fit().tobytes().hex()
