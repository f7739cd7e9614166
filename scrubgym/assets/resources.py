"""The partitions and resources. Resource keys are prefixed, to avoid clashes with a user's own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from pydantic import Field

from scrubgym.core.results import Evaluation
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import claimed, write_whole
from scrubgym.corpus.manifest import MANIFEST, read_stored
from scrubgym.corpus.outputs import Outputs
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.plan import Release
from scrubgym.pipeline.workers import Workers

releases = dg.DynamicPartitionsDefinition(name="release")
agents = dg.DynamicPartitionsDefinition(name="agent")
releases_by_agent = dg.MultiPartitionsDefinition({"release": releases, "agent": agents})

SUBMITTED = "inbox:"
"""The prefix of a submission's agent key, so that a submission cannot replace a baseline."""


class WorkerResource(dg.ConfigurableResource[None]):
    """Runs the shards of one step, on a process pool or a Dask cluster."""

    workers: int | None = Field(None, description="Processes. By default, one for each core.")
    cluster: str | None = Field(None, description="A Dask scheduler's address, to use instead.")

    def get(self) -> Workers:
        return Workers(self.workers, self.cluster)


class Catalog(dg.ConfigurableResource[None]):
    """A folder for each release. A corpus or outputs that live elsewhere are linked into it."""

    root: str
    recipe: str = Field("starter", description="What a release is made from.")
    count: int | None = Field(None, description="Tasks for each entry of the recipe.")
    anchors: float = Field(0.0, description="The share of tasks that carries over.")

    def corpus(self, release: str) -> Path:
        return _followed(self._folder(release) / "corpus")

    def outputs(self, release: str, agent: str) -> Path:
        return _followed(self._by_agent(release, "outputs", agent))

    def handed_in(self, release: str, agent: str) -> Outputs:
        path = self.outputs(release, agent)
        return Outputs.submission(path) if agent.startswith(SUBMITTED) else Outputs.open(path)

    def results(self, release: str, agent: str) -> Path:
        return self._by_agent(release, "results", f"{agent}.json")

    def all_results(self, release: str) -> list[Path]:
        return sorted((self._folder(release) / "results").rglob("*.json"))

    def evaluations(self, release: str) -> Iterator[tuple[str, Evaluation]]:
        """Yield each agent's key and its evaluation."""
        for path in self.all_results(release):
            agent = SUBMITTED + path.stem if path.parent.name == "inbox" else path.stem
            yield agent, read_stored(Evaluation, path)

    def leaderboard(self, release: str) -> Path:
        return self._folder(release) / "leaderboard.json"

    def report(self, release: str) -> Path:
        return self._folder(release) / "report.html"

    def published(self) -> list[str]:
        """List the releases by name. A linked corpus is not a release, since it can be replaced."""
        return sorted(
            path.parent.parent.name for path in Path(self.root).glob(f"*/corpus/{MANIFEST}")
        )

    def earlier(self, release: str) -> list[Corpus]:
        """The releases that a new one must not repeat."""
        others = [] if self._is_linked(release) else self.published()
        return [Corpus.open(self.corpus(other)) for other in others if other != release]

    def new_release(self, release: str) -> Release | None:
        if self._is_linked(release):
            return None
        anchored = [c for c in self.earlier(release) if any(s.anchor for s in c.manifest.shards)]
        source = anchored[-1].path if anchored and self.anchors else None
        return Release(name=release, anchors=self.anchors, anchors_from=source)

    def link_corpus(self, release: str, path: Path) -> None:
        if path != self._folder(release) / "corpus":
            write_whole(_link(self._folder(release) / "corpus"), bytes(path))

    def link_outputs(self, release: str, agent: str, path: Path) -> None:
        write_whole(_link(self._by_agent(release, "outputs", agent)), bytes(path))

    def _is_linked(self, release: str) -> bool:
        return _link(self._folder(release) / "corpus").is_file()

    def _by_agent(self, release: str, part: str, agent: str) -> Path:
        folder = self._folder(release) / part / ("inbox" if agent.startswith(SUBMITTED) else "")
        return folder / _one_name(agent.removeprefix(SUBMITTED))

    def _folder(self, release: str) -> Path:
        return Path(self.root) / _one_name(release)


class Claim(dg.ConfigurableResource[None]):
    """Locks a corpus for the whole run that builds it, so that two builds never mix."""

    catalog: dg.ResourceDependency[Catalog]

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[None]:
        assert context.run is not None
        with claimed(self.catalog.corpus(context.run.tags["dagster/partition"])):
            yield


def _one_name(key: str) -> str:
    if key.startswith(".") or Path(key).name != key:
        raise ScrubgymError(f"The partition {key!r} cannot be a folder's name.")
    return key


def _link(path: Path) -> Path:
    """Return the path of a link file. It holds a path as text, since Windows restricts symlinks."""
    return path.with_name(f"{path.name}.link")


def _followed(path: Path) -> Path:
    return Path(os.fsdecode(_link(path).read_bytes())) if _link(path).is_file() else path
