"""The operations that change a table. They see the public half only."""

from collections.abc import Mapping

from scrubgym.envs.tabular.operations.base import Operation
from scrubgym.envs.tabular.operations.copies import Deduplicate, RemoveDuplicates
from scrubgym.envs.tabular.operations.corrections import CorrectValues
from scrubgym.envs.tabular.operations.formats import CorrectTypes, FillDates, TrimStrings
from scrubgym.envs.tabular.operations.losses import FixMissingValues, RemoveOutliers
from scrubgym.envs.tabular.operations.transforms import HandleCategories, Standardize
from scrubgym.model.tables.actions import ActionType

OPERATIONS: Mapping[ActionType, type[Operation]] = {
    "trim_strings": TrimStrings,
    "correct_types": CorrectTypes,
    "fill_dates": FillDates,
    "handle_categories": HandleCategories,
    "remove_outliers": RemoveOutliers,
    "fix_missing_values": FixMissingValues,
    "remove_duplicates": RemoveDuplicates,
    "deduplicate": Deduplicate,
    "correct_values": CorrectValues,
    "standardize": Standardize,
}
