"""Running an agent on a corpus."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike, launcher_for
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.core.environment import ActionSet
    from scrubgym.corpus.outputs import Run
    from scrubgym.pipeline.external_agents import AnyAgent
    from scrubgym.sandbox.code import Sandbox

_log = logging.getLogger(__name__)


class IncompleteRun(ScrubgymError):
    """The outputs were written, but some episodes errored or the agent produced no output."""


def run(
    corpus: PathLike,
    agent: "AnyAgent",
    out: PathLike,
    *,
    name: str | None = None,
    limit: int | None = None,
    split: str | None = None,
    repeats: int = 1,
    restart: bool = False,
    workers: int | None = None,
    actions: "ActionSet" = "default",
    sandbox: "Sandbox | str | None" = None,
) -> Path:
    """Run an agent on a corpus's public half, write its outputs to `out`, and return `out`.

    `agent` is a built-in agent's name, `"llm"`, `"module:callable"`, a function, an `LLM` or a
    `Command`. `name` is its name on the leaderboard. `split` and `limit` select the tasks,
    `repeats` is the number of episodes for each, and `workers` is how many run at once.
    With `actions="code"` a model or a function acts by writing code, which runs in `sandbox`. A
    `Command` runs in a sandbox only if one is given.

    If any episode errored, this writes the folder and then raises ScrubgymError. Calling it again
    runs only those episodes, unless `restart` discards the finished ones.
    """
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.outputs import Outputs
    from scrubgym.pipeline.assignments import assign

    folder = Path(out).resolve()
    assignment = assign(
        Corpus.open(corpus),
        agent,
        folder,
        name=name,
        limit=limit,
        split=split,
        repeats=repeats,
        restart=restart,
        actions=actions,
        sandbox=sandbox,
    )
    launcher_for(corpus, workers).run(assignment, folder)
    written = Outputs.open(folder).run
    assert written is not None
    _check_whole(written, len(assignment.ids) * repeats, out)
    return Path(out)


def _check_whole(run: "Run", episodes: int, out: PathLike) -> None:
    if run.errored:
        raise IncompleteRun(
            f"{len(run.errored)} of {episodes} episodes errored, and have no score in {out}. "
            f"The same command plays them again. The first: {next(iter(run.errored.values()))}"
        )
    if run.failed:
        told = (
            f"The agent failed in {len(run.failed)} of {episodes} episodes, whose transcripts are "
            f"in {out}. The first: {next(iter(run.failed.values()))}"
        )
        if not run.outputs:
            raise IncompleteRun(told)
        _log.warning(told)
