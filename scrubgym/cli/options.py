"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

CorpusPath = Annotated[Path, Argument(metavar="CORPUS", help="A folder that `build` made.")]
WorkerCount = Annotated[int | None, Option(help="Processes to use. By default, one for each core.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run the shards on.")
]
Actions = Annotated[
    str | None, Option(help="`code` has the agent write Python and shell, in any family.")
]
SandboxName = Annotated[
    str | None,
    Option(help="Where code runs: `bubblewrap`, or `none` if this is a container already."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
