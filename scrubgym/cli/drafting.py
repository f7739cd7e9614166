"""The command `draft`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scrubgym


def draft(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="A CSV file, or a JSON Schema and then its examples."),
    ],
    out: Annotated[Path, Option(help="The recipe to write.")],
    force: Annotated[bool, Option("--force", help="Replace the recipe if it exists.")] = False,
) -> None:
    """Write a recipe that makes tasks from your own data."""
    print(f"Wrote {scrubgym.draft(files, out, force=force)}. Read it, then build it.")
