"""Where runs and results are kept."""

import os
from pathlib import Path

import dagster as dg
from filelock import FileLock
from platformdirs import user_data_path

_SETTINGS = "telemetry:\n  enabled: false\n"


def home() -> Path:
    """`DAGSTER_HOME`, or else a folder of the user's own."""
    chosen = os.environ.get("DAGSTER_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("scrubgym")


def open_instance(folder: Path) -> dg.DagsterInstance:
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "instance.lock"):  # Two first runs would race to create its tables.
        if not (settings := folder / "dagster.yaml").exists():
            settings.write_text(_SETTINGS)
        return dg.DagsterInstance.from_config(str(folder))
