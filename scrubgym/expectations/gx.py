"""The one module that imports Great Expectations, which takes seconds. Import it late."""

import html
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scrubgym.core.bundle import Expectation
from scrubgym.errors import ScrubgymError
from scrubgym.expectations.matching import meeting

# Great Expectations reads this while it is imported.
os.environ["GX_ANALYTICS_ENABLED"] = "false"

import great_expectations as gx
from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.exceptions.exceptions import GreatExpectationsError
from great_expectations.execution_engine.pandas_execution_engine import PandasExecutionEngine
from great_expectations.expectations import core
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.expectations.metrics.map_metric_provider.column_condition_partial import (
    column_condition_partial,
)
from great_expectations.expectations.metrics.map_metric_provider.column_map_metric_provider import (
    ColumnMapMetricProvider,
)
from great_expectations.render.renderer.page_renderer import ValidationResultsPageRenderer
from great_expectations.render.view.view import DefaultJinjaPageView
from great_expectations.validator.exception_info import ExceptionInfo
from great_expectations.validator.validation_statistics import calc_validation_statistics

_RESULT_FORMAT = {
    "result_format": "COMPLETE",
    "partial_unexpected_count": 0,
    "exclude_unexpected_values": True,
    "return_unexpected_index_query": False,
}
_MAX_ERROR_LENGTH = 300
_LOOK_ALIKES = str.maketrans('<>"', "‹›”")


def _stand_in(class_name: str, *keys: str, match: bool) -> tuple[str, str]:
    """Register a subclass of an expectation that runs its patterns in bounded time.

    `keys` are the arguments that it reads. This returns the types of the two expectations.
    """
    parent = getattr(core, class_name)
    name = f"{parent.map_metric}_in_bounded_time"

    class Metric(ColumnMapMetricProvider):
        condition_metric_name = name
        condition_value_keys = keys

        @column_condition_partial(engine=PandasExecutionEngine)
        def _pandas(cls, column: Any, **kwargs: Any) -> Any:
            return meeting(column, kwargs, match=match)

    # Great Expectations derives an expectation's type from the name of its class.
    body = {"map_metric": name, "__module__": __name__}
    child = type(parent)(f"{parent.__name__}InBoundedTime", (parent,), body)
    return parent.expectation_type, child.expectation_type


_STAND_INS = dict(
    [
        _stand_in("ExpectColumnValuesToMatchRegex", "regex", match=True),
        _stand_in("ExpectColumnValuesToMatchRegexList", "regex_list", "match_on", match=True),
        _stand_in("ExpectColumnValuesToNotMatchRegex", "regex", match=False),
        _stand_in("ExpectColumnValuesToNotMatchRegexList", "regex_list", match=False),
    ]
)


@dataclass(frozen=True)
class Outcome:
    success: bool
    unexpected: Sequence[int] | None
    """The rows that failed. None where the expectation could not run, or is not about rows."""
    error: str | None
    """Why the expectation could not run, if it could not."""


def frame_of(columns: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
    """Build a frame, padding short columns with nulls.

    Text stays `object`, because pair equality fails on `pd.NA`.
    """
    series = {name: pd.Series(values, dtype=values.dtype) for name, values in columns.items()}
    return pd.DataFrame(series, index=np.arange(max(map(len, columns.values()))))


class Validator:
    """Runs expectations on data frames.

    Do not share one between threads: a shared batch definition silently gives wrong results.
    """

    def __init__(self) -> None:
        logging.getLogger("great_expectations").setLevel(logging.ERROR)
        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        asset = context.data_sources.add_pandas("outputs").add_dataframe_asset("lined up")
        self._batches = asset.add_batch_definition_whole_dataframe("whole")

    def validate(self, frame: pd.DataFrame, expectations: Sequence[Expectation]) -> list[Outcome]:
        """Return one outcome for each expectation, in the same order."""
        outcomes = {
            # Results come back in another order, so each carries its position.
            result.expectation_config.meta["position"]: Outcome(
                bool(result.success), result.result.get("unexpected_index_list"), _error_in(result)
            )
            for result in self._run(frame, expectations, _RESULT_FORMAT)
            if result.expectation_config
        }
        return [outcomes[position] for position in range(len(expectations))]

    def data_docs(
        self, title: str, run: str, parts: Sequence[tuple[pd.DataFrame, Sequence[Expectation]]]
    ) -> str:
        """Render a Data Docs page for a suite whose parts each have their own frame."""
        results = [
            _safe_for_html(result) for part in parts for result in self._run(*part, "SUMMARY")
        ]
        statistics = calc_validation_statistics(results)
        validation = ExpectationSuiteValidationResult(
            success=statistics.success,
            results=results,
            suite_name=title.translate(_LOOK_ALIKES),
            statistics=statistics._asdict(),
            meta={
                "great_expectations_version": gx.__version__,
                "run_id": gx.RunIdentifier(run.translate(_LOOK_ALIKES)),
            },
        )
        document = ValidationResultsPageRenderer().render(validation)
        view: Any = DefaultJinjaPageView()
        return str(view.render(document, show_how_to_buttons=False))

    def _run(
        self, frame: pd.DataFrame, expectations: Sequence[Expectation], result_format: Any
    ) -> list[ExpectationValidationResult]:
        suite = gx.ExpectationSuite(
            "suite", [_built(rule, position) for position, rule in enumerate(expectations)]
        )
        batch = self._batches.get_batch({"dataframe": frame})
        return batch.validate(suite, result_format=result_format).results


def _error_in(result: ExpectationValidationResult) -> str | None:
    """Great Expectations catches every exception, and records one or else one for each metric."""
    recorded: Any = result.exception_info or {}
    for each in [recorded] if "raised_exception" in recorded else recorded.values():
        if each["raised_exception"]:
            return " ".join(str(each["exception_message"]).split())[:_MAX_ERROR_LENGTH]
    return None


def _safe_for_html(result: ExpectationValidationResult) -> ExpectationValidationResult:
    """Escape a result, because Data Docs writes the agent's values into its page as raw HTML.

    Data Docs escapes a column's name in some places but not others, so the name gets look-alike
    characters instead.
    """
    result.result, result.exception_info = _escaped(result.result), _escaped(result.exception_info)
    arguments = result.expectation_config.kwargs if result.expectation_config else {}
    if "column" in arguments:
        arguments["column"] = arguments["column"].translate(_LOOK_ALIKES)
    return result


def _escaped(found: Any) -> Any:
    if isinstance(found, str):
        return html.escape(found, quote=False)
    if isinstance(found, ExceptionInfo):
        return _escaped(found.to_json_dict())
    if isinstance(found, dict):
        return {_escaped(key): _escaped(value) for key, value in found.items()}
    if isinstance(found, list | tuple | set):
        return type(found)(map(_escaped, found))
    return found


def _built(rule: Expectation, position: int) -> Any:
    try:
        configuration = ExpectationConfiguration(
            _STAND_INS.get(rule.type, rule.type), dict(rule.kwargs), {"position": position}
        )
        return configuration.to_domain_obj()
    except (GreatExpectationsError, ValueError) as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise ScrubgymError(f"Great Expectations refuses {rule.description}: {cause}") from None
