"""Tasks in the forms that other tools read."""

from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike
from scrubgym.errors import ScrubgymError, suggest

if TYPE_CHECKING:
    pass


def export(corpus: PathLike, *, to: str, out: PathLike) -> Path:
    """Write a corpus in another form, into a new or empty folder. `public` is the public half."""
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.exporting import EXPORTS

    if to not in EXPORTS:
        raise ScrubgymError(f"There is no export to {to!r}. {suggest(to, EXPORTS)}")
    EXPORTS[to](Corpus.open(corpus), Path(out).resolve())
    return Path(out)
