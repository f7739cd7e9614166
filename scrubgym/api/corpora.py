"""Making a corpus, checking it and opening it up."""

from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike, launcher_for, workers_for
from scrubgym.api.drafting import load_and_warn

if TYPE_CHECKING:
    from scrubgym.corpus.manifest import Manifest
    from scrubgym.pipeline.auditing import Audit


def build(
    recipe: PathLike,
    out: PathLike,
    *,
    seed: int | None = None,
    count: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> "Manifest":
    """Make a corpus of certified tasks from a recipe file, or a built-in recipe's name.

    `count` is the number of tasks for each entry of the recipe. With no `seed`, the random seed is
    128 fresh bits; with one, the corpus can be made again, by anyone who guesses it.
    """
    from scrubgym.corpus.corpus import Corpus

    load_and_warn(recipe)
    launcher_for(out, workers, cluster).build(str(recipe), seed, count)
    return Corpus.open(out).manifest


def audit(corpus: PathLike, *, workers: int | None = None) -> "Audit":
    """Play every built-in agent on every task. `problems` lists any promise that does not hold."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.pipeline.auditing import audit_corpus

    return audit_corpus(Corpus.open(corpus), workers_for(workers))


def unpack(corpus: PathLike, out: PathLike, *, answers: bool = False) -> Path:
    """Write a folder for each task into `out`, which must be new or empty."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.unpacking import unpack_corpus

    unpack_corpus(Corpus.open(corpus), Path(out).resolve(), answers=answers)
    return Path(out)


def verify(
    corpus: PathLike,
    *,
    rebuild: bool = False,
    recipe: PathLike | None = None,
    workers: int | None = None,
) -> int:
    """Check each file against the manifest, and return how many were checked.

    `rebuild` also makes the corpus again from its secret, and compares. It uses the copy of the
    recipe in the private half; a recipe that names other files must be given as `recipe`.
    """
    from scrubgym.corpus.corpus import Corpus

    checked = (opened := Corpus.open(corpus)).verify()
    if rebuild or recipe:
        from scrubgym.pipeline.rebuilding import rebuild_and_compare

        rebuild_and_compare(opened, None if recipe is None else str(recipe), workers_for(workers))
    return checked
