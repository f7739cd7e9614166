"""A `tasks` entry of the json family."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from scrubgym.corruptions.documents.base import json_corruptions
from scrubgym.errors import suggest
from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.spec import SpecError, doc
from scrubgym.recipes.tables import SourceFile, Span
from scrubgym.recipes.tasks import Domains, TaskSpec, refuse_pair, subjects_of

MAX_RECORDS = 20
MAX_FIELDS = 30
MAX_EXAMPLES = 1000
TOP_LEVEL = 8

Form = Literal["record", "tool_call", "api_reply", "config"]


def _known_kind(kind: str) -> str:
    if kind not in json_corruptions():
        raise ValueError(f"there is no corruption {kind!r}. {suggest(kind, json_corruptions())}")
    return kind


class JsonSpec(TaskSpec):
    env: Literal["json"]
    table: str | None = doc("The table to make documents of. Not needed if there is only one.")
    domains: Domains = doc("Built-in domains, or `all`, instead of a table.", ())
    forms: tuple[Form, ...] = doc("The sorts of document to make. By default, all.", ())
    rows: Span = doc("How many records a document's list holds.", (1, 3))
    columns: Span = doc("How many of the table's columns a record has.", (3, 6))

    target_schema: SourceFile | None = doc("A JSON Schema file, instead of a table.")
    examples: tuple[SourceFile, ...] = doc(
        "Documents that satisfy `target_schema`. Each task takes one.", (), max_length=MAX_EXAMPLES
    )
    broken_json: SourceFile | None = doc("A fixed input, whose answer is the one example.")
    pair: tuple[SourceFile, SourceFile] | None = doc("A really broken text, and its right value.")

    kinds: tuple[Annotated[str, AfterValidator(_known_kind)], ...] = doc(
        "Draw the mix from these.", ()
    )
    rate: float | None = doc("The share of its possible places that each kind hits.", gt=0, le=1)
    max_steps: int = Field(1, ge=1, le=1, description="A JSON task is one step.")

    @property
    def own_mix(self) -> bool:
        return bool(self.kinds or self.broken_json)

    @property
    def top_level(self) -> int:
        return 0 if self.own_mix or self.pair else TOP_LEVEL

    @property
    def is_single(self) -> bool:
        return self.pair is not None

    def is_pair(self, dataset: Dataset) -> bool:
        return self.pair is not None

    @property
    def files(self) -> list[Path]:
        paths = (self.target_schema, *self.examples, self.broken_json, *(self.pair or ()))
        return [path for path in paths if path]

    def subjects(self, dataset: Dataset) -> list[tuple[Dataset, str]]:
        return subjects_of(self.table, self.domains, dataset)

    def check(self, dataset: Dataset) -> None:
        if self.expectations:
            raise SpecError("a JSON task's rules belong in its schema.", "expectations")
        if self.pair:
            allowed = {*TaskSpec.model_fields, "pair", "target_schema"}
            if given := self.model_fields_set - allowed:
                raise SpecError(
                    f"a pair's errors are real, so `{min(given)}` cannot apply.", "pair"
                )
        elif self.files:
            self._check_examples()
        else:
            self._check_tables(dataset)
            refuse_pair(self.table, self.domains, dataset)

    def _check_examples(self) -> None:
        if not (self.target_schema and self.examples):
            raise SpecError("give both `target_schema` and `examples`.")
        if drawn := self.model_fields_set & {"table", "domains", "forms", "rows", "columns"}:
            raise SpecError(f"`{min(drawn)}` shapes drawn documents, not examples.", min(drawn))
        if self.broken_json and (len(self.examples) > 1 or self.kinds or self.rate):
            message = "`broken_json` is broken already: give one example, and no `kinds` or `rate`."
            raise SpecError(message, "broken_json")

    def _check_tables(self, dataset: Dataset) -> None:
        for key, span, limit in (
            ("rows", self.rows, MAX_RECORDS),
            ("columns", self.columns, MAX_FIELDS),
        ):
            if span[1] > limit:
                raise SpecError(f"a document can have {limit} {key} at most.", key)
        if self.domains and self.table:
            raise SpecError("give either `table` or `domains`.", "table")
        if not (self.domains or self.table or len(dataset.tables) == 1):
            raise SpecError("give `table`, `domains`, or `target_schema` with `examples`.")
        if self.table and self.table not in dataset.tables:
            hint = suggest(self.table, dataset.tables)
            raise SpecError(f"there is no table {self.table!r}. {hint}", "table")


SPEC = JsonSpec
