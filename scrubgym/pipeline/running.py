"""Running a built-in agent over a corpus. Only the public half is opened."""

from functools import partial
from pathlib import Path

from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import is_inside, staged
from scrubgym.corpus.manifest import Shard, checksum
from scrubgym.corpus.outputs import RUN, Outputs, Run, output_name, run_contents
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.factory.family import family_of
from scrubgym.pipeline.workers import Workers


def agents_for(corpus: Corpus) -> list[str]:
    envs = dict.fromkeys(task.env for task in corpus.manifest.tasks)
    return list(dict.fromkeys(agent.name for env in envs for agent in family_of(env).agents))


def check_agent(corpus: Corpus, agent: str) -> None:
    if agent not in (known := agents_for(corpus)):
        raise ScrubgymError(f"There is no agent {agent!r} for this corpus. {suggest(agent, known)}")


def run_agent(corpus: Corpus, agent: str, out: Path, workers: Workers) -> Outputs:
    """An agent hands in nothing for the tasks of a family that it does not play."""
    check_agent(corpus, agent)
    with staged(out, run_contents) as folder:
        work = partial(_run_shard, corpus, agent, folder)
        by_shard = workers.map(
            work, corpus.manifest.shards, f"Running {agent}", folders=[corpus.path, folder]
        )
        checksums = {name: digest for written in by_shard for name, digest in written.items()}
        run = Run(agent=agent, corpus=corpus.manifest.fingerprint, checksums=checksums, errored={})
        (folder / RUN).write_text(run.model_dump_json(indent=2) + "\n", "utf-8")
    return Outputs(out, run)


def _run_shard(corpus: Corpus, name: str, folder: Path, shard: Shard) -> dict[str, str]:
    checksums = {}
    for task in corpus.tasks(shard):
        if not is_inside(file := output_name(task)):
            raise ScrubgymError(f"{shard.name} has the task id {task.id!r}, which is not a name.")
        agent = family_of(task.env).agent(name)
        if agent and (output := agent.solve(task)) is not None:
            (folder / file).write_bytes(output)
            checksums[file] = checksum(output)
    return checksums
