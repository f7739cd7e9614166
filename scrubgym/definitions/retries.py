"""Requesting a piece of work once, and again if its run fails."""

import time
from typing import Any

import dagster as dg

WORK_TAG = "scrubgym/work"
"""What a run is for. Every attempt at the same work has the same value."""

SECONDS_BEFORE_RETRY = (0, 60, 600, 3600, 86400)
"""The pause after the first failure, the second, and so on. The last one repeats."""


def attempts(instance: dg.DagsterInstance, work: str) -> list[dg.RunRecord]:
    """Return the runs that were requested for this work, newest first."""
    return list(instance.get_run_records(dg.RunsFilter(tags={WORK_TAG: work})))


def request(instance: dg.DagsterInstance, work: str, **details: Any) -> list[dg.RunRequest]:
    """Return a request for the work if it has had no run, or if its last run failed a while ago.

    A run that someone cancelled is not retried. `details` are arguments of `RunRequest`.
    """
    if earlier := attempts(instance, work):
        last = earlier[0]
        pause = SECONDS_BEFORE_RETRY[min(len(earlier), len(SECONDS_BEFORE_RETRY)) - 1]
        ended = last.end_time or last.update_timestamp.timestamp()
        if last.dagster_run.status != dg.DagsterRunStatus.FAILURE or time.time() < ended + pause:
            return []
    # Dagster runs each key once. The last run's id keeps it new even if older runs are deleted.
    run_key = f"{work} after {earlier[0].dagster_run.run_id[:8]}" if earlier else f"{work} first"
    return [dg.RunRequest(run_key=run_key, tags={WORK_TAG: work}, **details)]
