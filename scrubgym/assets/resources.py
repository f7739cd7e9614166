"""The partitions and resources. Resource keys are prefixed, to avoid clashes with a user's own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import dagster as dg
from pydantic import Field, PrivateAttr

from scrubgym.core.results import SCORING_VERSION, Evaluation
from scrubgym.corpus.corpus import PRIVATE, Corpus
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
PARTIAL = "partial:"
"""The prefix of a partial run's agent key, so that it cannot replace a whole run."""


class WorkerResource(dg.ConfigurableResource["WorkerResource"]):
    """Runs the shards of one step, on a process pool or a Dask cluster."""

    workers: int | None = Field(None, description="Processes. By default, one for each core.")
    cluster: str | None = Field(None, description="A Dask scheduler's address, to use instead.")

    _kept: Workers = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["WorkerResource"]:
        with self.get().kept() as self._kept:
            yield self

    def get(self) -> Workers:
        """Workers with new processes, so that nothing an agent left in one can reach a grade."""
        return Workers(self.workers, self.cluster)

    def for_building(self) -> Workers:
        """Workers whose processes last for the whole run."""
        return self._kept


class Catalog(dg.ConfigurableResource[None]):
    """A folder for each release. A corpus or outputs that live elsewhere are linked into it."""

    root: str
    recipe: str = Field("starter", description="What a release is made from.")
    count: int | None = Field(None, description="Tasks for each entry of the recipe.")
    anchors: float = Field(0.0, description="The share of tasks that carries over.")

    def corpus(self, release: str) -> Path:
        return _followed(self._folder(release) / "corpus")

    def finished(self, release: str) -> Corpus | None:
        """Return the release's corpus if a run must keep it, or None if the run is to build it."""
        if ((path := self.corpus(release)) / MANIFEST).is_file():
            return Corpus.open(path)
        if self._is_linked(release):
            raise ScrubgymError(
                f"{path} belongs to a `scrubgym build` command, and has no corpus now. "
                "Run that command again."
            )
        return None

    def outputs(self, release: str, agent: str) -> Path:
        return _followed(self.own_outputs(release, agent))

    def own_outputs(self, release: str, agent: str) -> Path:
        """Return the folder in the release for an agent's outputs, even if a link overrides it."""
        return self._by_agent(release, "outputs", agent)

    def handed_in(self, release: str, agent: str) -> Outputs:
        path = self.outputs(release, agent)
        return Outputs.submission(path) if agent.startswith(SUBMITTED) else Outputs.open(path)

    def results(self, release: str, agent: str) -> Path:
        return self._by_agent(release, "results", f"{agent}.json")

    def all_results(self, release: str) -> list[Path]:
        return sorted((self._folder(release) / "results").rglob("*.json"))

    def is_graded(self, release: str, agent: str) -> bool:
        """Whether the agent has results for a whole run, under the present scoring."""
        path = self.results(release, agent)
        return path.exists() and _is_current(path, path.stat().st_mtime_ns)

    def evaluations(self, release: str) -> Iterator[tuple[str, Evaluation]]:
        """Yield each agent's key and its evaluation. Those with a prefix come last."""
        folder = self._folder(release) / "results"
        for path in sorted(self.all_results(release), key=lambda path: path.parent != folder):
            prefix = "" if path.parent == folder else f"{path.parent.name}:"
            yield prefix + path.stem, read_stored(Evaluation, path)

    def history(self, release: str, agent: str) -> Path:
        return self._by_agent(release, "versions", f"{agent}.json")

    def all_histories(self, release: str) -> list[Path]:
        return sorted((self._folder(release) / "versions").rglob("*.json"))

    def leaderboard(self, release: str) -> Path:
        return self._folder(release) / "leaderboard.json"

    def report(self, release: str) -> Path:
        return self._folder(release) / "report.html"

    def published(self) -> list[str]:
        """List the releases by name. A linked corpus is not a release, since it can be replaced."""
        return sorted(
            path.parent.parent.name for path in Path(self.root).glob(f"*/corpus/{MANIFEST}")
        )

    def with_answers(self) -> list[str]:
        """List the releases and the linked corpora that are on disk with their private half."""
        names = sorted(path.name for path in Path(self.root).glob("[!.]*") if path.is_dir())
        return [name for name in names if (self.corpus(name) / PRIVATE).is_dir()]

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
        if path == (own := self.own_outputs(release, agent)):
            _link(own).unlink(missing_ok=True)
        else:
            write_whole(_link(own), bytes(path))

    def _is_linked(self, release: str) -> bool:
        return _link(self._folder(release) / "corpus").is_file()

    def _by_agent(self, release: str, part: str, agent: str) -> Path:
        prefix = next((prefix for prefix in (SUBMITTED, PARTIAL) if agent.startswith(prefix)), "")
        folder = self._folder(release) / part / prefix.removesuffix(":")
        return folder / _one_name(agent.removeprefix(prefix))

    def _folder(self, release: str) -> Path:
        return Path(self.root) / _one_name(release)


class CommandCatalog(Catalog):
    """The catalog of a command. `scrubgym build` may replace a corpus that is not a release."""

    def finished(self, release: str) -> Corpus | None:
        return None


class Claim(dg.ConfigurableResource[None]):
    """Locks a corpus for the whole run that builds it, so that two builds never mix."""

    catalog: dg.ResourceDependency[Catalog]

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[None]:
        assert context.run is not None
        with claimed(self.catalog.corpus(context.run.tags["dagster/partition"])):
            yield


@lru_cache(maxsize=4096)  # Sensors ask every few seconds, and results can be very large.
def _is_current(results: Path, modified: int) -> bool:
    try:
        graded = read_stored(Evaluation, results)
    except ScrubgymError:  # A damaged file is worth no more than a missing one.
        return False
    return graded.selection is None and graded.scoring >= SCORING_VERSION


def _one_name(key: str) -> str:
    if key.startswith(".") or Path(key).name != key:
        raise ScrubgymError(f"The partition {key!r} cannot be a folder's name.")
    return key


def _link(path: Path) -> Path:
    """Return the path of a link file. It holds a path as text, since Windows restricts symlinks."""
    return path.with_name(f"{path.name}.link")


def _followed(path: Path) -> Path:
    return Path(os.fsdecode(_link(path).read_bytes())) if _link(path).is_file() else path
