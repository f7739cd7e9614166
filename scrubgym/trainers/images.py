"""The container image in which another framework runs an agent's code."""

import shlex
from collections.abc import Iterable

from scrubgym.core.installation import PYTHON, pinned
from scrubgym.sandbox.code.bubblewrap import FOLDER, LIBRARIES


def dockerfile(programs: Iterable[str], requirements: Iterable[str]) -> str:
    """Return a Dockerfile for this version of Python, with these Debian and Python packages."""
    return (
        f"FROM python:{PYTHON}-slim\n"
        f"RUN apt-get update && apt-get install -y --no-install-recommends {shlex.join(programs)} "
        "\\\n    && rm -rf /var/lib/apt/lists/*\n"
        f"RUN pip install --no-cache-dir {shlex.join(requirements)}\n"
        f"WORKDIR {FOLDER}\n"
    )


def agent_dockerfile(*programs: str) -> str:
    """Return a Dockerfile with the libraries of the code sandbox, and without scrubgym."""
    return dockerfile(["sqlite3", *programs], map(pinned, LIBRARIES))
