"""Building, auditing, unpacking and verifying a corpus."""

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
    """Build a corpus of certified tasks in the folder `out`, and return its manifest.

    `recipe` is a recipe file or the name of a built-in recipe. `count` is the number of tasks for
    each entry of the recipe. Without `seed`, the random seed is 128 fresh bits. With one, anyone
    who guesses it can build the same corpus, answers included. The work runs on `workers` processes
    (by default one for each core), or on the Dask scheduler at the address `cluster`.
    """
    from scrubgym.corpus.corpus import Corpus

    load_and_warn(recipe)
    launcher_for(out, workers, cluster).build(str(recipe), seed, count)
    return Corpus.open(out).manifest


def audit(corpus: PathLike, *, workers: int | None = None) -> "Audit":
    """Run every built-in agent on every task of a corpus, and return their scores.

    The result's `problems` is empty if the reference solver solves every certified task and no
    shortcut scores above its limit. The corpus must have its private half. `workers` is the number
    of processes.
    """
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.pipeline.auditing import audit_corpus

    return audit_corpus(Corpus.open(corpus), workers_for(workers))


def unpack(corpus: PathLike, out: PathLike, *, answers: bool = False) -> Path:
    """Write a folder of plain files for each task into `out`, and return `out`.

    `out` must be new or empty. With `answers`, the private half is written too.
    """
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
    """Check each file of a corpus against its manifest, and return how many were checked.

    A mismatch raises ScrubgymError. `rebuild` also builds the corpus again from its secret random
    seed, on `workers` processes, and compares the bytes. It uses the copy of the recipe in the
    private half; a recipe that names other files must be given as `recipe`.
    """
    from scrubgym.corpus.corpus import Corpus

    checked = (opened := Corpus.open(corpus)).verify()
    if rebuild or recipe:
        from scrubgym.pipeline.rebuilding import rebuild_and_compare

        rebuild_and_compare(opened, None if recipe is None else str(recipe), workers_for(workers))
    return checked
