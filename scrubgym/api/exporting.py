"""Tasks in the forms that other tools read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike
from scrubgym.errors import ScrubgymError, suggest

if TYPE_CHECKING:
    pass


def export(corpus: PathLike, *, to: str, out: PathLike, answers: bool = False) -> Path:
    """Write a corpus in another form, into a new or empty folder.

    `public` is the public half. `hf` is that as a Hugging Face dataset, to which `answers` adds the
    private half. `sft` is the reference solver's episodes as chat transcripts.
    """
    from scrubgym.corpus.corpus import Corpus
    from scrubgym.corpus.exporting import EXPORTS
    from scrubgym.trainers.exporting import export_hf, export_sft

    exports: dict[str, Callable[[Corpus, Path], None]] = {
        **EXPORTS,
        "hf": partial(export_hf, answers=answers),
        "sft": export_sft,
    }
    if to not in exports:
        raise ScrubgymError(f"There is no export to {to!r}. {suggest(to, exports)}")
    if answers and to != "hf":
        raise ScrubgymError("--answers goes with --to hf alone.")
    exports[to](Corpus.open(corpus), Path(out).resolve())
    return Path(out)
