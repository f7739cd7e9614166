"""The schedule that builds releases, and the sensors that keep a project going unattended.

Each sensor looks at what is on disk and requests what is missing. `retries.request` makes sure that
a restart or a second tick repeats nothing, and that a failed run is tried again.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import dagster as dg

from scrubgym.assets.resources import SUBMITTED, Catalog, agents, releases
from scrubgym.corpus.manifest import checksum
from scrubgym.definitions import retries
from scrubgym.definitions.dead_runs import fail_dead_runs
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.project import SETTINGS, Project
from scrubgym.pipeline.submissions import History, Inbox, Submission

Context = dg.SensorEvaluationContext

_SCHEDULE, _BUILD = "scrubgym_next_release", "scrubgym_build"
_SENSOR_INTERVAL_SECONDS = 10


def release_name(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d" if moment.time() == datetime.min.time() else "%Y-%m-%d-%H%M")


def schedules(project: Project, catalog: Catalog) -> list[dg.ScheduleDefinition]:
    def next_release(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        release = release_name(context.scheduled_execution_time)
        if release in catalog.published():
            return dg.SkipReason(f"The release {release} is published already.")
        context.instance.add_dynamic_partitions(str(releases.name), [release])
        tags = {retries.WORK_TAG: f"build {release}"}
        return dg.RunRequest(run_key=release, partition_key=release, tags=tags)

    if (cron := project.settings.cron) is None:
        return []
    try:
        schedule = dg.ScheduleDefinition(
            _SCHEDULE,
            description="Makes a release from a fresh secret random seed.",
            job_name=_BUILD,
            cron_schedule=cron,
            execution_timezone="UTC",
            execution_fn=next_release,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise ScrubgymError(f"{SETTINGS}: cron: {cron!r} is not a cron expression.") from None
    return [schedule]


def dead_run_sensor() -> dg.SensorDefinition:
    def dead_runs(context: Context) -> dg.SensorResult:
        """Marks a run as failed when its process has died."""
        ended = ", ".join(fail_dead_runs(context.instance))
        return dg.SensorResult(skip_reason=f"Ended {ended}." if ended else "No run has died.")

    return _sensor(dead_runs)


def sensors(
    project: Project, catalog: Catalog, jobs: Mapping[str, Any]
) -> list[dg.SensorDefinition]:
    """Return the sensors that request runs of `jobs`, which are keyed by name."""

    def failed_release(context: Context) -> dg.SensorResult:
        """Tries the latest scheduled release again, if its build failed."""
        return dg.SensorResult(_failed_release(context.instance, catalog))

    def baselines(context: Context) -> dg.SensorResult:
        """Runs and grades the project's baselines on each release."""
        requests = []
        for release in catalog.published():
            for agent in project.settings.baselines:
                if not catalog.is_graded(release, agent):
                    stamp = _stamp([catalog.results(release, agent)])
                    requests += _request(context, "baseline", release, agent, stamp)
        return _with_partitions(requests)

    def submissions(context: Context) -> dg.SensorResult:
        """Grades each inbox/<release>/<agent>/ that has a file called COMPLETE, when it changes."""
        corpora = {release: catalog.corpus(release) for release in catalog.published()}
        inbox = Inbox.read(project.inbox, corpora, time.time())
        requests = []
        for submission in inbox.ready:
            try:
                requests += _grading(context, catalog, submission)
            except ScrubgymError as error:  # One damaged history must not stop the others.
                inbox.problems.append(str(error))
        inbox.write_problems(project.inbox)
        requests += [r for problem in inbox.problems for r in _refusal(context, problem)]
        return _with_partitions(requests, " ".join([*inbox.problems, *inbox.waiting]))

    def leaderboard(context: Context) -> dg.SensorResult:
        """Updates a release's leaderboard when it has new results."""
        requests = []
        for release in catalog.published():
            if results := catalog.all_results(release):
                work = f"report {release} {_stamp([*results, *catalog.all_histories(release)])}"
                requests += retries.request(context.instance, work, partition_key=release)
        return dg.SensorResult(requests)

    return [
        _sensor(failed_release, [jobs[_BUILD]]),
        _sensor(baselines, [jobs["scrubgym_baseline"]]),
        _sensor(submissions, [jobs["scrubgym_grade"], jobs["scrubgym_bad_submission"]]),
        _sensor(leaderboard, [jobs["scrubgym_report"]]),
    ]


def _sensor(
    evaluate: Callable[[Context], dg.SensorResult], jobs: Sequence[Any] | None = None
) -> dg.SensorDefinition:
    return dg.SensorDefinition(
        f"scrubgym_{evaluate.__name__}",
        description=evaluate.__doc__,
        evaluation_fn=evaluate,
        jobs=jobs,
        minimum_interval_seconds=_SENSOR_INTERVAL_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )


def _failed_release(instance: dg.DagsterInstance, catalog: Catalog) -> list[dg.RunRequest]:
    scheduled = instance.get_runs(dg.RunsFilter(tags={"dagster/schedule_name": _SCHEDULE}), limit=1)
    if not scheduled or scheduled[0].status != dg.DagsterRunStatus.FAILURE:
        return []
    release = scheduled[0].tags["dagster/partition"]
    wanted = instance.has_dynamic_partition(str(releases.name), release)
    builds = instance.get_runs(dg.RunsFilter(job_name=_BUILD, tags={"dagster/partition": release}))
    if not wanted or release in catalog.published() or not all(b.is_finished for b in builds):
        return []
    return retries.request(instance, f"build {release}", partition_key=release)


def _grading(context: Context, catalog: Catalog, submission: Submission) -> list[dg.RunRequest]:
    release, agent = submission.release, SUBMITTED + submission.folder.name
    graded = History.read(catalog.history(release, agent)).stamp == submission.stamp
    if graded and catalog.is_graded(release, agent):
        return []
    stamp = f"{submission.stamp} {_stamp([catalog.results(release, agent)])}"
    if requests := _request(context, "grade", release, agent, stamp):
        catalog.link_outputs(release, agent, submission.folder)
    return requests


def _refusal(context: Context, problem: str) -> list[dg.RunRequest]:
    """Request one failing run for a problem, since a red run is what a maintainer looks for."""
    work = f"refuse {checksum(problem.encode())[:16]}"
    if retries.attempts(context.instance, work):
        return []
    config = {"ops": {"scrubgym_refuse": {"config": {"problem": problem}}}}
    job = "scrubgym_bad_submission"
    return retries.request(context.instance, work, job_name=job, run_config=config)


def _request(
    context: Context, job: str, release: str, agent: str, stamp: str
) -> list[dg.RunRequest]:
    return retries.request(
        context.instance,
        f"{job} {release} {agent} {stamp}",
        job_name=f"scrubgym_{job}",
        partition_key=dg.MultiPartitionKey({"release": release, "agent": agent}),
    )


def _with_partitions(requests: list[dg.RunRequest], idle: str = "") -> dg.SensorResult:
    """Return the requests with the partitions that they need, or else `idle` as the reason."""
    if not requests:
        return dg.SensorResult(skip_reason=idle or None)
    keys = [r.partition_key for r in requests if isinstance(r.partition_key, dg.MultiPartitionKey)]
    additions = [
        partitions.build_add_request(
            sorted({key.keys_by_dimension[str(partitions.name)] for key in keys})
        )
        for partitions in (releases, agents)
    ]
    return dg.SensorResult(requests, dynamic_partitions_requests=additions if keys else [])


def _stamp(paths: Sequence[Path]) -> str:
    """Return a checksum that changes when one of the files is written or removed."""
    times = [(str(path), path.stat().st_mtime_ns) for path in paths if path.exists()]
    return checksum(repr(times).encode())[:8]
