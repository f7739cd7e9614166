"""A `tasks` entry of the tabular family."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, ValidationError, model_validator

from scrubgym.core.limits import MIN_ROWS
from scrubgym.corruptions.tables.base import TableCorruption, table_corruptions
from scrubgym.corruptions.tables.placement import Where
from scrubgym.errors import explain, suggest
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.spec import OneOrMore, Spec, SpecError, doc
from scrubgym.recipes.tables import Span
from scrubgym.recipes.tasks import Domains, TaskSpec, subjects_of
from scrubgym.tables.rules import Aspect, Rules
from scrubgym.tables.transforms import Method

MAX_ENCODED_LABELS = 20


def _known_kind(kind: str) -> str:
    if kind not in table_corruptions():
        raise ValueError(f"there is no corruption {kind!r}. {suggest(kind, table_corruptions())}")
    return kind


Kind = Annotated[str, AfterValidator(_known_kind)]


class CorruptionSpec(Spec):
    """One corruption of a chosen mix. Further keys are the corruption's own options."""

    model_config = ConfigDict(extra="allow")

    kind: Kind
    at: OneOrMore = doc("The columns to damage. By default, one in which it has a witness.", ())
    rate: float = doc("The share of rows that it hits.", 0.05, gt=0, le=1)
    where: Where = "random"
    by: str | None = doc("For `where: by_column`, the column that the faults depend on.")

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        kind = table_corruptions()[self.kind]
        for key in self.model_extra or ():
            if key not in kind.model_fields:
                hint = suggest(key, [*type(self).model_fields, *kind.model_fields])
                raise SpecError(f"unknown key {key!r}. {hint}", key)
        try:
            _ = self.corruption
        except ValidationError as error:
            raise SpecError(
                explain(error, kind.model_fields), *error.errors()[0]["loc"][:1]
            ) from None
        if self.by and self.where != "by_column":
            raise SpecError("`by` goes with `where: by_column`.", "by")
        if self.where == "stacked" and not getattr(kind, "stacks", False):
            raise SpecError(f"{self.kind} cannot land on another fault; whitespace can.", "where")
        return self

    @cached_property
    def corruption(self) -> TableCorruption:
        return table_corruptions()[self.kind].model_validate(self.model_extra or {})

    def check(self, rules: Rules) -> None:
        for key, name in [*(("at", name) for name in self.at), ("by", self.by)]:
            if name and name not in rules.by_name:
                raise SpecError(f"there is no column {name!r}. {suggest(name, rules.by_name)}", key)
        sites = self.corruption.sites(rules)
        if sites == [None] and self.at:
            raise SpecError(f"{self.kind} adds whole rows; leave out `at`.", "at")
        unwitnessed = [f"the column {name!r}" for name in self.at if name not in sites]
        if unwitnessed or not sites:
            fits = f" It fits: {', '.join(map(str, sites))}." if sites else ""
            raise SpecError(
                f"{self.kind} has no witness in {(unwitnessed or [repr(rules.table)])[0]}, so it "
                f"could not be mended there. Its witness is {self.corruption.witness}.{fits}",
                "at",
            )


class TabularSpec(TaskSpec):
    env: Literal["tabular"] = "tabular"
    table: str | None = doc("One of the recipe's tables. Not needed if there is only one.")
    domains: Domains = doc(
        "Built-in domains, or `all`, instead of a table. Each task draws one.", ()
    )
    rows: Span | None = doc("Overrides the table's own.")
    columns: Span | None = doc("Each task gets this many of the columns.")
    vary: bool | None = doc("Shuffle and restyle the columns. On by default for `domains`.")
    corruptions: tuple[CorruptionSpec, ...] = doc("The exact mix. By default it is drawn.", ())
    kinds: tuple[Kind, ...] = doc("Draw the mix from these.", ())
    rate: float | None = doc("In a drawn mix, the share of rows that each kind hits.", gt=0, le=1)
    unstated: tuple[Aspect, ...] | None = doc("The kinds of rule that the brief leaves out.")
    transforms: dict[str, Method] | None = doc(
        "Scalings and encodings to request, by column. A drawn hard task gets two."
    )
    whole: bool = doc("For a table with `dirty`: all its rows, in order, as one task.", False)

    @property
    def is_single(self) -> bool:
        return self.whole

    @property
    def varies(self) -> bool:
        return bool(self.domains) if self.vary is None else self.vary

    @property
    def own_mix(self) -> bool:
        return bool(self.corruptions or self.kinds)

    def subjects(self, dataset: Dataset) -> list[tuple[Dataset, str]]:
        return subjects_of(self.table, self.domains, dataset)

    def check(self, dataset: Dataset) -> None:
        if self.corruptions and (self.kinds or self.rate):
            raise SpecError("`kinds` and `rate` steer a drawn mix; drop them or `corruptions`.")
        named = self.transforms or self.expectations or any(c.at or c.by for c in self.corruptions)
        if named and (self.domains or self.varies or self.columns):
            raise SpecError(
                "columns cannot be named where `domains`, `vary` or `columns` draws them."
            )
        if self.rows and self.rows[0] < MIN_ROWS:
            raise SpecError(f"a task needs at least {MIN_ROWS} rows.", "rows")
        if self.domains and self.table:
            raise SpecError("give either `table` or `domains`.", "table")
        if not self.domains:
            self._check_table(dataset)
        self._check_pair(dataset)

    def _check_pair(self, dataset: Dataset) -> None:
        source, name = self.subjects(dataset)[0]
        shaping = ("columns", "vary", "corruptions", "kinds", "rate", "unstated", "transforms")
        if not source.tables[name].dirty:
            if self.whole:
                raise SpecError(
                    "`whole` is for a table with `dirty`; otherwise set `rows`.", "whole"
                )
        elif given := [key for key in (*shaping, *("rows",) * self.whole) if getattr(self, key)]:
            raise SpecError(f"a pair's errors are real, so `{given[0]}` cannot apply.", given[0])

    def _check_table(self, dataset: Dataset) -> None:
        if self.table is None and len(dataset.tables) != 1:
            raise SpecError(f"give `table` or `domains`. {suggest('', dataset.tables)}")
        if self.table is not None and self.table not in dataset.tables:
            hint = suggest(self.table, dataset.tables)
            raise SpecError(f"there is no table {self.table!r}. {hint}", "table")
        ((_, name),) = self.subjects(dataset)
        if not self.whole and (self.rows or dataset.tables[name].rows)[0] < MIN_ROWS:
            raise SpecError(f"a task needs at least {MIN_ROWS} rows; raise `rows`.")
        rules = dataset.rules[name]
        for position, entry in enumerate(self.corruptions):
            try:
                entry.check(rules)
            except SpecError as mistake:
                raise SpecError(str(mistake), "corruptions", position, *mistake.path) from None
        for column, method in (self.transforms or {}).items():
            if column not in (possible := transformable(rules, method)):
                message = f"{method} cannot be requested for {column!r}. {suggest('', possible)}"
                raise SpecError(message, "transforms", column)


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
