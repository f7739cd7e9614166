"""Running an agent on a corpus."""

from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike, launcher_for

if TYPE_CHECKING:
    pass


def run(corpus: PathLike, agent: str, out: PathLike, *, workers: int | None = None) -> Path:
    """Run a built-in agent on a corpus's public half. Returns the folder of outputs."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.pipeline.running import check_agent

    check_agent(Corpus.open(corpus), agent)
    launcher_for(corpus, workers).run(agent, Path(out).resolve())
    return Path(out)
