"""The schedule that builds releases, and the sensors for baselines, submissions and leaderboards.

Each sensor looks at what is on disk and requests what is missing. Dagster runs a request only once
for each run key, so a restart or a second tick repeats nothing.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time

import dagster as dg

from scrubgym.assets.resources import SUBMITTED, Catalog, agents, releases
from scrubgym.corpus.manifest import checksum
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.project import SETTINGS, Project

COMPLETE = "COMPLETE"
_SENSOR_INTERVAL_SECONDS = 10
_AGENT_NAME = re.compile(r"\w[\w.+-]{0,79}")


def release_name(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d" if moment.time() == time.min else "%Y-%m-%d-%H%M")


def schedules(project: Project, catalog: Catalog) -> list[dg.ScheduleDefinition]:
    def next_release(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        release = release_name(context.scheduled_execution_time)
        if release in catalog.published():
            return dg.SkipReason(f"The release {release} is published already.")
        context.instance.add_dynamic_partitions(str(releases.name), [release])
        return dg.RunRequest(run_key=release, partition_key=release)

    if (cron := project.settings.cron) is None:
        return []
    try:
        schedule = dg.ScheduleDefinition(
            "scrubgym_next_release",
            description="Makes a release from a fresh secret random seed.",
            job_name="scrubgym_build",
            cron_schedule=cron,
            execution_timezone="UTC",
            execution_fn=next_release,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise ScrubgymError(f"{SETTINGS}: cron: {cron!r} is not a cron expression.") from None
    return [schedule]


def sensors(project: Project, catalog: Catalog) -> list[dg.SensorDefinition]:
    def baselines(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Runs and grades the project's baselines on each release."""
        pairs = [(r, agent) for r in catalog.published() for agent in project.settings.baselines]
        return _requests(pair for pair in pairs if not catalog.results(*pair).exists())

    def submissions(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Grades each inbox/<release>/<agent>/ once, when it has a file called COMPLETE."""
        return _requests(_new_submissions(project, catalog, context))

    def leaderboard(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Updates a release's leaderboard when it has new results."""
        for release in catalog.published():
            if stamps := [(str(p), p.stat().st_mtime_ns) for p in catalog.all_results(release)]:
                run_key = f"{release}/{checksum(repr(stamps).encode())[:16]}"
                yield dg.RunRequest(run_key=run_key, partition_key=release)

    return [
        dg.SensorDefinition(
            f"scrubgym_{sensor.__name__}",
            description=sensor.__doc__,
            evaluation_fn=sensor,
            job_name=f"scrubgym_{job}",
            minimum_interval_seconds=_SENSOR_INTERVAL_SECONDS,
            default_status=dg.DefaultSensorStatus.RUNNING,
        )
        for sensor, job in (
            (baselines, "baseline"),
            (submissions, "grade"),
            (leaderboard, "report"),
        )
    ]


def _new_submissions(
    project: Project, catalog: Catalog, context: dg.SensorEvaluationContext
) -> Iterator[tuple[str, str]]:
    published = catalog.published()
    for folder in sorted(marker.parent for marker in project.inbox.glob(f"*/*/{COMPLETE}")):
        release, agent = folder.parent.name, SUBMITTED + folder.name
        if release not in published:
            context.log.warning(f"{folder} waits: there is no release {release}.")
        elif not _AGENT_NAME.fullmatch(folder.name) or folder.is_symlink():
            context.log.warning(f"{folder} is passed over: it must be a folder with a plain name.")
        elif not catalog.results(release, agent).exists():
            catalog.link_outputs(release, agent, folder)
            yield release, agent


def _requests(pairs: Iterable[tuple[str, str]]) -> dg.SensorResult:
    keys = [{"release": release, "agent": agent} for release, agent in pairs]
    additions = [
        partitions.build_add_request(sorted({key[str(partitions.name)] for key in keys}))
        for partitions in (releases, agents)
    ]
    return dg.SensorResult(
        run_requests=[
            dg.RunRequest(run_key="/".join(key.values()), partition_key=dg.MultiPartitionKey(key))
            for key in keys
        ],
        dynamic_partitions_requests=additions if keys else [],
    )
