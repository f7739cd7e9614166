"""Marking runs as failed when their process is gone.

Dagster's own run monitoring cannot do this for the default launcher, or for a command's run. Left
alone, such a run stays "Started" and keeps its place in the queue for ever.
"""

import socket
import time

import dagster as dg
import psutil

HOST_TAG = "scrubgym/host"
"""The machine on which a command ran. Its process can be looked for only there."""

_SECONDS_TO_START = 300
_CLOCK_SLACK_SECONDS = 60
_Status = dg.DagsterRunStatus
_UNFINISHED = [_Status.NOT_STARTED, _Status.STARTING, _Status.STARTED, _Status.CANCELING]


def fail_dead_runs(instance: dg.DagsterInstance) -> list[str]:
    """End each of scrubgym's runs whose process has died, and return their ids."""
    ended = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        if not (_is_ours(record.dagster_run, instance) and (why := _death(record, instance))):
            continue
        # It may have finished in the ordinary way since it was listed.
        run = instance.get_run_by_id(record.dagster_run.run_id)
        if run is None or run.status != record.dagster_run.status:
            continue
        if run.status == _Status.CANCELING:
            instance.report_run_canceled(run, why)
        else:
            instance.report_run_failed(run, why)
        ended.append(run.run_id)
    return ended


def _is_ours(run: dg.DagsterRun, instance: dg.DagsterInstance) -> bool:
    """Whether the run is scrubgym's and ran on this machine. A deployment may have others."""
    if HOST_TAG in run.tags:
        return run.tags[HOST_TAG] == socket.gethostname()
    if not isinstance(instance.run_launcher, dg.DefaultRunLauncher):
        return False
    # A run from an asset's page belongs to a job of Dagster's own, but has our resources.
    return run.job_name.startswith("scrubgym_") or "scrubgym_catalog" in _resources(run, instance)


def _resources(run: dg.DagsterRun, instance: dg.DagsterInstance) -> set[str]:
    if run.job_snapshot_id is None:
        return set()
    modes = instance.get_job_snapshot(run.job_snapshot_id).mode_def_snaps
    return {resource.name for mode in modes for resource in mode.resource_def_snaps}


def _death(record: dg.RunRecord, instance: dg.DagsterInstance) -> str | None:
    """Return the reason to think that a run is dead, or None if it may be alive."""
    run_id = record.dagster_run.run_id
    starts = instance.get_records_for_run(run_id, of_type=dg.DagsterEventType.RUN_START).records
    if not starts:
        late = time.time() - record.update_timestamp.timestamp() > _SECONDS_TO_START
        return f"The run did not start within {_SECONDS_TO_START} seconds." if late else None
    start = starts[-1].event_log_entry
    pid = start.get_dagster_event().pid
    if pid is None or _is_running(pid, since=start.timestamp):
        return None
    return f"The run's process ({pid}) ended without finishing it."


def _is_running(pid: int, since: float) -> bool:
    try:
        process = psutil.Process(pid)
        # A process that began later has only been given the same number.
        same = process.create_time() <= since + _CLOCK_SLACK_SECONDS
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
