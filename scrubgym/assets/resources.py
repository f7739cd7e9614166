"""The partitions, and the two resources: where things are, and who does the work."""

import os
from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from scrubgym.corpus.folders import write_whole
from scrubgym.corpus.manifest import read_stored
from scrubgym.model.results import Evaluation
from scrubgym.pipeline.workers import Workers

releases = dg.DynamicPartitionsDefinition(name="release")
agents = dg.DynamicPartitionsDefinition(name="agent")
releases_by_agent = dg.MultiPartitionsDefinition({"release": releases, "agent": agents})


class Pool(dg.ConfigurableResource[None]):
    """Runs the shards of one step on a process pool."""

    workers: int | None = None

    def get(self) -> Workers:
        return Workers(self.workers)


class Catalog(dg.ConfigurableResource[None]):
    """A folder for each release. A corpus or outputs that live elsewhere are linked into it."""

    root: str

    def corpus(self, release: str) -> Path:
        return _followed(self._folder(release) / "corpus")

    def outputs(self, release: str, agent: str) -> Path:
        return _followed(self._folder(release) / "outputs" / agent)

    def results(self, release: str, agent: str) -> Path:
        return self._folder(release) / "results" / f"{agent}.json"

    def leaderboard(self, release: str) -> Path:
        return self._folder(release) / "leaderboard.json"

    def report(self, release: str) -> Path:
        return self._folder(release) / "report.html"

    def evaluations(self, release: str) -> Iterator[Evaluation]:
        for path in sorted((self._folder(release) / "results").glob("*.json")):
            yield read_stored(Evaluation, path)

    def link_corpus(self, release: str, path: Path) -> None:
        write_whole(_link(self._folder(release) / "corpus"), bytes(path))

    def link_outputs(self, release: str, agent: str, path: Path) -> None:
        write_whole(_link(self._folder(release) / "outputs" / agent), bytes(path))

    def _folder(self, release: str) -> Path:
        return Path(self.root) / release


def _link(path: Path) -> Path:
    """A file that holds a path, since Windows restricts symbolic links."""
    return path.with_name(f"{path.name}.link")


def _followed(path: Path) -> Path:
    return Path(os.fsdecode(_link(path).read_bytes())) if _link(path).is_file() else path
