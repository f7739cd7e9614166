"""What another machine needs in order to run the same code as this installation."""

import re
import sys
from importlib.metadata import requires, version
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

_REQUIREMENT = re.compile(r"([\w.-]+)(\[.*?\])?")


def pinned(requirement: str) -> str:
    """Return the requirement at the version that is installed."""
    match = _REQUIREMENT.match(requirement)
    assert match
    return f"{match[0]}=={version(match[1]).partition('+')[0]}"


def pinned_requirements() -> list[str]:
    """Return scrubgym's own requirements, pinned, since a library can affect a task or a score."""
    return [pinned(line) for line in requires("scrubgym") or () if "extra ==" not in line]
