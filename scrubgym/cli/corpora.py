"""The commands `build`, `audit`, `unpack`, `verify`, `list`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import scrubgym
from scrubgym.cli import printing
from scrubgym.cli.options import AsJson, Cluster, CorpusPath, WorkerCount
from scrubgym.errors import ScrubgymError, suggest


def build(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="A recipe file, or a built-in name.")],
    out: Annotated[Path, Option(help="The corpus to write.")],
    seed: Annotated[
        int | None, Option(help="A random seed. It makes the corpus guessable.")
    ] = None,
    count: Annotated[int | None, Option(help="Tasks for each entry of the recipe.")] = None,
    workers: WorkerCount = None,
    cluster: Cluster = None,
) -> None:
    """Make a corpus of certified tasks from a recipe."""
    built = scrubgym.build(recipe, out, seed=seed, count=count, workers=workers, cluster=cluster)
    printing.manifest(built, out)


def audit(corpus: CorpusPath, workers: WorkerCount = None) -> None:
    """Check that the reference solves every task and no shortcut pays. Exits 1 if not."""
    found = scrubgym.audit(corpus, workers=workers)
    printing.audit(found)
    raise typer.Exit(bool(found.problems))


def unpack(
    corpus: CorpusPath,
    out: Annotated[Path, Option(help="A new or empty folder.")],
    answers: Annotated[bool, Option("--answers", help="Write the private half too.")] = False,
) -> None:
    """Write a folder of plain files for each task."""
    print(f"Unpacked {corpus} into {scrubgym.unpack(corpus, out, answers=answers)}.")


def verify(
    corpus: CorpusPath,
    rebuild: Annotated[bool, Option("--rebuild", help="Also make it again, and compare.")] = False,
    recipe: Annotated[
        str | None, Option(help="Rebuild from this recipe, which names files.")
    ] = None,
    workers: WorkerCount = None,
) -> None:
    """Check every file of a corpus against its manifest."""
    files = scrubgym.verify(corpus, rebuild=rebuild, recipe=recipe, workers=workers)
    rebuilt = ", and a rebuild gives the same tasks" if rebuild or recipe else ""
    print(f"All {files} files of {corpus} match the manifest{rebuilt}.")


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
