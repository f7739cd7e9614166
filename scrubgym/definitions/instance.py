"""A project's Dagster instance, and its UI."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import dagster as dg
from filelock import FileLock

from scrubgym.corpus.folders import write_whole
from scrubgym.definitions.jobs import definitions
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline.project import INSTANCE_SETTINGS, Project

_SECONDS_TO_STOP = 30
# A command's output goes straight to its terminal. To capture it, Dagster would start processes of
# its own for each step, and each of those prints a traceback on Ctrl-C.
_NO_CAPTURE = {
    "compute_logs": {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
}
# Version 0.1.0 wrote this limit, which counts the runs of commands too.
_OLD_LIMIT = "    max_concurrent_runs: 1  # Each run uses every core already.\n"
# Dagster's commands are public, and the modules behind them are not. They may not be on the PATH.
_RUN_CONSOLE_SCRIPT = """\
import sys
from importlib.metadata import entry_points
del sys.argv[0]
sys.exit(entry_points(group="console_scripts")[sys.argv[0]].load()())
"""


def open_instance(home: Path) -> dg.DagsterInstance:
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "instance.lock"):  # Two first runs would race to create its tables.
        if not (home / INSTANCE_SETTINGS.name).exists():
            shutil.copy(INSTANCE_SETTINGS, home)
        _upgrade_limit(home / INSTANCE_SETTINGS.name)
        return dg.DagsterInstance.local_temp(str(home), overrides=_NO_CAPTURE)


def _upgrade_limit(settings: Path) -> None:
    """Replace the old limit on runs with the present one, unless the user has set their own."""
    text = settings.read_text("utf-8", "surrogateescape")
    if _OLD_LIMIT in text and "tag_concurrency_limits" not in text:
        _, _, limit = INSTANCE_SETTINGS.read_text("utf-8").partition("  runs:\n")
        write_whole(settings, text.replace(_OLD_LIMIT, limit).encode("utf-8", "surrogateescape"))


def serve_ui(project: Project, host: str, port: int) -> None:
    """Run the webserver and the daemon until either stops, or this process gets a stop signal."""
    if find_spec("dagster_webserver") is None:
        raise ScrubgymError("The UI needs the `ui` extra: pip install dagster-webserver")
    definitions(project)  # A mistake in the settings or the recipe is reported most clearly here.
    open_instance(project.home).dispose()
    code = ["-w", str(project.folder / "workspace.yaml")] if project.own else ["-m", __package__]
    commands = [
        ["dagster-webserver", "--host", host, "--port", str(port), *code],
        ["dagster-daemon", "run", *code],
    ]
    # The handlers are set first, because a shell's background job ignores SIGINT and its children
    # would inherit that.
    stop_signals = (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM))
    handlers = {
        number: signal.signal(number, signal.default_int_handler) for number in stop_signals
    }
    services: list[subprocess.Popen[bytes]] = []
    try:
        services.extend(_started(project, command) for command in commands)
        while all(service.poll() is None for service in services):
            time.sleep(0.2)
        raise ScrubgymError("Dagster stopped by itself. Its log, above, says why.")
    except KeyboardInterrupt:
        pass
    finally:
        for number in handlers:
            signal.signal(number, signal.SIG_IGN)
        _stop(services)
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _started(project: Project, command: list[str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-c", _RUN_CONSOLE_SCRIPT, *command],
        cwd=project.folder,
        env=os.environ | {"DAGSTER_HOME": str(project.home)},
        stdout=sys.stderr,
        start_new_session=True,
    )


def _stop(services: "list[subprocess.Popen[bytes]]") -> None:
    """Stop each service's process group, which includes its code servers and any runs."""
    for service in services:
        _signal_group(service, signal.SIGINT)
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while time.monotonic() < deadline and any(_signal_group(s, 0) for s in services):
        time.sleep(0.1)
    for service in services:
        _signal_group(service, getattr(signal, "SIGKILL", signal.SIGTERM))
        service.wait()


def _signal_group(service: "subprocess.Popen[bytes]", number: int) -> bool:
    """Signal a service's process group, and return whether any process was still in it."""
    running = service.poll() is None
    if os.name != "posix":
        service.terminate()
        return running
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(service.pid, number)
        return True
    return False
