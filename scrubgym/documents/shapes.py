"""What a schema allows at one path of a document, with references and combinators resolved.

A validator says that a value is wrong, whereas a shape says what belongs there. A shape may allow
more than the schema does, but whatever a shape rules out, the schema rules out too.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scrubgym.core.regexes import ecma_regex
from scrubgym.documents.values import ABSENT, JsonValue, PathStep, canonical, type_of

TYPES = frozenset({"object", "array", "string", "integer", "number", "boolean", "null"})


@dataclass(frozen=True, eq=False)
class Clause:
    """One schema object's own keywords, and a function that gives the shapes of its subschemas."""

    keywords: Mapping[str, JsonValue]
    shape_of: Callable[[JsonValue], "Shape"]

    @property
    def values(self) -> list[JsonValue] | None:
        """The values that `const` or `enum` allows, or None if the clause has neither."""
        return [self.keywords["const"]] if "const" in self.keywords else self.keywords.get("enum")

    @property
    def types(self) -> frozenset[str]:
        named = self.keywords.get("type", TYPES)
        types = frozenset([named] if isinstance(named, str) else named)
        types |= {"integer"} if "number" in types else set()
        return types if self.values is None else types.intersection(map(type_of, self.values))

    def naming(self, key: str) -> list[JsonValue]:
        """Return the subschemas that match this key, by name or by pattern."""
        named = self.keywords.get("properties", {})
        patterns = self.keywords.get("patternProperties", {})
        matching = [
            schema for pattern, schema in patterns.items() if ecma_regex(pattern).search(key)
        ]
        return [named[key], *matching] if key in named else matching

    def inside(self, step: PathStep) -> Iterator["Shape"]:
        get = self.keywords.get
        if isinstance(step, str):
            return map(self.shape_of, self.naming(step) or [get("additionalProperties", True)])
        first, rest = get("prefixItems", []), get("items", True)
        if isinstance(rest, list):  # Drafts before 2020-12 write a tuple this way.
            first, rest = rest, get("additionalItems", True)
        return map(self.shape_of, first[step : step + 1] or [rest])


@dataclass(eq=False)
class Shape:
    """A constraint that holds if every clause holds, and at least one branch of each fork does."""

    clauses: tuple[Clause, ...] = ()
    forks: tuple[tuple["Shape", ...], ...] = ()
    _inside: dict[PathStep, "Shape"] = field(default_factory=dict, repr=False)
    _expected: dict[str, bool] = field(default_factory=dict, repr=False)

    @staticmethod
    def all_of(shapes: Iterable["Shape"]) -> "Shape":
        parts = [shape for shape in shapes if shape is not ANYTHING]
        if len(parts) <= 1:
            return parts[0] if parts else ANYTHING
        # Repeats are dropped, since each reference to a shared part could double them.
        clauses = dict.fromkeys(clause for part in parts for clause in part.clauses)
        forks = dict.fromkeys(fork for part in parts for fork in part.forks)
        return Shape(tuple(clauses), tuple(forks))

    @staticmethod
    def any_of(shapes: Iterable["Shape"]) -> "Shape":
        branches = tuple(dict.fromkeys(shapes))
        return branches[0] if len(branches) == 1 else Shape(forks=(branches,))

    def __getitem__(self, step: PathStep) -> "Shape":
        """Return the shape of an object's member or an array's item."""
        if step not in self._inside:
            forks = self._forks_for("object" if isinstance(step, str) else "array")
            own = [shape for clause in self.clauses for shape in clause.inside(step)]
            forked = [Shape.any_of(branch[step] for branch in fork) for fork in forks]
            self._inside[step] = Shape.all_of(own + forked)
        return self._inside[step]

    @cached_property
    def types(self) -> frozenset[str]:
        forked = ({name for branch in fork for name in branch.types} for fork in self.forks)
        return TYPES.intersection(*(clause.types for clause in self.clauses), *forked)

    def takes(self, value: JsonValue) -> bool:
        """Whether the type of this value is allowed here."""
        return type_of(value) in self.types

    @cached_property
    def labels(self) -> Sequence[str] | None:
        """The strings that are allowed here, or None if the schema does not list them."""
        lists: list[Sequence[JsonValue]] = [c.values for c in self.clauses if c.values is not None]
        for fork in self._forks_for("string"):
            if all(branch.labels is not None for branch in fork):
                lists.append([label for branch in fork for label in branch.labels or ()])
        if not lists:
            return None
        strings = dict.fromkeys(label for label in lists[0] if isinstance(label, str))
        return [label for label in strings if all(label in other for other in lists)]

    @cached_property
    def declared(self) -> Sequence[str]:
        """The keys that any clause or branch names."""
        own = (key for clause in self.clauses for key in clause.keywords.get("properties", ()))
        forked = (key for fork in self.forks for branch in fork for key in branch.declared)
        return list(dict.fromkeys([*own, *forked]))

    @cached_property
    def required(self) -> Sequence[str]:
        keys = [key for clause in self.clauses for key in clause.keywords.get("required", ())]
        for first, *others in filter(None, self._forks_for("object")):
            keys += [k for k in first.required if all(k in other.required for other in others)]
        return list(dict.fromkeys(keys))

    def expects(self, key: str) -> bool:
        """Whether the schema describes this key, as opposed to merely not forbidding it."""
        if key not in self._expected:
            self._expected[key] = any(
                clause.naming(key) or isinstance(clause.keywords.get("additionalProperties"), dict)
                for clause in self.clauses
            ) or any(branch.expects(key) for fork in self.forks for branch in fork)
        return self._expected[key]

    def forbids(self, key: str) -> bool:
        return not self[key].types

    @cached_property
    def default(self) -> JsonValue:
        """The `const`, or else the `default`. It is ABSENT if there is none, or if two disagree."""
        for keyword in ("const", "default"):
            given = [c.keywords[keyword] for c in self.clauses if keyword in c.keywords]
            if len(set(map(canonical, given))) == 1:
                return given[0]
        return ABSENT

    def keyword(self, name: str, otherwise: Any = None) -> Any:
        """Return the keyword's value from the first clause that has it, or else `otherwise`."""
        return next((c.keywords[name] for c in self.clauses if name in c.keywords), otherwise)

    def _forks_for(self, type_: str) -> list[list["Shape"]]:
        return [[branch for branch in fork if type_ in branch.types] for fork in self.forks]


ANYTHING = Shape()
NOTHING = Shape(forks=((),))
