"""The command `export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scrubgym

_FORMS = (
    "`public`: a corpus's manifest and public half.",
    "`space`: a server for `openenv push`, which takes no corpus.",
)


def export(
    to: Annotated[str, Option(help=" ".join(_FORMS))],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    corpus: Annotated[
        Path | None, Argument(metavar="[CORPUS]", help="A folder that `build` made.")
    ] = None,
    env: Annotated[
        str | None, Option(help="For `space`: tabular (the default), sqlite or json.")
    ] = None,
) -> None:
    """Write a corpus, or an environment's server, in another form."""
    written = scrubgym.export(corpus, to=to, out=out, env=env)
    print(f"Exported {corpus or 'a server'} to {written}.")
