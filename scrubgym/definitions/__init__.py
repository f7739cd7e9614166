"""The Dagster definitions that this repository's `workspace.yaml` loads."""

import dagster as dg


@dg.definitions
def defs() -> dg.Definitions:
    from scrubgym.definitions.jobs import definitions
    from scrubgym.pipeline.project import Project

    return definitions(Project.current())
