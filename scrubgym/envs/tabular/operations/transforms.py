"""Operations on labels, and the scalings and encodings that a brief can request."""

from scrubgym.envs.tabular.operations.base import Desk, Operation, TextMap
from scrubgym.errors import ActionError
from scrubgym.model.tables.table import Table
from scrubgym.model.tables.text import fold
from scrubgym.model.tables.transforms import Encoding, EncodingMethod, Scaling, ScalingMethod
from scrubgym.recipes.tables import MOST_COLUMNS

_MOST_ONE_HOT_LABELS = 50


class HandleCategories(Operation):
    guide = (
        "maps spellings to the stated labels, ignoring case. "
        "mapping: {wrong: right}; encoding: label|one_hot"
    )

    mapping: TextMap | None = None
    encoding: EncodingMethod | None = None

    def apply(self, desk: Desk) -> Table:
        table = desk.table
        if (mapping := self.mapping) is not None:
            table = desk.rewritten(lambda value: mapping.get(value, value))
        elif self.encoding is None:
            labels = {fold(label): label for label in desk.column.labels or ()}
            table = desk.rewritten(lambda value: labels.get(fold(value), value))
        return self._encoded(desk, table, self.encoding) if self.encoding else table

    def _encoded(self, desk: Desk, table: Table, method: EncodingMethod) -> Table:
        name = desk.column.name
        requested = (
            t for t in desk.rules.transforms if t.column == name and isinstance(t, Encoding)
        )
        labels = next((t.labels for t in requested), desk.column.labels)
        encoding = Encoding(name, method, labels or tuple(sorted(set(filter(None, table[name])))))
        if method == "one_hot":
            if not 0 < len(encoding.labels) <= _MOST_ONE_HOT_LABELS:
                raise ActionError(f"One-hot encoding takes 1 to {_MOST_ONE_HOT_LABELS} labels.")
            if len(table.columns) > 2 * MOST_COLUMNS or max(map(len, encoding.outputs)) > 400:
                raise ActionError("The table would get too many columns, or too long a name.")
            if taken := [output for output in encoding.outputs if output in table.columns]:
                raise ActionError(f"There is a column `{taken[0]}` already.")
        return encoding.applied(table)


class Standardize(Operation):
    guide = "scales a number column, as the brief requests. method: zscore|minmax"

    method: ScalingMethod | None = None

    def apply(self, desk: Desk) -> Table:
        column = desk.number_column()
        for scaling in desk.rules.transforms:
            requested = isinstance(scaling, Scaling) and scaling.column == column.name
            if requested and self.method in (None, scaling.method):
                return scaling.applied(desk.table)
        if fitted := Scaling.fitted(column, desk.given, self.method or "zscore"):
            return fitted.applied(desk.table)
        raise ActionError(
            f"The valid values of `{column.name}` do not vary, so it cannot be scaled."
        )
