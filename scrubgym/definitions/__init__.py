"""What `workspace.yaml` loads."""

import dagster as dg


@dg.definitions
def defs() -> dg.Definitions:
    from scrubgym.definitions.home import home
    from scrubgym.definitions.jobs import definitions

    return definitions(home())
