import pandas as pd
from tab_err import ErrorModel, error_mechanism, error_type
from tab_err.api import mid_level

from benchmarks.side import Figures, timed

_KINDS = {
    error_type.Typo: ("team", "office", "contract"),
    error_type.MissingValue: ("commute", "shift", "age", "hours"),
    error_type.Outlier: ("salary", "height", "rating"),
}


def damage() -> Figures:
    clean = pd.read_csv("survey.csv")
    config = {
        column: [ErrorModel(error_mechanism.ECAR(seed=1), kind(seed=1), 0.05)]
        for kind, columns in _KINDS.items()
        for column in columns
    }
    with timed() as figures:
        _, mask = mid_level.create_errors(clean, config)
    assert mask.to_numpy().sum() == 50_000
    return figures
