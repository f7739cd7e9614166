"""Verifying a corpus by rebuilding it from its recipe and its secret random seed."""

import tempfile
from pathlib import Path

from scrubgym.corpus.corpus import PRIVATE, PUBLIC, Corpus
from scrubgym.corpus.manifest import read_stored, secret_hash
from scrubgym.errors import ScrubgymError
from scrubgym.pipeline import building
from scrubgym.pipeline.plan import RECIPE, SECRET, Build, Plan, Secret, library_versions
from scrubgym.pipeline.workers import Workers
from scrubgym.recipes.recipe import load_recipe


def rebuild_and_compare(corpus: Corpus, recipe: str | None, workers: Workers) -> None:
    """Rebuild the corpus and raise if a shard differs.

    Anchors copied from an earlier release are skipped, since verifying that release covers them.
    """
    corpus.require_private("--rebuild")
    manifest, secret = corpus.manifest, read_stored(Secret, corpus.path / SECRET)
    _require_same_version(corpus)
    if secret_hash(secret.random_seed) != manifest.secret_hash:
        raise ScrubgymError(f"The random seed in {SECRET} is not the one that the manifest names.")

    source = recipe or str(corpus.path / RECIPE)
    try:
        fingerprint = load_recipe(source).fingerprint
    except ScrubgymError as error:
        hint = "" if recipe else " A recipe that names files must be given with --recipe."
        raise ScrubgymError(f"{error}{hint}") from None
    if fingerprint != manifest.recipe_fingerprint:
        raise ScrubgymError(f"{source} and its data are not what {corpus.path} was built from.")

    plan = Plan(
        recipe=str(Path(source).resolve()) if Path(source).is_file() else source,
        recipe_fingerprint=fingerprint,
        libraries=library_versions(),
        guessable=manifest.guessable,
        secret=secret,
    )
    with tempfile.TemporaryDirectory() as scratch:
        build = Build(Path(scratch) / "corpus", plan)
        building.draw_seeds(build, workers)
        again = building.corrupt_seeds(build, workers).manifest

    shards = {
        s.name
        for s in (*manifest.shards, *again.shards)
        if not (s.anchor and manifest.anchors_from)
    }
    names = sorted(f"{half}/{shard}" for half in (PUBLIC, PRIVATE) for shard in shards)
    if differing := [n for n in names if manifest.checksums.get(n) != again.checksums.get(n)]:
        others = [f"{n}=={v}" for n, v in manifest.libraries.items() if plan.libraries.get(n) != v]
        cause = f" It was built with {', '.join(others)}." if others else ""
        raise ScrubgymError(f"A rebuild gives other bytes for {', '.join(differing[:5])}.{cause}")


def _require_same_version(corpus: Corpus) -> None:
    needed, installed = corpus.manifest.libraries["scrubgym"], library_versions()["scrubgym"]
    if needed != installed:
        raise ScrubgymError(
            f"Rebuilding {corpus.path} needs scrubgym {needed}, which built it. This is "
            f"{installed}, in which a seed draws other tasks. Its files do match its manifest."
        )
