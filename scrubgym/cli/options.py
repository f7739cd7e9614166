"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

CorpusPath = Annotated[Path, Argument(metavar="CORPUS", help="A folder that `build` made.")]
WorkerCount = Annotated[int | None, Option(help="Processes to use. By default, one for each core.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run the shards on.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
