"""The command `export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import scrubgym
from scrubgym.cli.options import CorpusPath


def export(
    corpus: CorpusPath,
    to: Annotated[str, Option(help="`public`: the manifest and the public half alone.")],
    out: Annotated[Path, Option(help="A new or empty folder.")],
) -> None:
    """Write a corpus in another form."""
    print(f"Exported {corpus} to {scrubgym.export(corpus, to=to, out=out)}.")
