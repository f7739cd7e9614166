"""The commands, in the order of `--help`. Each calls its API function and prints the result."""

from typing import Annotated

import typer
from typer import Option

from scrubgym.cli import (
    calibrating,
    cleaning,
    corpora,
    drafting,
    exporting,
    grading,
    projects,
    running,
    serving,
)

app = typer.Typer(
    help="Data-cleaning tasks for AI agents: proven solvable, graded against a hidden answer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command()(grading.demo)
app.command()(drafting.draft)
app.command()(corpora.build)
app.command()(running.run)
app.command()(grading.grade)
app.command()(grading.score)
app.command()(grading.leaderboard)
app.command()(calibrating.calibrate)
app.command()(serving.serve)
app.command()(cleaning.clean)
app.command()(corpora.audit)
app.command()(corpora.unpack)
app.command()(corpora.verify)
app.command()(exporting.export)
app.command()(projects.init)
app.command()(projects.ui)
app.command("list")(corpora.list_)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("scrubgym"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass
