"""Packs a cleaner as a program that runs where scrubgym is not installed."""

import ast
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from inspect import getsource
from typing import Any

from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.solver.cleaners import Cleaner, main
from scrubgym.events.export import zipped

_IN_SANDBOX = {"numpy", "pandas", "scipy", *sys.stdlib_module_names}
# The real module imports the whole package, and an incident from another package needs only these.
_PLUGINS = "scrubgym.plugins"
_PLUGINS_SOURCE = f"from {Incident.__module__} import AmountIncident, Events, EventSchema, Incident"


def program_of(cleaner: Cleaner, catalogue: Sequence[type[Incident]]) -> bytes:
    """A zip archive of the modules that it needs. Python runs one as it does a script."""
    entries: list[Any] = [main, cleaner, *catalogue]
    kinds = ", ".join(kind.__name__ for kind in catalogue)
    lines = [f"from {entry.__module__} import {entry.__name__}" for entry in entries]
    files = {"__main__.py": "\n".join([*lines, f"main({cleaner.__name__}, [{kinds}])\n"])}
    modules = list(dict.fromkeys(entry.__module__ for entry in entries))
    for name in modules:  # The list grows by each module's imports.
        module, parts = import_module(name), name.split(".")
        for depth in range(1, len(parts)):
            files.setdefault("/".join([*parts[:depth], "__init__.py"]), "")
        source = _PLUGINS_SOURCE if name == _PLUGINS else getsource(module)
        files["/".join(parts) + ("/__init__.py" if hasattr(module, "__path__") else ".py")] = source
        modules += [found for found in dict.fromkeys(_imports(source)) if found not in modules]
    return zipped({name: text.encode() for name, text in files.items()})


def _imports(source: str) -> Iterator[str]:
    for statement in ast.parse(source).body:
        if not isinstance(statement, ast.ImportFrom) or not (name := statement.module):
            continue
        if name.partition(".")[0] not in _IN_SANDBOX:
            is_package = hasattr(import_module(name), "__path__")
            for inner in (f"{name}.{alias.name}" for alias in statement.names):
                yield inner if is_package and find_spec(inner) else name
