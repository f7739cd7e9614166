"""Runs a program that was handed in, on one hidden export."""

from scrubgym.core.bundle import Files
from scrubgym.envs.warehouse.task import CLEANER_SECONDS, OUTPUT, PROGRAM
from scrubgym.errors import UnreadableError
from scrubgym.sandbox.code import Limits, Sandbox, Workspace

_LIMITS = Limits(seconds=CLEANER_SECONDS, output_bytes=600)


def run_cleaner(program: bytes, export: Files) -> bytes:
    """Returns what it wrote. Raises UnreadableError if it failed or wrote nothing."""
    with Workspace({**export, PROGRAM: program}, Sandbox(limits=_LIMITS)) as workspace:
        run = workspace.shell(f"python {PROGRAM}")
        if not run.ok:
            raise UnreadableError(f"it failed on a hidden export. {run.error} {run.output}".strip())
        if (written := workspace.read(OUTPUT, _LIMITS.disk_mb << 20)) is None:
            raise UnreadableError(f"it wrote no {OUTPUT} for a hidden export")
        return written
