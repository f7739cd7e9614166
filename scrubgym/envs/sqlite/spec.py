"""A `tasks` entry of the SQLite family. Its `goal` decides which keys it takes."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from scrubgym.corruptions.tables.base import Stage, table_corruptions
from scrubgym.envs.sqlite.domain_parents import PARENTS, Parents
from scrubgym.envs.sqlite.goals.terms import OptionalRule
from scrubgym.envs.sqlite.levels import NORMALIZATION_LEVELS, NormalizationMix
from scrubgym.errors import suggest
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.spec import Name, OneOrMore, SpecError, doc
from scrubgym.recipes.table_tasks import TOP_LEVEL, CorruptionSpec, Kind, TableTaskSpec
from scrubgym.recipes.tables import Span
from scrubgym.recipes.tasks import Domains, TaskSpec, refuse_pair
from scrubgym.tables.rules import Rules
from scrubgym.tables.sql import folded

MAX_ROWS = 5000
"""The limit lets a task, and a few copies of it, fit in the sandbox."""
MIN_INVOICES = 60


class _OnOneTable(TaskSpec):
    env: Literal["sqlite"]
    table: str | None = doc("The recipe's table that goes into the database.")
    domains: Domains = doc("Built-in domains, or `all`, instead of a table.", ())
    rows: Span | None = doc(f"Overrides the table's own. At most {MAX_ROWS}.")
    columns: Span | None = doc("How many of the table's columns each task gets.")
    vary: bool | None = doc("Restyle the column names. On by default for `domains`.")
    rate: float | None = doc("The share of rows that each kind of fault hits.", gt=0, le=1)

    @cached_property
    def tabular(self) -> TableTaskSpec:
        """The table task that has the same data and faults, with every rule stated."""
        shared = type(self).model_fields.keys() & TableTaskSpec.model_fields.keys()
        given = {name: getattr(self, name) for name in shared}
        return TableTaskSpec(**given, unstated=())

    def check(self, dataset: Dataset) -> None:
        self.tabular.check(dataset)
        refuse_pair(self.table, self.domains, dataset)
        for source, name in self.tabular.subjects(dataset):
            _check_max_rows(self.rows or source.tables[name].rows)
            _check_names(source.tables, "tables")
            for table in source.tables.values():
                _check_names(table.columns, "columns")


class CleaningSpec(_OnOneTable):
    """Clean one table. By default it has mixed date formats and stray whitespace."""

    goal: Literal["clean"]
    corruptions: tuple[CorruptionSpec, ...] = doc("The exact mix, of table corruptions.", ())
    kinds: tuple[Kind, ...] = doc("Draw the mix from these table corruptions.", ())
    mix: Literal["basic", "drawn"] = doc(
        "Without those: dates and whitespace, or a table task's mix for the difficulty.", "basic"
    )

    @property
    def top_level(self) -> int:
        return 0 if self.corruptions or self.kinds else TOP_LEVEL

    @property
    def is_basic(self) -> bool:
        """Whether the only faults are dates and whitespace. A level takes precedence over `mix`."""
        if self.level is None:
            return self.mix == "basic" and not self.tabular.own_mix
        return self.level == 1


def _respelling(kind: str) -> str:
    kinds = [k for k, c in table_corruptions().items() if Stage.SPACING <= c.stage <= Stage.TYPOS]
    if kind not in kinds:
        raise ValueError(f"{kind} does more than respell a value. {suggest('', kinds)}")
    return kind


class NormalizationSpec(_OnOneTable):
    """Split one table, whose repeated values are spelt unevenly, into several."""

    goal: Literal["normalize"]
    parents: dict[Name, OneOrMore] = doc(
        "For `table`: each new table's columns. The first tells one of its rows from another.", {}
    )
    join: str | None = doc("For `table`: a `ref` column, whose table is joined in to be split off.")
    parent_count: int = doc("For `domains`: how many tables are split off.", 1, ge=1)
    kinds: tuple[Annotated[Kind, AfterValidator(_respelling)], ...] = doc(
        "The corruptions that respell the repeated values.", ()
    )

    @property
    def top_level(self) -> int:
        return 0 if self.kinds else len(NORMALIZATION_LEVELS)

    @property
    def drawn_mix(self) -> NormalizationMix:
        return NormalizationMix() if self.level is None else NORMALIZATION_LEVELS[self.level - 1]

    @property
    def tables_to_split_off(self) -> int:
        """`parent_count`, which a high level raises to 2 where a domain has that many."""
        if not self.drawn_mix.two_parents or "parent_count" in self.model_fields_set:
            return self.parent_count
        return 2 if any(len(PARENTS.get(domain, {})) > 1 for domain in self.domains) else 1

    def subjects(self, dataset: Dataset) -> list[tuple[Dataset, str, Parents]]:
        """Return the tables that a task can use, each with the parents that can be split off."""
        subjects = self.tabular.subjects(dataset)
        offers = [PARENTS.get(domain, {}) for domain in self.domains] or [self.parents]
        return [
            (*subject, parents)
            for subject, parents in zip(subjects, offers, strict=True)
            if len(parents) >= self.tables_to_split_off
        ]

    def check(self, dataset: Dataset) -> None:
        super().check(dataset)
        if self.join:
            self._check_join(dataset, self.join)
            return
        if bool(self.parents) == bool(self.domains) or (self.parents and self.parent_count > 1):
            raise SpecError(
                "give `parents` with a table, or `parent_count` with `domains`.", "parents"
            )
        if not (subjects := self.subjects(dataset)):
            max_parents = max(len(PARENTS.get(domain, {})) for domain in self.domains)
            raise SpecError(f"these domains give {max_parents} parents at most.", "parent_count")
        for source, name, parents in subjects:
            _check_parents(source.rules[name], parents)

    def _check_join(self, dataset: Dataset, join: str) -> None:
        if self.parents or self.domains or self.vary or self.parent_count > 1:
            raise SpecError(
                "`join` takes no `parents`, `parent_count`, `domains` or `vary`.", "join"
            )
        ((_, name),) = self.tabular.subjects(dataset)
        rules, columns = dataset.rules[name], dataset.tables[name].columns
        _check_parents(rules, {})
        refs = [n for n, spec in columns.items() if spec.type == "ref" and n not in rules.key]
        if join not in refs:
            hint = suggest(join, refs)
            raise SpecError(f"{join!r} is not a `ref` column outside the key. {hint}", "join")


class ReconciliationSpec(TaskSpec):
    """Write a view over invoices, payments, refunds and exchange rates."""

    env: Literal["sqlite"]
    goal: Literal["reconcile"]
    domains: Domains = doc("The built-in domains that the billed names come from.", ())
    rows: Span = doc("How many invoices each task gets.", (200, 200))
    kinds: tuple[OptionalRule, ...] = doc("The business rules. By default they are drawn.", ())

    @property
    def top_level(self) -> int:
        """A task has as many business rules as its level."""
        return 0 if self.kinds else len(get_args(OptionalRule))

    def check(self, dataset: Dataset) -> None:
        _check_max_rows(self.rows)
        if self.rows[0] < MIN_INVOICES:
            raise SpecError(f"it takes {MIN_INVOICES} rows to exercise every rule.", "rows")


SPEC = Annotated[CleaningSpec | NormalizationSpec | ReconciliationSpec, Field(discriminator="goal")]


def _check_max_rows(rows: tuple[int, int]) -> None:
    if rows[1] > MAX_ROWS:
        raise SpecError(f"a SQLite task can have {MAX_ROWS} rows at most.", "rows")


def _check_names(names: Iterable[str], what: str) -> None:
    for name, count in Counter(map(folded, names)).items():
        if count > 1:
            raise SpecError(f"to SQLite, which ignores case, two {what} are called {name!r}.")
        if what == "tables" and name.startswith("sqlite_"):
            raise SpecError(f"SQLite keeps the name {name!r} for itself.")


def _check_parents(rules: Rules, parents: Parents) -> None:
    if not rules.key:
        raise SpecError(f"the table {rules.table!r} needs a key, to tell its rows apart.", "table")
    _check_names([rules.table, *parents], "tables")
    taken = set(rules.key)
    for table, names in parents.items():
        if problem := _problem_with(rules, names, taken):
            raise SpecError(problem, "parents", table)
        taken.update(names)


def _problem_with(rules: Rules, names: tuple[str, ...], taken: set[str]) -> str | None:
    if not names:
        return "list its columns."
    for position, name in enumerate(names):
        if name not in rules.by_name:
            return f"there is no column {name!r}. {suggest(name, rules.by_name)}"
        if name in taken or name in names[:position]:
            return f"{name!r} is the key, or is listed twice."
    first = rules[names[0]]
    if first.nullable:
        return f"{first.name!r} comes first and so names the parent, but it may be empty."
    # These columns are overwritten to repeat, which would break a rule involving other columns.
    follow = {r.column for r in rules.relations if r.keyed_by == (first.name,)}
    overwritten = set(names[1:] if repeats_by_itself(rules, first.name) else names) - follow
    for rule in rules.relations:
        terms = {rule.column, *rule.inputs}
        if terms & overwritten and (outside := terms - set(names)):
            return f"add {min(outside)!r}, which a rule ties to {min(terms & overwritten)!r}."
    return None


def repeats_by_itself(rules: Rules, name: str) -> bool:
    """Whether a column is drawn from a short list: its labels, or another table's keys."""
    related = any(rule.column == name for rule in rules.references)
    return related or rules[name].labels is not None or rules[name].type == "choice"
