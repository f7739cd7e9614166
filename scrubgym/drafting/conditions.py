"""The conditions that a draft finds or imports, and how a recipe's `when` writes them."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from scrubgym.tables import numbers

_LISTS = {"=": "in", "==": "in", "in": "in", "!=": "not in", "<>": "not in", "not in": "not in"}
_ORDERS = ("<", "<=", ">", ">=")


@dataclass(frozen=True)
class Test:
    """A test of one column. Its operator is `empty`, `filled`, `in`, `not in` or an inequality."""

    column: str
    operator: str
    values: tuple[str, ...] = ()

    @classmethod
    def comparing(cls, column: str, operator: str, values: tuple[str, ...]) -> "Test | None":
        """Return the test for an operator of SQL or Python, or None if there is no such test."""
        operator = " ".join(operator.lower().replace("_", " ").split())
        if values and operator in _LISTS:
            return cls(column, _LISTS[operator], values)
        return cls(column, operator, values) if len(values) == 1 and operator in _ORDERS else None

    def text(self, *, of_numbers: bool) -> str:
        name = f"`{self.column}`"
        if not self.values:
            return f"{'not ' * (self.operator == 'filled')}empty({name})"
        literals = [
            v if of_numbers and numbers.NUMBER.fullmatch(v) else json.dumps(v, ensure_ascii=False)
            for v in self.values
        ]
        if len(literals) > 1:
            return f"{name} {self.operator} [{', '.join(literals)}]"
        operator = {"in": "==", "not in": "!="}.get(self.operator, self.operator)
        return f"{name} {operator} {literals[0]}"


@dataclass(frozen=True)
class Condition:
    """Tests that must all pass."""

    tests: tuple[Test, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(test.column for test in self.tests))

    def renamed(self, names: Mapping[str, str]) -> "Condition":
        return Condition(
            tuple(replace(t, column=names.get(t.column, t.column)) for t in self.tests)
        )

    def text(self, number_columns: Collection[str] = ()) -> str:
        return " and ".join(t.text(of_numbers=t.column in number_columns) for t in self.tests)
