"""A `tasks` entry of the tabular family."""

from typing import Literal

from scrubgym.errors import suggest
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.spec import SpecError, doc
from scrubgym.recipes.table_tasks import TableTaskSpec
from scrubgym.tables.rules import Rules
from scrubgym.tables.transforms import Method

MAX_ENCODED_LABELS = 20


class TabularSpec(TableTaskSpec):
    env: Literal["tabular"] = "tabular"
    transforms: dict[str, Method] | None = doc(
        "Scalings and encodings to request, by column. A drawn hard task gets two."
    )
    whole: bool = doc("For a table with `dirty`: all its rows, in order, as one task.", False)

    @property
    def is_single(self) -> bool:
        return self.whole

    def is_pair(self, dataset: Dataset) -> bool:
        source, name = self.subjects(dataset)[0]
        return source.tables[name].dirty is not None

    def check(self, dataset: Dataset) -> None:
        super().check(dataset)
        self._check_transforms(dataset)
        self._check_pair(dataset)

    @property
    def _names_columns(self) -> bool:
        return bool(self.transforms) or super()._names_columns

    def _check_transforms(self, dataset: Dataset) -> None:
        source, name = self.subjects(dataset)[0]
        for column, method in (self.transforms or {}).items():
            if column not in (possible := transformable(source.rules[name], method)):
                message = f"{method} cannot be requested for {column!r}. {suggest('', possible)}"
                raise SpecError(message, "transforms", column)

    def _check_pair(self, dataset: Dataset) -> None:
        shaping = ("level", "columns", "vary", "corruptions", "kinds", "rate", "unstated")
        refused = (*shaping, "transforms", *("rows",) * self.whole)
        if not self.is_pair(dataset):
            if self.whole:
                raise SpecError(
                    "`whole` is for a table with `dirty`; otherwise set `rows`.", "whole"
                )
        elif given := [key for key in refused if getattr(self, key)]:
            raise SpecError(f"a pair's errors are real, so `{given[0]}` cannot apply.", given[0])


SPEC = TabularSpec


def transformable(rules: Rules, method: Method) -> list[str]:
    """Only a column that no other rule involves can be scaled or encoded."""
    free = [column for column in rules.columns if rules.is_free(column.name)]
    if method in ("zscore", "minmax"):
        return [column.name for column in free if column.is_number]
    return [
        column.name
        for column in free
        if column.type == "choice"
        and len(labels := column.values or ()) <= MAX_ENCODED_LABELS
        and not any(
            label.isdigit() or f"{column.name}_{label}" in rules.by_name for label in labels
        )
    ]
