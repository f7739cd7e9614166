"""Finds the installed families through the `scrubgym.families` entry points.

Recipes and corpora need only what is here. `generation.family` adds the parts that draw, play and
grade a task.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from scrubgym.core.bundle import Private, Task
from scrubgym.errors import ScrubgymError, suggest

ENTRY_POINTS = "scrubgym.families"


@dataclass(frozen=True)
class FamilyInfo:
    """What can be known of a family without importing any of its modules."""

    package: str
    """The package that holds the family's modules. In its `__init__`, this is `__name__`."""
    _: KW_ONLY
    title: str
    """The heading under which a report lists the family."""
    description: str
    """One line, which a server gives in its metadata."""
    output_suffix: str | Callable[[Task], str]
    """The suffix of an output's file, such as `.csv`, or a function that gives it for a task."""
    answer_name: str
    """The file of the private half that is a perfect output."""
    position: int = 0
    """Where the family is listed among the others of its distribution."""
    file_advice: str | Callable[[Task], str] = ""
    """Markdown for the end of `TASK.md`: how to read the files and write the output safely."""
    min_code_steps: int = 1
    """The step budget with code actions, if that is more than a task's `max_steps`."""
    hint_keys: tuple[str, ...] = ()
    """The keys of a task's `rules` that may count its faults. Code actions are not given them."""

    @property
    def spec(self) -> Any:
        """The subclass of `TaskSpec` that validates a recipe's entry, or a union of such."""
        return self._required("spec", "SPEC")

    def suffix_for(self, task: Task) -> str:
        """The suffix of this task's output file."""
        suffix = self.output_suffix
        return suffix if isinstance(suffix, str) else suffix(task)

    def plain_suite(self, task: Task, private: Private) -> dict[str, Any] | None:
        """The `expectations` and `meta` of a suite that runs on the answer as it is, if any."""
        restate = self._optional("grade", "plain_suite")
        return restate(task, private) if restate else None

    def _required(self, module: str, name: str) -> Any:
        if (found := self._optional(module, name)) is None:
            raise ScrubgymError(f"{self.package}.{module} must define `{name}`.")
        return found

    def _optional(self, module: str, name: str) -> Any:
        path = f"{self.package}.{module}"
        try:
            return getattr(import_module(path), name, None)
        except ModuleNotFoundError as error:
            if error.name != path:
                raise
            raise ScrubgymError(f"The family in {self.package} has no module `{module}`.") from None


@cache
def installed_families() -> Mapping[str, FamilyInfo]:
    """Every family by name. The built-in ones come first, so a plug-in changes no default."""
    found: dict[str, FamilyInfo] = {}
    order = {}
    for entry in entry_points(group=ENTRY_POINTS):
        family = entry.load()
        if not isinstance(family, FamilyInfo):
            raise ScrubgymError(f"The entry point {entry.value} is not a Family.")
        if not entry.name.isidentifier():  # It becomes part of a route and the name of a function.
            raise ScrubgymError(f"The family name {entry.name!r} must be a Python identifier.")
        if (first := found.setdefault(entry.name, family)) is not family:
            raise ScrubgymError(
                f"{family.package} and {first.package} both define the family {entry.name!r}."
            )
        owner = entry.module.partition(".")[0]
        order[entry.name] = (owner != "scrubgym", owner, family.position, entry.name)
    if not any(family.package.startswith("scrubgym.") for family in found.values()):
        raise ScrubgymError("The entry points of scrubgym are missing. Install it again.")
    return {name: found[name] for name in sorted(found, key=order.__getitem__)}


def family_names() -> tuple[str, ...]:
    """The values that `env` can take."""
    return tuple(installed_families())


def default_family() -> str:
    """The family of a recipe's entry, or of a command, that names none."""
    return family_names()[0]


def family_info(env: str) -> FamilyInfo:
    """Return the family of this name. Raises ScrubgymError if it is not installed."""
    if env not in (families := installed_families()):
        raise ScrubgymError(f"There is no environment {env!r}. {suggest(env, families)}")
    return families[env]


def output_suffix(task: Task) -> str:
    """The suffix of this task's output file."""
    return family_info(task.env).suffix_for(task)
