"""The command `export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import scrubgym

_FORMS = (
    "`public`: the manifest and the public half alone.",
    "`hf`: those as a Hugging Face dataset.",
    "`sft`: the reference solver's episodes as chat transcripts.",
    "`harbor`: a Harbor task for each task, with its answer.",
    "`gx`: a recipe's tables as plain Great Expectations suites.",
    "`space`: a server for `openenv push`, with no corpus.",
)


def export(
    to: Annotated[str, Option(help=" ".join(_FORMS))],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    corpus: Annotated[
        Path | None,
        Argument(metavar="[CORPUS]", help="A folder that `build` made; for `gx`, a recipe."),
    ] = None,
    env: Annotated[str | None, Option(help="For `space`: the family. By default tabular.")] = None,
    answers: Annotated[
        bool, Option("--answers", help="For `hf`: give out the private half and its random seed.")
    ] = False,
    actions: Annotated[
        Literal["default", "code"], Option(help="For `sft`: `code` writes the episodes in Python.")
    ] = "default",
) -> None:
    """Write a corpus, a recipe or an environment's server, in another form."""
    written = scrubgym.export(corpus, to=to, out=out, env=env, answers=answers, actions=actions)
    print(f"Exported {corpus or 'a server'} to {written}.")
