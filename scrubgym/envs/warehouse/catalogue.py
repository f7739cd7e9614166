"""The kinds of incident that a task may hold."""

from collections.abc import Collection, Mapping

from scrubgym.corruptions.events.base import Incident
from scrubgym.corruptions.registry import kinds_of, plugged_in_kinds
from scrubgym.errors import ScrubgymError


def incident_kinds() -> Mapping[str, type[Incident]]:
    return kinds_of(Incident)  # type: ignore[type-abstract]


def catalogue(plugins: Collection[str]) -> list[type[Incident]]:
    """The built-in kinds and the named ones, so that installing a package changes no task."""
    kinds = incident_kinds()
    if missing := set(plugins) - kinds.keys():
        raise ScrubgymError(f"This task needs the package that adds the incident {min(missing)!r}.")
    return [k for name, k in kinds.items() if name in plugins or name not in plugged_in_kinds()]
