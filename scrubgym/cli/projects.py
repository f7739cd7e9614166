"""The commands `init`, `ui`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import scrubgym


def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Start a benchmark project, with scheduled releases."""
    print(f"Wrote a project to {scrubgym.init(folder)}. Run `scrubgym ui` in it.")


def ui(
    project: Annotated[Path | None, Argument(metavar="[DIR]", help="By default, this one.")] = None,
    host: str = "127.0.0.1",
    port: int = 3000,
) -> None:
    """Run the Dagster webserver and daemon on a project, until Ctrl-C."""
    scrubgym.ui(project, host=host, port=port)
