"""Tasks in the forms that other tools read."""

from pathlib import Path
from pkgutil import resolve_name

from scrubgym.api.arguments import PathLike
from scrubgym.errors import ScrubgymError, suggest

# Each is imported when it is asked for. These take (corpus, out).
_OF_A_CORPUS = {
    "public": "scrubgym.corpus.exporting:export_public",
}
# These take (env, out).
_OF_AN_ENVIRONMENT = {
    "space": "scrubgym.server.space:export_space",
}


def export(
    corpus: PathLike | None = None, *, to: str, out: PathLike, env: str | None = None
) -> Path:
    """Write tasks in another form, into a new or empty folder.

    `public` is a corpus's public half. `space` is a server of `env` for `openenv push`, and takes
    no corpus.
    """
    target = Path(out).resolve()
    if to in _OF_A_CORPUS:
        from scrubgym.corpus.corpus import Corpus

        if corpus is None:
            raise ScrubgymError(f"An export to {to} needs a corpus.")
        if env is not None:
            raise ScrubgymError(f"An export to {to} is of the whole corpus, and takes no --env.")
        resolve_name(_OF_A_CORPUS[to])(Corpus.open(corpus), target)
    elif to in _OF_AN_ENVIRONMENT:
        if corpus is not None:
            raise ScrubgymError(f"An export to {to} takes no corpus: it would publish the answers.")
        resolve_name(_OF_AN_ENVIRONMENT[to])(env or "tabular", target)
    else:
        hint = suggest(to, [*_OF_A_CORPUS, *_OF_AN_ENVIRONMENT])
        raise ScrubgymError(f"There is no export to {to!r}. {hint}")
    return Path(out)
