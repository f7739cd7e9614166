"""The command `run`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import scrubgym
from scrubgym.cli.options import CorpusPath, WorkerCount


def run(
    corpus: CorpusPath,
    agent: Annotated[str, Option(help="See `scrubgym list agents`.")],
    out: Annotated[Path, Option(help="The folder of outputs to write.")],
    workers: WorkerCount = None,
) -> None:
    """Run an agent on every task of a corpus."""
    print(f"Wrote the outputs of {agent} to {scrubgym.run(corpus, agent, out, workers=workers)}.")
