"""A lasso with weights from 0 to 1, by accelerated projected gradient descent (FISTA).

SciPy's L-BFGS-B fits as well, but it calls BLAS, whose rounding depends on the processor, and it
magnifies the differences. One seed would then give different tasks on different machines.
"""

import numpy as np
from scipy import sparse

from scrubgym.events.table import Array

_STEPS = 300


def lasso(shifts: sparse.csr_array, residual: Array, start: Array, penalties: Array) -> Array:
    """Return the weight of each shift. A penalty is paid for each unit of a shift's length."""
    sizes = np.sqrt((shifts**2).sum(axis=1)).clip(1e-6)
    scaled = sparse.csr_array(shifts / sizes[:, np.newaxis])
    transposed = sparse.csr_array(scaled.T)
    # A shift that overlaps many others takes shorter steps, so that together they cannot overshoot.
    rates = 1 / (abs(scaled) @ abs(transposed).sum(axis=1)).clip(1)
    strengths = ahead = start * sizes
    for step in range(_STEPS):
        slope = penalties - scaled @ (residual - transposed @ ahead)
        previous, strengths = strengths, (ahead - rates * slope).clip(0, sizes)
        ahead = strengths + step / (step + 3) * (strengths - previous)
    weights: Array = strengths / sizes
    return weights
