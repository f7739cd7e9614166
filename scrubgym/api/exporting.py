"""Exporting tasks in the formats that other tools read."""

from pathlib import Path
from pkgutil import resolve_name

from scrubgym.api.arguments import PathLike
from scrubgym.errors import ScrubgymError, suggest

# Each exporter is imported only when it is used.
_OF_A_CORPUS = {
    "public": "scrubgym.corpus.exporting:export_public",
    "hf": "scrubgym.trainers.exporting:export_hf",
    "sft": "scrubgym.trainers.exporting:export_sft",
}
_SPACE = "space"


def export(
    corpus: PathLike | None = None,
    *,
    to: str,
    out: PathLike,
    env: str | None = None,
    answers: bool = False,
) -> Path:
    """Export tasks in the format `to` into the new or empty folder `out`, and return `out`.

    `public` is a corpus's public half. `hf` is the same as a Hugging Face dataset, to which
    `answers` adds the private half. `sft` is the reference solver's episodes as chat transcripts.
    `space` is a server of `env` for `openenv push`, and takes no corpus.
    """
    if to not in (forms := [*_OF_A_CORPUS, _SPACE]):
        raise ScrubgymError(f"There is no export to {to!r}. {suggest(to, forms)}")
    if answers and to != "hf":
        raise ScrubgymError("--answers goes with --to hf alone.")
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
    options = {"answers": True} if answers else {}
    resolve_name(_OF_A_CORPUS[to])(Corpus.open(corpus), Path(out).resolve(), **options)
    return Path(out)
