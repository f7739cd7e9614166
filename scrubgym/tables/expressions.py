"""The language of formulas and conditions: arithmetic on whole columns at once.

An expression is parsed as Python and interpreted here, and never passed to `eval`. The module needs
only NumPy, so a program that runs without scrubgym can include it.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_FLOOR, Context, Decimal, localcontext
from functools import reduce
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["number", "date", "text", "condition"]
Values = NDArray[Any]

_HOW = (
    "A formula has `column names` in backticks, numbers, + - * / // %, brackets, and functions "
    "such as round(x, 2), month(date) and days(start, end)."
)
_MAX_DEPTH = 200
_EPOCH = datetime(1970, 1, 1)
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|`([^`]*)`""")

_SPANS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
DATE_PARTS = ("year", "quarter", "month", "day", "weekday", "hour", "minute", "second")
FUNCTIONS: dict[str, tuple[Kind, ...]] = {
    **dict.fromkeys(("abs", "floor", "ceil"), ("number",)),
    **dict.fromkeys(("round", "min", "max"), ("number", "number")),
    **dict.fromkeys(DATE_PARTS, ("date",)),
    **dict.fromkeys(_SPANS, ("date", "date")),
}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: lambda a, b: _floor(a / b),
    ast.Mod: lambda a, b: a - b * _floor(a / b),
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_INVERSES: dict[type, type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
}


class ExpressionError(ValueError):
    """Text that is not a formula or a condition. The message says why."""


class Expression:
    """A formula, which gives numbers, or with `kind="condition"` a condition, which gives 1 or 0.

    Either gives NaN in a row where a value that it needs is missing.
    """

    def __init__(self, text: str, kind: Kind = "number") -> None:
        self.kinds: dict[str, Kind] = {}
        """The columns that it reads, and what their use shows each of them to hold."""
        self.labels: list[tuple[str, str]] = []
        """Each text column with a value that it is compared with."""
        self._tested: list[str] = []
        self._is_condition = kind == "condition"
        try:
            self.tree = _parsed(text)
            self._check(self.tree, kind, 0)
        except (SyntaxError, RecursionError, MemoryError):
            raise ExpressionError(_HOW + " Equality is written ==." * ("=" in text)) from None
        self.untyped = [name for name in self._tested if name not in self.kinds]
        """The columns that it only tests with `empty`. They may hold anything, and come as text."""
        self.kinds.update(dict.fromkeys(self.untyped, "text"))

    def evaluate(
        self, columns: Mapping[str, Values], offsets: Mapping[str, Values] | None = None
    ) -> NDArray[np.float64]:
        """Return the value for each row, or one value if the expression reads no column.

        Numbers are float64 and dates are float64 seconds since 1970 on the local clock, with NaN
        for a missing one. Text is an object array, with None. `offsets` has the seconds by which
        any column of zoned times is ahead of UTC.
        """
        with np.errstate(all="ignore"):
            evaluation = _Evaluation(columns, offsets or {}, np.float64)
            result = (evaluation.truth if self._is_condition else evaluation.value)(self.tree)
        return np.where(np.isfinite(result), result, np.nan)

    def evaluate_exactly(
        self, columns: Mapping[str, Values], offsets: Mapping[str, Values] | None = None
    ) -> Values:
        """Evaluate a formula more slowly, on object arrays of Decimal in place of floats."""
        with localcontext(Context(prec=200, traps=[])):
            return np.asarray(_Evaluation(columns, offsets or {}, Decimal).value(self.tree), object)

    def text(self, names: Mapping[str, str] | None = None) -> str:
        """Return the expression with every column in backticks, renamed if `names` is given."""
        return written(self.tree, names)

    def as_python(self, operand: str) -> str:
        """Return the text with each column written as `operand`, such as `table[{!r}]`."""
        return _unparsed(self.tree, operand.format)

    def solved_for(self, name: str, result: str) -> str | None:
        """Return the formula for an input, given that this one's value is the column `result`.

        There is one only if the input appears once, and under + - * and / alone.
        """
        node: ast.expr = self.tree
        other: ast.expr = ast.Name(result)
        if _uses(node, name) != 1:
            return None
        while isinstance(node, ast.BinOp) and (inverse := _INVERSES.get(type(node.op))):
            left, op, right = node.left, node.op, node.right
            if _uses(left, name):
                node, other = left, ast.BinOp(other, inverse(), right)
            elif isinstance(op, ast.Add | ast.Mult):
                node, other = right, ast.BinOp(other, inverse(), left)
            else:
                node, other = right, ast.BinOp(left, op, other)
        return written(other) if isinstance(node, ast.Name) else None

    def _check(self, node: ast.expr, kind: Kind, depth: int) -> None:
        """Refuse what the language lacks, and note what each column is used as."""
        if depth > _MAX_DEPTH:
            raise ExpressionError(f"An expression may nest {_MAX_DEPTH} levels deep.")
        for child, wanted in self._children(node, kind):
            self._check(child, wanted, depth + 1)

    def _children(self, node: ast.expr, kind: Kind) -> list[tuple[ast.expr, Kind]]:
        match node:
            case ast.Name(name):
                used: Kind = "text" if kind == "condition" else kind
                if self.kinds.setdefault(name, used) != used:
                    raise ExpressionError(f"`{name}` is used as {self.kinds[name]} and as {used}.")
                self.labels += [(name, "true")] * (kind == "condition")
                return []
            case ast.Constant() if kind == _kind_of(node):
                return []
        if kind == "number" and (children := _parts_of_number(node)):
            return children
        match node if kind == "condition" else None:
            case ast.Call(ast.Constant("empty"), [ast.Name(name)], []):
                self._tested.append(name)
                return []
            case ast.UnaryOp(ast.Not(), operand):
                return [(operand, kind)]
            case ast.BoolOp(_, values):
                return [(value, kind) for value in values]
            case ast.Compare(left, [op], [right]) if sides := _sides(op, right):
                shared: Kind = next(filter(None, map(_kind_of, (*sides, left))), "number")
                if shared != "text" or isinstance(op, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
                    if shared == "text" and isinstance(left, ast.Name):
                        texts = (side.value for side in sides if isinstance(side, ast.Constant))
                        self.labels += [(left.id, str(text)) for text in texts]
                    return [(side, shared) for side in (left, *sides)]
        raise ExpressionError(f"{written(node)[:80]} is not a {kind}. {_HOW}")


def written(node: ast.expr, names: Mapping[str, str] | None = None) -> str:
    """Return a part of an expression as text."""
    return _unparsed(node, lambda name: f"`{names[name] if names else name}`")


def _unparsed(node: ast.expr, operand: Callable[[str], str]) -> str:
    def copied(part: Any) -> Any:
        if isinstance(part, ast.Name):
            return ast.Name(operand(part.id))
        if isinstance(part, list):
            return list(map(copied, part))
        if not isinstance(part, ast.AST):
            return part
        fields = {name: copied(value) for name, value in ast.iter_fields(part)}
        if isinstance(part, ast.Call):
            fields["func"] = ast.Name(fields["func"].value)
        return type(part)(**fields)

    return ast.unparse(copied(node))


def _parsed(text: str) -> ast.expr:
    """Return a tree in which every Name is a column, and a function's name is a Constant."""
    quoted: dict[str, str] = {}

    def identifier(match: re.Match[str]) -> str:
        quoted[name := f"_quoted{len(quoted)}"] = match[2]
        return match[1] or f" {name} "

    class Resolver(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node.id in ("true", "false"):
                return ast.Constant(node.id)
            return ast.Name(quoted.get(node.id, node.id))

        def visit_Call(self, node: ast.Call) -> ast.AST:
            if not isinstance(node.func, ast.Name):
                raise SyntaxError
            node.func = ast.Constant(node.func.id)
            return self.generic_visit(node)

    try:
        source = ast.parse(_QUOTED.sub(identifier, text).strip(), mode="eval")
    except ValueError:  # The text has a NUL or a lone surrogate.
        raise SyntaxError from None
    tree: ast.expr = Resolver().visit(source.body)
    return tree


def _parts_of_number(node: ast.expr) -> list[tuple[ast.expr, Kind]]:
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            return [(operand, "number")]
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return [(left, "number"), (right, "number")]
        case ast.IfExp(test, body, otherwise):
            return [(test, "condition"), (body, "number"), (otherwise, "number")]
        case ast.Call(ast.Constant(str(name)), args, []) if name in FUNCTIONS:
            if len(args) != len(FUNCTIONS[name]) and (name, len(args)) != ("round", 1):
                raise ExpressionError(f"{name} takes ({', '.join(FUNCTIONS[name])}).")
            return list(zip(args, FUNCTIONS[name], strict=False))
    return []


def _uses(node: ast.expr, name: str) -> int:
    return sum(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))


def _sides(op: ast.cmpop, right: ast.expr) -> list[ast.expr]:
    """Return what the left side of a comparison is compared with, or nothing if it is malformed."""
    if isinstance(op, ast.In | ast.NotIn):
        return right.elts if isinstance(right, ast.List | ast.Tuple) else []
    return [right] if type(op) in _COMPARISONS else []


def _kind_of(node: ast.expr) -> Kind | None:
    if not isinstance(node, ast.Constant):
        return None
    if isinstance(node.value, str):
        return "text" if _seconds(node.value) is None else "date"
    return "number" if type(node.value) in (int, float) else None


def _seconds(text: str) -> int | None:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?", text):
        return None
    try:
        return int((datetime.fromisoformat(text) - _EPOCH).total_seconds())
    except ValueError:
        return None


def _floor(values: Any) -> Any:
    if np.asarray(values).dtype == object:
        return np.frompyfunc(lambda value: value.to_integral_value(ROUND_FLOOR), 1, 1)(values)
    # 0.3 / 0.1 is just under 3 in floats.
    return np.floor(values + np.minimum(np.abs(values) * 1e-14, 1e-3))


def _missing(values: Any) -> Any:
    values = np.asarray(values)
    if values.dtype != object:
        return values != values
    return (values != values) | np.equal(values, np.array(None))


def _date_part(part: str, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    whole = np.nan_to_num(seconds).astype(np.int64)
    days = (whole // 86_400).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    parts: dict[str, Callable[[], Values]] = {
        "year": lambda: months.astype(np.int64) // 12 + 1970,
        "quarter": lambda: months.astype(np.int64) % 12 // 3 + 1,
        "month": lambda: months.astype(np.int64) % 12 + 1,
        "day": lambda: (days - months).astype(np.int64) + 1,
        "weekday": lambda: (whole // 86_400 + 3) % 7 + 1,  # 1970 began on a Thursday.
        "hour": lambda: whole // 3600 % 24,
        "minute": lambda: whole // 60 % 60,
        "second": lambda: whole % 60,
    }
    return np.where(np.isnan(seconds), np.nan, parts[part]())


@dataclass
class _Evaluation:
    columns: Mapping[str, Values]
    offsets: Mapping[str, Values]
    number: Callable[[Any], Any]
    """The type of the numbers: float64 or Decimal. Truth values are always floats."""

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return self.columns[name]
            case ast.Constant(str(text)):
                return text if (seconds := _seconds(text)) is None else self.number(seconds)
            case ast.Constant(number):
                return self.number(str(number))
            case ast.UnaryOp(ast.USub(), operand):
                return -self.value(operand)
            case ast.BinOp(left, op, right):
                return _OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.IfExp(test, body, otherwise):
                holds = self.truth(test)
                chosen = np.where(holds == 1, self.value(body), self.value(otherwise))
                return np.where(np.isnan(holds), self.number("nan"), chosen)
        assert isinstance(node, ast.Call)
        assert isinstance(node.func, ast.Constant)
        return self._call(str(node.func.value), node.args)

    def truth(self, node: ast.expr) -> Any:
        """Return 1, 0 or NaN for each row. As in SQL, `false and unknown` is false."""
        match node:
            case ast.Name():
                cells = self.value(node)
                return np.select([cells == "true", cells == "false"], [1.0, 0.0], np.nan)
            case ast.Call(_, [column]):
                return _missing(self.value(column)) * 1.0
            case ast.UnaryOp(_, operand):
                return 1 - self.truth(operand)
            case ast.BoolOp(joiner, values):
                parts = [np.nan_to_num(self.truth(value), nan=0.5) for value in values]
                joined = reduce(np.minimum if isinstance(joiner, ast.And) else np.maximum, parts)
                return np.where(joined == 0.5, np.nan, joined)
        assert isinstance(node, ast.Compare)
        (op,), ours = node.ops, self._compared(node.left)
        sides = [self._compared(side) for side in _sides(op, node.comparators[0])]
        compare: Callable[[Any, Any], Any] = _COMPARISONS.get(type(op), operator.eq)
        holds = reduce(np.logical_or, (compare(ours, theirs) for theirs in sides))
        unknown = reduce(np.logical_or, [_missing(side) for side in (ours, *sides)])
        return np.where(unknown, np.nan, holds != isinstance(op, ast.NotIn))

    def _compared(self, node: ast.expr) -> Any:
        """Round away the error of floats, so that 0.1 + 0.2 == 0.3."""
        values = self.value(node)
        return np.round(values, 9) if np.asarray(values).dtype == np.float64 else values

    def _call(self, name: str, args: list[ast.expr]) -> Any:
        first, *rest = map(self.value, args)
        if name in DATE_PARTS:
            parts = _date_part(name, np.asarray(first, np.float64))
            return np.frompyfunc(Decimal, 1, 1)(parts) if self.number is Decimal else parts
        if name in _SPANS:
            ahead = [self.offsets.get(getattr(arg, "id", ""), 0) for arg in args]
            return (rest[0] - ahead[1] - first + ahead[0]) / _SPANS[name]
        if name == "round":  # Halves go away from zero.
            scale = self.number(10) ** rest[0] if rest else 1
            rounded = _floor(abs(first) * scale + self.number("0.5")) / scale
            return np.where(first < 0, -rounded, rounded)
        if name in ("min", "max"):
            chosen = np.where((first < rest[0]) == (name == "min"), first, rest[0])
            return np.where(_missing(first) | _missing(rest[0]), self.number("nan"), chosen)
        if name == "abs":
            return abs(first)
        return _floor(first) if name == "floor" else -_floor(-first)
