"""The command line. Results go to stdout; progress, warnings and errors go to stderr."""

import gc
import io
import logging
import os
import sys

from typer import Typer

from scrubgym.cli.commands import app
from scrubgym.errors import ScrubgymError


def main() -> None:
    try:
        start(app, "scrubgym")
    finally:
        gc.freeze()  # Otherwise Python spends a second on Dagster's objects as it exits.


def start(program: Typer, name: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may support only ASCII.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("note: %(message)s"))
    log = logging.getLogger("scrubgym")
    log.addHandler(handler)
    log.propagate = False
    try:
        program(prog_name=name)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ScrubgymError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
