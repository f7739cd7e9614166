"""How a recipe declares a column: its rules, and how its clean values are drawn."""

from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from scrubgym.core.regexes import python_regex
from scrubgym.recipes.spec import Label, OneOrMore, Spec, SpecError, doc
from scrubgym.tables import dates
from scrubgym.tables.columns import Column, Entry, FillPolicy, bound_of
from scrubgym.tables.rules.declaration import Declaration, FormulaText
from scrubgym.tables.rules.kinds.after import AfterDeclaration
from scrubgym.tables.rules.kinds.formula import FormulaDeclaration
from scrubgym.tables.rules.kinds.lookup import LookupDeclaration
from scrubgym.tables.rules.kinds.reference import ReferenceDeclaration
from scrubgym.tables.text import fold

MAX_LABELS = 200
_ENTRY = "How labels are entered. Typed ones get only keyboard typos, and picked ones none."

# These are the providers whose values depend on neither the clock nor the time zone.
Fake = Literal[
    "name", "first_name", "last_name", "email", "user_name", "job", "company", "catch_phrase",
    "street_address", "street_name", "city", "country", "postcode", "phone_number",
    "url", "domain_name", "ipv4", "uuid4", "iban", "license_plate",
    "color_name", "word", "sentence",
]  # fmt: skip


def _regex(pattern: str) -> str:
    try:
        python_regex(pattern)
    except ValueError as error:
        raise ValueError(f"this is not a regular expression that can be used: {error}") from None
    return pattern


def _moment(value: Any) -> str:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError(f"write {value!r} as YYYY-MM-DD or YYYY-MM-DD HH:MM:SS") from None
    if moment.tzinfo or moment.year < 1000:
        raise ValueError("use a four-digit year, and no time zone")
    return str(moment.date() if len(str(value)) <= len("YYYY-MM-DD") else moment)[:19]


def _zone(zone: str) -> str:
    if not dates.ZONE.fullmatch(zone):
        raise ValueError(f"write {zone!r} as Z, or as an offset such as +01:00")
    return zone.replace("+00:00", "Z")


Pattern = Annotated[str, Field(max_length=500), AfterValidator(_regex)]
Layouts = Annotated[OneOrMore, AfterValidator(lambda given: tuple(map(dates.check_format, given)))]
Zone = Annotated[str, AfterValidator(_zone)]
Moment = Annotated[str, BeforeValidator(_moment)]
Number = Annotated[Decimal, Field(gt=-(10**20), lt=10**20), WithJsonSchema({"type": "number"})]
IfLost = Annotated[
    FillPolicy | None, BeforeValidator(lambda policy: "empty" if policy == "null" else policy)
]


class ColumnSpec(Spec):
    nullable: float = doc("The share of cells that are empty in the clean data.", 0, ge=0, lt=1)
    if_lost: IfLost = doc("What the answer holds where a fault destroyed a value for good.")
    trim: bool = doc("The `source` file pads these cells, so drop stray whitespace.", False)
    empty_as: OneOrMore = doc("How the `source` file writes an empty cell, such as N/A.", ())

    @model_validator(mode="after")
    def _check_policy(self) -> Self:
        if self.nullable and self.if_lost not in (None, "empty"):
            message = "in a nullable column a lost value looks like an empty one; use `empty`."
            raise SpecError(message, "if_lost")
        if self.if_lost in ("median", "mean") and not isinstance(self, NumberSpec):
            raise SpecError(
                f"only numbers have a {self.if_lost}; use mode, empty or drop.", "if_lost"
            )
        if self.if_lost in ("median", "mean", "mode") and getattr(self, "unique", False):
            raise SpecError("a unique column cannot be filled alike; use empty or drop.", "if_lost")
        return self

    @property
    def policy(self) -> FillPolicy | None:
        return "empty" if self.nullable else self.if_lost

    def rule(self, name: str) -> Column:
        """What each cell obeys. A `ref` or a `lookup` gets its type later, from its declaration."""
        return Column(name, "text", if_lost=self.policy)

    def declarations(self, name: str) -> tuple[Declaration, ...]:
        """The entries of the table's `rules` that this column's own keys are short for."""
        return ()


class IdSpec(ColumnSpec):
    """A unique code. The table's first one is its key."""

    type: Literal["id"]
    pattern: Pattern | None = doc("By default, three letters of the table's name and a number.")

    @property
    def unique(self) -> bool:
        return True

    def rule(self, name: str) -> Column:
        return Column(name, "id", pattern=self.pattern, unique=True, if_lost=self.policy)


def id_pattern(table: str, rows: int) -> str:
    """The pattern of an id that declares none. It has room for ten times the rows."""
    letters = "".join(c for c in table.upper() if c.isascii() and c.isalpha())
    return rf"{letters[:3] or 'ID'}-\d{{{max(5, len(str(rows)) + 1)}}}"


class TextSpec(ColumnSpec):
    type: Literal["text"]
    fake: Fake | None = doc("The Faker provider to draw from. It replaces a `source`'s values.")
    pattern: Pattern | None = doc("A regular expression. Without `fake`, values are drawn from it.")
    patterns: dict[str, Pattern] = doc("The `pattern` for each locale that has its own.", {})
    case: Literal["lower", "upper"] | None = None
    unique: bool = False
    locale: str | None = doc("A Faker locale for this column alone.")

    def rule(self, name: str) -> Column:
        return Column(
            name,
            "text",
            pattern=self.pattern,
            case=self.case,
            unique=self.unique,
            if_lost=self.policy,
        )


class ChoiceSpec(ColumnSpec):
    type: Literal["choice"]
    values: tuple[Label, ...] = doc("The labels.", (), max_length=MAX_LABELS)
    weights: tuple[Annotated[float, Field(gt=0, allow_inf_nan=False)], ...] = doc(
        "How common each label is.", ()
    )
    fake: Fake | None = doc("Draw each task's labels from this Faker provider.")
    count: int = doc("How many labels `fake` gives.", 5, ge=2, le=MAX_LABELS)
    locale: str | None = doc("A Faker locale for this column alone.")
    entry: Entry | None = doc(_ENTRY)

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if bool(self.values) == bool(self.fake):
            raise SpecError("give either `values` or `fake`.")
        if len(set(map(fold, self.values))) < len(self.values):
            raise SpecError("two labels differ in nothing, or in letter case alone.", "values")
        if self.weights and len(self.weights) != (labels := len(self.values) or self.count):
            raise SpecError(f"give one weight for each of the {labels} labels.", "weights")
        if sum(self.weights) == float("inf"):
            raise SpecError("their sum is too large. Only their ratios matter.", "weights")
        return self

    def rule(self, name: str) -> Column:
        return Column(
            name, "choice", values=self.values or None, if_lost=self.policy, entry=self.entry
        )


class NumberSpec(ColumnSpec):
    type: Literal["int", "float", "money"]
    min: Number | None = None
    max: Number | None = None
    decimals: int | None = doc("2 by default for float and money.", ge=0, le=15)
    unit: Label | None = doc("Such as kg, or a currency code for money.")
    unique: bool = False
    distribution: Literal["uniform", "normal", "lognormal", "exponential"] = "uniform"
    mean: Number | None = doc("By default the middle of the range, or its first fifth if skewed.")
    sd: Annotated[Number, Field(gt=0)] | None = doc("For normal and lognormal.")
    sum: tuple[str, ...] = doc("This column is the sum of these.", ())
    product: tuple[str, ...] = doc("This column is the product of these.", ())
    formula: FormulaText | None = doc("This column is worked out by this formula.")
    written_as: Literal["1,234.5", "1.234,5"] | None = doc("How the `source` file writes numbers.")

    @model_validator(mode="after")
    def _check_numbers(self) -> Self:
        if self.type == "int" and self.decimals:
            raise SpecError("an int has no decimals; use `type: float`.", "decimals")
        if sum(map(bool, (self.formula, self.sum, self.product))) > 1:
            raise SpecError("give only one of `formula`, `sum` and `product`.")
        if self.operands and (
            len(self.operands) < 2 or len(set(self.operands)) < len(self.operands)
        ):
            raise SpecError(
                "name at least two columns, each once.", "sum" if self.sum else "product"
            )
        for key, bound in (("min", self.min), ("max", self.max)):
            if bound is not None and bound.scaleb(self.places) % 1:
                raise SpecError(f"{bound} has more than the column's {self.places} decimals.", key)
        if self.min is not None and self.max is not None:
            if self.min > self.max:
                raise SpecError(f"min ({self.min}) is above max ({self.max}); swap them.", "min")
            if self.mean is not None and not self.min < self.mean < self.max:
                raise SpecError("the mean must lie between min and max.", "mean")
        return self

    @property
    def places(self) -> int:
        return 0 if self.type == "int" else 2 if self.decimals is None else self.decimals

    @property
    def operands(self) -> tuple[str, ...]:
        return self.sum or self.product

    def declarations(self, name: str) -> tuple[Declaration, ...]:
        if self.formula:
            return (FormulaDeclaration(column=name, formula=self.formula),)
        if not self.operands:
            return ()
        return (FormulaDeclaration(column=name, sum=self.sum, product=self.product),)

    def rule(self, name: str) -> Column:
        return Column(
            name,
            self.type,
            min=bound_of(self.min),
            max=bound_of(self.max),
            decimals=self.places or None,
            unit=self.unit,
            unique=self.unique,
            if_lost=self.policy,
        )


class BoolSpec(ColumnSpec):
    type: Literal["bool"]
    share: float = doc("The share of cells that are true.", 0.5, gt=0, lt=1)
    written_as: tuple[Label, Label] | None = doc("How the `source` file writes true and false.")

    def rule(self, name: str) -> Column:
        return Column(name, "bool", if_lost=self.policy)


class DateSpec(ColumnSpec):
    type: Literal["date", "datetime"]
    min: Moment | None = None
    max: Moment | None = None
    after: str | None = doc("A date that this one is never before: `column` or `table.column`.")
    within: int | None = doc("Draw it at most this many days after `after`.", ge=0, le=100_000)
    unique: bool = False
    zone: Zone | None = doc("Times have a zone. Drawn ones get this one: Z, or such as +01:00.")
    written_as: Layouts = doc("How the `source` file writes dates, such as %d/%m/%Y.", ())

    @model_validator(mode="after")
    def _check_dates(self) -> Self:
        if self.min and self.max and self.min > self.max:
            raise SpecError(f"min ({self.min}) is after max ({self.max}); swap them.", "min")
        if self.within is not None and not self.after:
            raise SpecError("`within` counts from `after`, which is missing.", "within")
        if self.zone and self.type == "date":
            raise SpecError("a date has no zone; use `type: datetime`.", "zone")
        if self.type == "datetime" and len({"%z" in layout for layout in self.written_as}) > 1:
            raise SpecError("either every layout has the zone %z, or none has.", "written_as")
        return self

    def rule(self, name: str) -> Column:
        low, high = self._bound(self.min, time.min), self._bound(self.max, time(23, 59, 59))
        zoned = self.type == "datetime" and (self.zone or "%z" in "".join(self.written_as))
        column = Column(name, self.type, low, high, unique=self.unique, if_lost=self.policy)
        return replace(column, zoned=True) if zoned else column

    def declarations(self, name: str) -> tuple[Declaration, ...]:
        if not self.after:
            return ()
        return (AfterDeclaration(column=name, after=self.after, within=self.within),)

    def _bound(self, moment: str | None, clock: time) -> str | None:
        if moment is None or self.type == "date":
            return moment and moment[:10]
        return moment if " " in moment else str(datetime.combine(date.fromisoformat(moment), clock))


class RefSpec(ColumnSpec):
    """The key of a row in another table, which the agent gets as context."""

    type: Literal["ref"]
    to: str = Field(description="The table.")

    def declarations(self, name: str) -> tuple[Declaration, ...]:
        return (ReferenceDeclaration(column=name, to=self.to),)


class LookupSpec(ColumnSpec):
    """A value that follows from another column's."""

    type: Literal["lookup"]
    of: str = Field(description="A label column with `map`, or a `ref` column with `take`.")
    map: dict[Label, Label] = doc("The value for each label.", {}, max_length=MAX_LABELS)
    take: str | None = doc("The column to take from the row that `of` refers to.")
    entry: Entry | None = doc(_ENTRY)

    def rule(self, name: str) -> Column:
        return Column(name, "text", if_lost=self.policy, entry=self.entry)

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if bool(self.map) == bool(self.take):
            raise SpecError("give either `map` or `take`.")
        return self

    def declarations(self, name: str) -> tuple[Declaration, ...]:
        return (LookupDeclaration(column=name, of=(self.of,), map=self.map, take=self.take),)


AnyColumn = Annotated[
    IdSpec | TextSpec | ChoiceSpec | NumberSpec | BoolSpec | DateSpec | RefSpec | LookupSpec,
    Field(discriminator="type"),
]
