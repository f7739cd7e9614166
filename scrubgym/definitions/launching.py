"""Materializing the assets from Python, for folders anywhere on disk."""

import logging
import re
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import dagster as dg
from filelock import FileLock

from scrubgym.assets.resources import PARTIAL, Catalog, WorkerResource
from scrubgym.core.results import Evaluation
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import claimed, clear_staging
from scrubgym.corpus.manifest import checksum, read_stored
from scrubgym.corpus.outputs import Outputs, Run
from scrubgym.definitions.dead_runs import HOST_TAG
from scrubgym.definitions.instance import open_instance
from scrubgym.definitions.jobs import catalog_of, definitions
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.assignments import Assignment
from scrubgym.pipeline.plan import is_worth_resuming
from scrubgym.pipeline.project import Project
from scrubgym.pipeline.workers import Workers
from scrubgym.report.leaderboard import Leaderboard

_log = logging.getLogger(__name__)

# The run's events are all in the instance. On a terminal they would bury the progress bars.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Launcher:
    """Registers one corpus folder as a release, and runs the jobs on it."""

    corpus: Path
    workers: Workers
    project: Project = field(default_factory=Project.current)

    @property
    def release(self) -> str:
        if self.corpus == self.project.releases / self.corpus.parent.name / "corpus":
            return self.corpus.parent.name
        return f"{_key(self.corpus.name)}-{checksum(bytes(self.corpus))[:8]}"

    @property
    def catalog(self) -> Catalog:
        return catalog_of(self.project)

    def build(self, recipe: str, seed: int | None, count: int | None) -> None:
        config = {"recipe": recipe, "seed": None if seed is None else str(seed), "count": count}
        try:
            self._launch("build", recipe=recipe, ops={"clean_seeds": {"config": config}})
        except ScrubgymError:
            with claimed(self.corpus):
                if not is_worth_resuming(self.corpus):
                    clear_staging(self.corpus)
            raise

    def run(self, assignment: Assignment, out: Path) -> None:
        """Run an agent. The assignment is passed as a resource, because Dagster stores run config
        and a command may contain a key.
        """
        agent = (PARTIAL if assignment.selection else "") + _key(assignment.name)
        with self._lock(agent):
            self.catalog.link_outputs(self.release, agent, out)
            self._launch("run", agent, resources={"scrubgym_assignment": assignment})

    def grade(self, agent: str, outputs: Path) -> Evaluation:
        agent = self._key_to_grade(_key(agent), Outputs.open(outputs).run)
        with self._lock(agent):
            self.catalog.link_outputs(self.release, agent, outputs)
            self._launch("grade", agent)
            return read_stored(Evaluation, self.catalog.results(self.release, agent))

    def report(self, data_docs: Path | None = None) -> tuple[Leaderboard, bytes]:
        config = {"data_docs": str(data_docs) if data_docs else None}
        self._launch("report", ops={"leaderboard": {"config": config}})
        board = read_stored(Leaderboard, self.catalog.leaderboard(self.release))
        return board, self.catalog.report(self.release).read_bytes()

    def _key_to_grade(self, agent: str, run: Run | None) -> str:
        """Return the key under which a run's results are kept.

        A run of some of the tasks has a key of its own. So has a run with errored episodes, if it
        would replace one with fewer.
        """
        if run is None or not (run.selection or run.errored):
            return agent
        whole = self._whole_results(agent)
        if whole and (run.selection or len(run.errored) > whole.errored):
            _log.warning(
                f"This run is partial, so the leaderboard keeps the whole run of {agent}. "
                "To rank both, give this one another --name."
            )
            return PARTIAL + agent
        return PARTIAL + agent if run.selection else agent

    def _whole_results(self, agent: str) -> Evaluation | None:
        try:
            stored = read_stored(Evaluation, self.catalog.results(self.release, agent))
        except (FileNotFoundError, ScrubgymError):
            return None
        same_corpus = stored.corpus == Corpus.open(self.corpus).manifest.fingerprint
        return stored if same_corpus and stored.selection is None else None

    def _lock(self, name: str) -> FileLock:
        """Two commands on the same release and agent run one after the other."""
        return FileLock(self.project.home / "locks" / f"{self.release}.{_key(name)}.lock")

    def _launch(
        self,
        job: str,
        agent: str | None = None,
        recipe: str | None = None,
        resources: dict[str, object] | None = None,
        **config: Any,
    ) -> None:
        self.catalog.link_corpus(self.release, self.corpus)
        keys = {"release": self.release} | ({"agent": agent} if agent else {})
        pool = WorkerResource(workers=self.workers.count, cluster=self.workers.cluster)
        with open_instance(self.project.home) as instance, _keeping_sigterm():
            for dimension, key in keys.items():
                instance.add_dynamic_partitions(dimension, [key])
            job_def = definitions(self.project, pool, recipe).resolve_job_def(f"scrubgym_{job}")
            run_id = str(uuid4())
            try:
                # What a step raises comes out of this call as it is.
                job_def.execute_in_process(
                    _QUIET | config,
                    instance,
                    partition_key=dg.MultiPartitionKey(keys) if agent else self.release,
                    run_id=run_id,
                    tags={HOST_TAG: socket.gethostname()},
                    resources=resources,
                )
            except dg.DagsterExecutionInterruptedError:
                raise KeyboardInterrupt from None
            except dg.DagsterUserCodeExecutionError as error:  # From setting up a resource.
                raise (error.user_exception or error) from None
            except dg.DagsterError:
                _raise_failed_check(instance, run_id)
                raise


@contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """Restore the SIGTERM handler afterwards.

    Dagster replaces it with SIGINT's, which in a background job ignores the signal.
    """
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGTERM) != handler and handler is not None:
            with suppress(ValueError):  # Off the main thread, another thread's run changed it.
                signal.signal(signal.SIGTERM, handler)


def _key(name: str) -> str:
    """Convert a name to one that is valid as a partition key and as a file name."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".")[:80] or "unnamed"


def _raise_failed_check(instance: dg.DagsterInstance, run_id: str) -> None:
    """Dagster's own error for a blocking check gives the check's name, but not its reason."""
    found = instance.get_records_for_run(run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    for record in found.records:
        check = record.event_log_entry.get_dagster_event().asset_check_evaluation_data
        if not check.passed:
            message = f"The check {check.check_name} failed. {check.description}"
            raise ScrubgymError(message) from None
