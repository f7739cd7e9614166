"""Every public name has a docstring, and an entry in the reference page."""

import ast
import inspect
import re
from functools import cache, cached_property
from importlib import import_module
from itertools import pairwise

import pytest

from scrubgym.core.environment import Environment, Observation
from tests.manual import ROOT, page
from tests.surface import MODULES

PUBLIC = [(module, name) for module in MODULES for name in import_module(module).__all__]


def is_ours(item):
    return getattr(item, "__module__", "").startswith("scrubgym")


def has_docstring(item):
    """A dataclass without a docstring is given its signature as one, which does not count."""
    text = item.__doc__ or ""
    return bool(text.strip()) and not text.startswith(f"{getattr(item, '__name__', '')}(")


@cache
def documented_variables():
    """The names of module-level assignments that are followed by a docstring."""
    names = set()
    for path in (ROOT / "scrubgym").rglob("*.py"):
        for statement, following in pairwise(ast.parse(path.read_text("utf-8")).body):
            match statement, following:
                case (
                    ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)),
                    ast.Expr(ast.Constant(str())),
                ):
                    names.add(name)
    return names


def undocumented_members(kind):
    """An override may rely on the docstring of the method that it overrides."""
    callables = (classmethod, staticmethod, property, cached_property)
    members = [
        (name, member)
        for base in filter(is_ours, kind.__mro__)
        for name, member in vars(base).items()
        if not name.startswith(("_", "model_"))
        and (inspect.isfunction(member) or isinstance(member, callables))
    ]
    documented = {name for name, member in members if member.__doc__}
    return sorted({name for name, _ in members} - documented)


@pytest.mark.parametrize(("module", "name"), PUBLIC)
def test_a_public_name_has_a_docstring(module, name):
    item = getattr(import_module(module), name)
    if inspect.isclass(item) and is_ours(item):
        assert has_docstring(item)
        assert undocumented_members(item) == []
    elif inspect.isfunction(item):
        assert has_docstring(item)
    else:
        assert name in documented_variables()


@pytest.mark.parametrize("kind", [Environment, Observation])
def test_what_make_returns_has_docstrings(kind):
    assert has_docstring(kind)
    assert undocumented_members(kind) == []


def reference_rows(module):
    section = page("docs/api.md").partition(f"\n## `{module}`\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"^\| `(\w+)(\(.*?\))?` \|", section, re.MULTILINE))


@pytest.mark.parametrize("module", MODULES)
def test_the_reference_lists_exactly_the_public_names(module):
    assert sorted(reference_rows(module)) == sorted(import_module(module).__all__)


@pytest.mark.parametrize("module", MODULES)
def test_the_reference_gives_every_parameter_in_order(module):
    for name, call in reference_rows(module).items():
        item = getattr(import_module(module), name)
        if call or inspect.isfunction(item):
            listed = re.findall(r"[(,] ?\**(\w+)", call)
            assert listed == list(inspect.signature(item).parameters), name
