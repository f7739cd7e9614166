"""The command `export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import scrubgym
from scrubgym.cli.options import CorpusPath


def export(
    corpus: CorpusPath,
    to: Annotated[
        str,
        Option(
            help="`public`: the manifest and the public half alone. `hf`: those as a Hugging Face "
            "dataset. `sft`: the reference solver's episodes as chat transcripts."
        ),
    ],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    answers: Annotated[
        bool, Option("--answers", help="With `hf`: give out the private half and its random seed.")
    ] = False,
) -> None:
    """Write a corpus in another form."""
    print(f"Exported {corpus} to {scrubgym.export(corpus, to=to, out=out, answers=answers)}.")
