"""The operations that change a table. They see the public half only."""

from collections.abc import Mapping

from scrubgym.tables.operations.base import Operation
from scrubgym.tables.operations.corrections import CorrectValues
from scrubgym.tables.operations.decoding import RepairText
from scrubgym.tables.operations.duplicates import Deduplicate, RemoveDuplicates
from scrubgym.tables.operations.formats import CorrectTypes, FillDates, TrimStrings
from scrubgym.tables.operations.missing import FixMissingValues, RemoveOutliers
from scrubgym.tables.operations.transforms import HandleCategories, Standardize

OPERATIONS: Mapping[str, type[Operation]] = {
    "trim_strings": TrimStrings,
    "repair_text": RepairText,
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
