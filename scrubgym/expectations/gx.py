"""The one module that imports Great Expectations, which takes seconds. Import it late."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scrubgym.errors import ScrubgymError
from scrubgym.model.bundle import Expectation

# Great Expectations reads this while it is imported.
os.environ["GX_ANALYTICS_ENABLED"] = "false"

import great_expectations as gx
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.exceptions.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

_RESULT_FORMAT = {
    "result_format": "COMPLETE",
    "partial_unexpected_count": 0,
    "exclude_unexpected_values": True,
    "return_unexpected_index_query": False,
}


@dataclass(frozen=True)
class Outcome:
    success: bool
    unexpected: Sequence[int] | None
    """The rows that failed. None where the expectation could not run, or is not about rows."""


def frame_of(columns: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
    """Short columns are padded with nulls. Text stays `object`: pair equality fails on `pd.NA`."""
    series = {name: pd.Series(values, dtype=values.dtype) for name, values in columns.items()}
    return pd.DataFrame(series, index=np.arange(max(map(len, columns.values()))))


class Validator:
    """Not to be shared between threads: a shared batch definition gives wrong results, silently."""

    def __init__(self) -> None:
        logging.getLogger("great_expectations").setLevel(logging.ERROR)
        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        asset = context.data_sources.add_pandas("outputs").add_dataframe_asset("lined up")
        self._batches = asset.add_batch_definition_whole_dataframe("whole")

    def validate(self, frame: pd.DataFrame, expectations: Sequence[Expectation]) -> list[Outcome]:
        """One outcome for each expectation, in their order."""
        suite = gx.ExpectationSuite(
            "suite", [_built(rule, position) for position, rule in enumerate(expectations)]
        )
        batch = self._batches.get_batch({"dataframe": frame})
        outcomes = {
            # Results come back in another order, so each carries its position.
            result.expectation_config.meta["position"]: Outcome(
                bool(result.success), result.result.get("unexpected_index_list")
            )
            for result in batch.validate(suite, result_format=_RESULT_FORMAT).results
            if result.expectation_config
        }
        return [outcomes[position] for position in range(len(expectations))]


def _built(rule: Expectation, position: int) -> Any:
    try:
        configuration = ExpectationConfiguration(
            rule.type, dict(rule.kwargs), {"position": position}
        )
        return configuration.to_domain_obj()
    except (GreatExpectationsError, ValueError) as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise ScrubgymError(f"Great Expectations refuses {rule.description}: {cause}") from None
