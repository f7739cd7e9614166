"""A YAML file as plain data, with the line number of each key.

Every scalar stays text until a recipe's types convert it, so `NO`, `on` and `007` are preserved.
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from scrubgym.errors import ScrubgymError, UnreadableError, suggest
from scrubgym.recipes.spec import Key, SpecError
from scrubgym.tables.files.decoding import decode

MAX_BYTES = 1 << 20
_MAX_NODES = 100_000
_MAX_DEPTH = 40
_log = logging.getLogger("scrubgym")

M = TypeVar("M", bound=BaseModel)


@dataclass
class Document:
    path: Path
    text: str = ""
    data: Any = None
    noun: str = "recipe"
    """What errors call the file."""
    _lines: dict[tuple[Key, ...], int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path, noun: str = "recipe") -> "Document":
        document = cls(path, text_of(path, noun), noun=noun)
        try:
            document._refuse_deep_nesting()
            root = yaml.compose(document.text, _LOADER)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = _unseen_cause(document.text.splitlines()[max(0, line - 2) : line])
            raise ScrubgymError(
                f"{path}:{line}: this is not YAML: {error.problem}.{hint}"
            ) from None
        except yaml.YAMLError as error:
            raise ScrubgymError(f"{path}: this is not YAML: {error}") from None
        if not isinstance(root, yaml.MappingNode):
            start = " that starts with `recipe: 1`" * (noun == "recipe")
            raise ScrubgymError(f"{path}:1: a {noun} is a mapping{start}.")
        document.data = document._plain(root, (), root)
        return document

    def validated(self, model: type[M]) -> M:
        try:
            return model.model_validate(self.data, context={"folder": self.path.parent})
        except ValidationError as error:
            raise self.error_at(*_explained(error.errors()[0])) from None

    def error_at(self, message: str, path: Sequence[Key]) -> ScrubgymError:
        """Build an error that names the file, line and key.

        Parts of the path that are not in the file, such as a union's tag, are skipped.
        """
        known: tuple[Key, ...] = ()
        for key in path:
            known = (*known, key) if (*known, key) in self._lines else known
        where = ".".join(map(str, known))
        return ScrubgymError(
            f"{self.path}:{self._lines[known]}: {where}{': ' * bool(where)}{message}"
        )

    def _refuse_deep_nesting(self) -> None:
        """Check the depth with the YAML parser, which, unlike the composer, does not recurse."""
        depth = 0
        for event in yaml.parse(self.text, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                raise ScrubgymError(
                    f"{self.path}: a {self.noun} may nest {_MAX_DEPTH} levels deep."
                )

    def _plain(self, node: yaml.Node, path: tuple[Key, ...], named_by: yaml.Node) -> Any:
        self._lines[path] = named_by.start_mark.line + 1
        if len(self._lines) > _MAX_NODES or len(path) > _MAX_DEPTH:
            raise ScrubgymError(
                f"{self.path}: its aliases expand past what a {self.noun} may hold."
            )
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*path, i), item) for i, item in enumerate(node.value)]
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise ScrubgymError(
                    f"{self.path}:{line}: a key must be text; there is no templating."
                )
            if key.value in mapping:
                raise ScrubgymError(
                    f"{self.path}:{line}: duplicate key {key.value!r}; "
                    f"the first is on line {self._lines[*path, key.value]}. Remove or rename one."
                )
            mapping[key.value] = self._plain(value, (*path, key.value), key)
        return mapping


_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def text_of(path: Path, noun: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ScrubgymError(f"{path}: a {noun} may be {MAX_BYTES >> 20} MB at most.")
        decoded = decode(data)
        if decoded.detected and not decoded.detected.startswith("utf"):
            _log.warning(f"{path} is read as {decoded.detected}, by a guess. Save it as UTF-8.")
        return decoded.text
    except OSError as error:
        raise ScrubgymError(f"{path}: {error.strerror}.") from None
    except UnreadableError as error:
        raise ScrubgymError(f"{path}: {error}. Save it as UTF-8.") from None


def _unseen_cause(lines: Sequence[str]) -> str:
    if any(re.match(r" *\t", line) for line in lines):
        return " Indent with spaces, not tabs."
    return " There is a no-break space near here." if "\u00a0" in "".join(lines) else ""


def _explained(error: ErrorDetails) -> tuple[str, tuple[Key, ...]]:
    path, context = error["loc"], error.get("ctx", {})
    match error["type"]:
        case "value_error":
            cause = context["error"]
            return str(cause), (*path, *(cause.path if isinstance(cause, SpecError) else ()))
        case "missing":
            return f"the key {path[-1]!r} is missing.", path
        case "union_tag_not_found":
            return f"the key {context['discriminator']} is missing.", path
        case "union_tag_invalid" | "literal_error":
            given = context.get("tag", error["input"])
            choices = re.findall(r"'([^']*)'", context.get("expected_tags") or context["expected"])
            hint = suggest(given, choices) if choices else f"Choose from: {context['expected']}."
            return f"{given!r} is not allowed here. {hint}", (*path, "type", "goal", "env")
    given = f" (got {error['input'][:60]!r})" if isinstance(error["input"], str) else ""
    return f"{error['msg']}{given}.", path
