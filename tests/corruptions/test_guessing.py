from itertools import product

import numpy as np

from scrubgym.corruptions.tables.guessing import EvenOdds
from scrubgym.tables.columns import Column
from scrubgym.tables.table import cells_of


def test_only_a_value_that_fills_over_half_of_the_cells_is_kept_from_being_lost():
    column = Column("n", "int", if_lost="empty")
    for size in range(1, 7):
        for values in product(["1", "2", "3", None], repeat=size):
            filled = size - values.count(None)
            is_common = values[0] is not None and 2 * values.count(values[0]) > filled
            assert EvenOdds(column, cells_of(values)).allowed(np.array([0]))[0] != is_common
