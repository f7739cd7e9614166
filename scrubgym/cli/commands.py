"""Each command calls the function of its name, and prints the result."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import scrubgym
from scrubgym import api
from scrubgym.cli import printing
from scrubgym.errors import ScrubgymError, suggest

app = typer.Typer(
    help="Data-cleaning tasks for AI agents: proven solvable, graded against a hidden answer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

CorpusPath = Annotated[Path, Argument(metavar="CORPUS", help="A folder that `build` made.")]
WorkerCount = Annotated[int | None, Option(help="Processes to use. By default, one for each core.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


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


@app.command()
def demo(
    out: Annotated[Path, Option(help="The folder for the corpus, outputs and report.")] = Path(
        "scrubgym-demo"
    ),
) -> None:
    """Build a small corpus, run and grade the baselines, and write a report."""
    printing.leaderboard(api.demo(out))
    print(f"Report: {out / 'report.html'}")


@app.command()
def draft(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="A CSV file.")],
    out: Annotated[Path, Option(help="The recipe to write.")],
    force: Annotated[bool, Option("--force", help="Replace the recipe if it exists.")] = False,
) -> None:
    """Write a recipe that makes tasks from your own data."""
    print(f"Wrote {api.draft(files, out, force=force)}. Read it, then build it.")


@app.command()
def build(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="A recipe file, or a built-in name.")],
    out: Annotated[Path, Option(help="The corpus to write.")],
    seed: Annotated[
        int | None, Option(help="A random seed. It makes the corpus guessable.")
    ] = None,
    count: Annotated[int | None, Option(help="Tasks for each entry of the recipe.")] = None,
    workers: WorkerCount = None,
) -> None:
    """Make a corpus of certified tasks from a recipe."""
    printing.manifest(api.build(recipe, out, seed=seed, count=count, workers=workers), out)


@app.command()
def run(
    corpus: CorpusPath,
    agent: Annotated[str, Option(help="See `scrubgym list agents`.")],
    out: Annotated[Path, Option(help="The folder of outputs to write.")],
    workers: WorkerCount = None,
) -> None:
    """Run an agent on every task of a corpus."""
    print(f"Wrote the outputs of {agent} to {api.run(corpus, agent, out, workers=workers)}.")


@app.command()
def grade(
    corpus: CorpusPath,
    outputs: Annotated[Path, Argument(metavar="OUTPUTS", help="A folder of <task id> files.")],
    as_json: AsJson = False,
    report: Annotated[Path | None, Option(help="Write an HTML report here too.")] = None,
    workers: WorkerCount = None,
) -> None:
    """Grade a folder of outputs against the hidden answers."""
    evaluation = api.grade(corpus, outputs, report=report, workers=workers)
    if as_json:
        print(json.dumps(evaluation.model_dump(mode="json")))
    else:
        printing.evaluation(evaluation)


@app.command()
def audit(corpus: CorpusPath, workers: WorkerCount = None) -> None:
    """Check that the reference solves every task and no shortcut pays. Exits 1 if not."""
    found = api.audit(corpus, workers=workers)
    printing.audit(found)
    raise typer.Exit(bool(found.problems))


@app.command()
def unpack(
    corpus: CorpusPath,
    out: Annotated[Path, Option(help="A new or empty folder.")],
    answers: Annotated[bool, Option("--answers", help="Write the private half too.")] = False,
) -> None:
    """Write a folder of plain files for each task."""
    print(f"Unpacked {corpus} into {api.unpack(corpus, out, answers=answers)}.")


@app.command()
def verify(corpus: CorpusPath) -> None:
    """Check every file of a corpus against its manifest."""
    print(f"All {api.verify(corpus)} files of {corpus} match the manifest.")


@app.command("list")
def list_(
    what: Annotated[str | None, Argument(metavar="[WHAT]", help="Only this part.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the recipes, tasks, domains, corruptions and agents."""
    parts = scrubgym.contents()
    if what is not None and what not in parts:
        raise ScrubgymError(f"There is no list of {what!r}. {suggest(what, parts)}")
    chosen = {what: parts[what]} if what else parts
    if as_json:
        print(json.dumps(chosen))
    else:
        printing.contents(chosen)
