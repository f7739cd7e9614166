"""Turns a few rows of a table into a nested document, such as a tool call or an API reply."""

from collections.abc import Mapping, Sequence
from typing import get_args

from scrubgym.core.streams import Stream
from scrubgym.documents.naming import STYLES, styled
from scrubgym.documents.schemas import schema_of
from scrubgym.documents.writing import write
from scrubgym.envs.json_repair.generate import extras
from scrubgym.envs.json_repair.generate.parts import (
    Subdocument,
    array_of,
    cell_of,
    constant,
    object_of,
    typed,
)
from scrubgym.envs.json_repair.spec import Form, JsonSpec
from scrubgym.envs.json_repair.task import JsonSeed
from scrubgym.recipes.dataset import Dataset
from scrubgym.seeds.sources import Portion
from scrubgym.seeds.tables import Seeder
from scrubgym.seeds.variation import choose_columns
from scrubgym.tables.columns import Column
from scrubgym.tables.task import TableSeed

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_EXTRAS = {"easy": (2, 4), "medium": (3, 5), "hard": (4, 7)}
_CHANCE_OF_GROUPS = {"easy": 0.0, "medium": 0.5, "hard": 1.0}
_CHANCE_OF_OPTIONAL = 0.2

Members = dict[str, Subdocument]


def draw_document(spec: JsonSpec, dataset: Dataset, portion: Portion, rng: Stream) -> JsonSeed:
    dataset, name = rng.choice(spec.subjects(dataset))
    table = dataset.tables[name]
    names = choose_columns(table, rng.randint(*spec.columns), rng) or list(table.columns)
    seed = Seeder(dataset, rng, portion).seed(name, spec.rows, names)
    whole = _Composer(seed, spec, rng).compose(rng.choice(spec.forms or get_args(Form)))
    return JsonSeed(whole.value, schema_of(write({"$schema": _DRAFT, **whole.schema}).encode()))


class _Composer:
    """Builds one document, with a single key style and a single grouping of a record's fields."""

    def __init__(self, seed: TableSeed, spec: JsonSpec, rng: Stream) -> None:
        self._seed, self._rng, self._subject = seed, rng, seed.rules.table
        self._style = rng.choices(STYLES, (4, 4, 1, 1))[0]
        self._extra_count = rng.randint(*_EXTRAS[spec.drawn_difficulty])
        self._nests = rng.random() < _CHANCE_OF_GROUPS[spec.drawn_difficulty]
        self._groups = _grouped(seed.rules.columns, rng) if self._nests else {}

    def compose(self, form: Form) -> Subdocument:
        records = array_of([self._record(row) for row in range(len(self._seed.table))])
        match form:
            case "record":
                members = {"id": self._id("doc"), **self._extras(extras.RECORD, "audit")}
                members[self._subject] = records
            case "tool_call":
                members = self._tool_call(records)
            case "api_reply":
                members = {"status": constant("ok"), "request id": self._id("req")}
                members[self._rng.choice((self._subject, "items", "results"))] = records
                members |= self._extras(extras.API_REPLY, "meta")
            case "config":
                members = self._config(records)
        return self._object(members)

    def _tool_call(self, records: Subdocument) -> Members:
        verb = self._rng.choice(("create", "update", "import", "validate"))
        arguments = {self._subject: records, **self._extras(extras.TOOL_CALL, "options")}
        call = {"name": constant(f"{verb}_{self._subject}"), "arguments": self._object(arguments)}
        if self._nests:
            call = {"type": constant("function"), "function": self._object(call)}
        return {"id": self._id("call"), **call}

    def _config(self, records: Subdocument) -> Members:
        environment = {key: draw(self._rng) for key, draw in extras.ENVIRONMENT.items()}
        return {
            "service": self._id(self._subject),
            **self._extras(extras.CONFIG, "runtime"),
            "env": self._object(environment),
            "fixtures": self._object({self._subject: records}) if self._nests else records,
        }

    def _record(self, row: int) -> Subdocument:
        table = self._seed.table
        members = {c.name: cell_of(c, table[c.name][row]) for c in self._seed.rules.columns}
        for group, names in self._groups.items():
            members[group] = self._object({name: members.pop(name) for name in names})
        return self._object(members)

    def _extras(self, choices: Mapping[str, extras.Extra], group: str) -> Members:
        members = {}
        for key in self._rng.sample(list(choices), self._extra_count):
            part = choices[key](self._rng)
            members[key] = part.optional() if self._rng.random() < _CHANCE_OF_OPTIONAL else part
        if self._nests:
            members[group] = self._object({key: members.pop(key) for key in list(members)[1:]})
        return members

    def _id(self, prefix: str) -> Subdocument:
        return typed(f"{prefix}_{self._rng.getrandbits(40):010x}", "string")

    def _object(self, members: Members) -> Subdocument:
        restyled = {styled(key, self._style): part for key, part in members.items()}
        return object_of(restyled if len(restyled) == len(members) else members)


def _grouped(columns: Sequence[Column], rng: Stream) -> dict[str, list[str]]:
    """Group the columns by type, and return each group under a name for its sub-object."""
    sorts = {
        ("dates", "timeline"): [c.name for c in columns if c.is_date],
        ("figures", "measures"): [c.name for c in columns if c.is_number],
        ("details", "profile"): [c.name for c in columns if c.type in ("text", "choice")],
    }
    groups = {rng.choice(titles): names for titles, names in sorts.items() if len(names) > 1}
    taken = {column.name for column in columns}
    return {title: names for title, names in groups.items() if title not in taken}
