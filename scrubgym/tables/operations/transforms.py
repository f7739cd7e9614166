"""Operations on labels, and the scalings and encodings that a brief can request."""

from scrubgym.core.limits import MAX_COLUMNS
from scrubgym.errors import ActionError
from scrubgym.tables.operations.base import Operation, OperationContext, TextMap
from scrubgym.tables.table import Table
from scrubgym.tables.text import fold
from scrubgym.tables.transforms import Encoding, EncodingMethod, Scaling, ScalingMethod

_MAX_ONE_HOT_LABELS = 50


class HandleCategories(Operation):
    guide = (
        "maps spellings to the stated labels, ignoring case. "
        "mapping: {wrong: right}; encoding: label|one_hot"
    )

    mapping: TextMap | None = None
    encoding: EncodingMethod | None = None

    def apply(self, context: OperationContext) -> Table:
        table = context.table
        if (mapping := self.mapping) is not None:
            table = context.rewritten(lambda value: mapping.get(value, value))
        elif self.encoding is None:
            labels = {fold(label): label for label in context.column.labels or ()}
            table = context.rewritten(lambda value: labels.get(fold(value), value))
        return self._encoded(context, table, self.encoding) if self.encoding else table

    def _encoded(self, context: OperationContext, table: Table, method: EncodingMethod) -> Table:
        name = context.column.name
        requested = (
            t for t in context.rules.transforms if t.column == name and isinstance(t, Encoding)
        )
        labels = next((t.labels for t in requested), context.column.labels)
        encoding = Encoding(name, method, labels or tuple(sorted(set(filter(None, table[name])))))
        if method == "one_hot":
            if not 0 < len(encoding.labels) <= _MAX_ONE_HOT_LABELS:
                raise ActionError(f"One-hot encoding takes 1 to {_MAX_ONE_HOT_LABELS} labels.")
            if len(table.columns) > 2 * MAX_COLUMNS or max(map(len, encoding.outputs)) > 400:
                raise ActionError("The table would get too many columns, or too long a name.")
            if taken := [output for output in encoding.outputs if output in table.columns]:
                raise ActionError(f"There is a column `{taken[0]}` already.")
        return encoding.applied(table)


class Standardize(Operation):
    guide = "scales a number column, as the brief requests. method: zscore|minmax"

    method: ScalingMethod | None = None

    def apply(self, context: OperationContext) -> Table:
        column = context.number_column()
        for scaling in context.rules.transforms:
            requested = isinstance(scaling, Scaling) and scaling.column == column.name
            if requested and self.method in (None, scaling.method):
                return scaling.applied(context.table)
        if fitted := Scaling.fitted(column, context.given, self.method or "zscore"):
            return fitted.applied(context.table)
        raise ActionError(
            f"The valid values of `{column.name}` do not vary, so it cannot be scaled."
        )
