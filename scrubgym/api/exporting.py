"""Exporting tasks in the formats that other tools read."""

import logging
from pathlib import Path
from pkgutil import resolve_name

from scrubgym.api.arguments import PathLike
from scrubgym.core.environment import ActionSet
from scrubgym.errors import ScrubgymError, suggest

# Each exporter is imported only when it is used.
_OF_A_CORPUS = {
    "public": "scrubgym.corpus.exporting:export_public",
    "hf": "scrubgym.trainers.exporting:export_hf",
    "sft": "scrubgym.trainers.exporting:export_sft",
    "harbor": "scrubgym.trainers.harbor.exporting:export_harbor",
}
_SPACE = "space"
_SUITES = "gx"


def export(
    corpus: PathLike | None = None,
    *,
    to: str,
    out: PathLike,
    env: str | None = None,
    answers: bool = False,
    actions: ActionSet = "default",
) -> Path:
    """Export tasks in the format `to` into the new or empty folder `out`, and return `out`.

    `public` is a corpus's public half. `hf` is the same as a Hugging Face dataset, to which
    `answers` adds the private half. `sft` is the reference solver's episodes as chat transcripts,
    which `actions="code"` writes in Python. `harbor` is a folder for each task, with its answer.
    `space` is a server of `env` for `openenv push`, and takes no corpus. `gx` takes a recipe in
    place of the corpus, and is a plain Great Expectations suite for each of its tables.
    """
    if to not in (forms := [*_OF_A_CORPUS, _SUITES, _SPACE]):
        raise ScrubgymError(f"There is no export to {to!r}. {suggest(to, forms)}")
    if answers and to != "hf":
        raise ScrubgymError("--answers goes with --to hf alone.")
    if actions != "default" and to != "sft":
        raise ScrubgymError("--actions goes with --to sft alone.")
    if to == _SUITES:
        if corpus is None or env is not None:
            raise ScrubgymError(f"An export to {to} needs a recipe, and takes no --env.")
        return _export_suites(corpus, Path(out))
    if to == _SPACE:
        from scrubgym.server.space import export_space

        if corpus is not None:
            raise ScrubgymError(f"An export to {to} takes no corpus: it would publish the answers.")
        export_space(env or "tabular", Path(out).resolve())
        return Path(out)

    from scrubgym.corpus.corpus import Corpus

    if corpus is None:
        raise ScrubgymError(f"An export to {to} needs a corpus.")
    if env is not None:
        raise ScrubgymError(f"An export to {to} is of the whole corpus, and takes no --env.")
    options: dict[str, dict[str, object]] = {
        "hf": {"answers": answers},
        "sft": {"actions": actions},
    }
    exporter = resolve_name(_OF_A_CORPUS[to])
    exporter(Corpus.open(corpus), Path(out).resolve(), **options.get(to, {}))
    return Path(out)


def _export_suites(recipe: PathLike, out: Path) -> Path:
    from scrubgym.core.task_folder import pretty_json
    from scrubgym.corpus.folders import staged, write_whole
    from scrubgym.drafting.contracts.exporting import suites_of
    from scrubgym.recipes.recipe import load_recipe

    suites = suites_of(load_recipe(recipe))
    with staged(out.resolve(), ours=lambda _: ()) as folder:
        for suite in suites:
            write_whole(folder / f"{suite['name']}.json", pretty_json(suite))
    for suite in suites:
        for rule in suite["meta"]["left_out"]:
            logging.getLogger("scrubgym").warning(f"{suite['name']}.json leaves out: {rule}.")
    return out
