"""The keys of a `tasks` entry that describe one dirty table. Several families use them."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Self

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

TOP_LEVEL = 8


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

    def with_stated_rules(self, rules: Rules) -> Rules:
        """Return a table's rules, with those that the brief needs in order to explain this."""
        added = (rule for name in self.at for rule in self.corruption.stated_rules(rules[name]))
        return replace(rules, relations=(*rules.relations, *added))

    def check(self, rules: Rules) -> None:
        for key, name in [*(("at", name) for name in self.at), ("by", self.by)]:
            if name and name not in rules.by_name:
                raise SpecError(f"there is no column {name!r}. {suggest(name, rules.by_name)}", key)
        try:
            sites = self.corruption.sites(self.with_stated_rules(rules))
        except ValueError as error:
            raise SpecError(str(error)) from None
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


class TableTaskSpec(TaskSpec):
    """Which table a task is about, and which corruptions it gets."""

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

    @property
    def varies(self) -> bool:
        return bool(self.domains) if self.vary is None else self.vary

    @property
    def own_mix(self) -> bool:
        return bool(self.corruptions or self.kinds)

    @property
    def top_level(self) -> int:
        return 0 if self.own_mix else TOP_LEVEL

    def subjects(self, dataset: Dataset) -> list[tuple[Dataset, str]]:
        return subjects_of(self.table, self.domains, dataset)

    def check(self, dataset: Dataset) -> None:
        if self.corruptions and (self.kinds or self.rate):
            raise SpecError("`kinds` and `rate` steer a drawn mix; drop them or `corruptions`.")
        if self._names_columns and (self.domains or self.varies or self.columns):
            raise SpecError(
                "columns cannot be named where `domains`, `vary` or `columns` draws them."
            )
        if self.rows and self.rows[0] < MIN_ROWS:
            raise SpecError(f"a task needs at least {MIN_ROWS} rows.", "rows")
        if self.domains and self.table:
            raise SpecError("give either `table` or `domains`.", "table")
        if not self.domains:
            self._check_table(dataset)

    @property
    def _names_columns(self) -> bool:
        return bool(self.expectations or any(c.at or c.by for c in self.corruptions))

    def _check_table(self, dataset: Dataset) -> None:
        if self.table is None and len(dataset.tables) != 1:
            raise SpecError(f"give `table` or `domains`. {suggest('', dataset.tables)}")
        if self.table is not None and self.table not in dataset.tables:
            hint = suggest(self.table, dataset.tables)
            raise SpecError(f"there is no table {self.table!r}. {hint}", "table")
        ((_, name),) = self.subjects(dataset)
        if not self.is_single and (self.rows or dataset.tables[name].rows)[0] < MIN_ROWS:
            raise SpecError(f"a task needs at least {MIN_ROWS} rows; raise `rows`.")
        rules = dataset.rules[name]
        for position, entry in enumerate(self.corruptions):
            try:
                entry.check(rules)
            except SpecError as error:
                raise SpecError(str(error), "corruptions", position, *error.path) from None
