"""Cleaning a user's own dirty table with an agent."""

import json
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike
from scrubgym.api.drafting import reading_for
from scrubgym.drafting.formats import DateOrder, DecimalMark
from scrubgym.errors import ScrubgymError
from scrubgym.tables.files.options import Quoting, file_options

if TYPE_CHECKING:
    from scrubgym.core.bundle import Task
    from scrubgym.core.environment import ActionSet
    from scrubgym.core.transcripts import Transcript
    from scrubgym.pipeline.cleaning import CleaningLog
    from scrubgym.pipeline.external_agents import AnyAgent
    from scrubgym.sandbox.code import Sandbox

_FAMILY = "tabular"
_log = logging.getLogger("scrubgym")


def clean(
    file: PathLike,
    agent: "AnyAgent",
    out: PathLike,
    *,
    recipe: PathLike | None = None,
    table: str | None = None,
    dates: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    header_row: int | str | None = None,
    force: bool = False,
    name: str | None = None,
    actions: "ActionSet" = "default",
    sandbox: "Sandbox | str | None" = None,
) -> "CleaningLog":
    """Have an agent clean a table, write the copy to `out` as CSV, and return the log of changes.

    The log is also written beside `out`, as `NAME.log.json`. `file` is never changed. `agent` is
    anything that `run` accepts. The rules come from `recipe`, or else are drafted from the file, in
    which case `dates` and `decimal` work as in `draft`. `table` picks one of several tables.
    `encoding`, `delimiter`, `quoting` and `header_row` say how the file was saved, as in `draft`.
    Existing outputs are replaced only with `force`.

    `name`, `actions` and `sandbox` work as in `run`. Unless the agent is built in, its transcript
    is saved as `NAME.transcript.json`, even if it fails; trying again replaces that. With code
    actions, the folder `NAME.script` gets the files that it was given, and its code as `clean.sh`.
    """
    from scrubgym.corpus.folders import write_whole
    from scrubgym.drafting.dirty import read_dirty
    from scrubgym.pipeline.cleaning import clean_table
    from scrubgym.pipeline.episodes import agent_for
    from scrubgym.recipes.recipe import load_recipe

    source, copy = Path(file), Path(out)
    if copy.suffix.lower() != ".csv":
        raise ScrubgymError(f"The cleaned copy is CSV, so --out must end in .csv, unlike {out}.")
    for path in filter(
        Path.exists, (copy, log_path(copy), transcript_path(copy), script_path(copy))
    ):
        if source.exists() and any(map(path.samefile, (source, *source.resolve().parents))):
            raise ScrubgymError(f"{path} is the file to clean. Give another path for --out.")
        if not force and not (path == transcript_path(copy) and _is_transcript(path)):
            raise ScrubgymError(f"{path} exists. --force replaces it.")
    if recipe is not None and (dates or decimal):
        raise ScrubgymError("--dates and --decimal steer drafted rules. A recipe has `written_as`.")

    keep = partial(_save_episode, copy, actions, sandbox)
    cleaner = agent_for(agent, _FAMILY, actions, sandbox, keep)
    cleaner = replace(cleaner, name=name or cleaner.name)
    loaded = None if recipe is None else load_recipe(recipe)
    saved = file_options(encoding, delimiter, quoting, header_row)
    dirty = read_dirty(source, table, loaded, reading_for("cleaning", dates, decimal, saved))
    for doubt in dirty.doubts:
        _log.warning(doubt)
    cleaned = clean_table(dirty, cleaner, _FAMILY)
    write_whole(log_path(copy), cleaned.log.model_dump_json(indent=1).encode() + b"\n")
    write_whole(copy, cleaned.csv)
    return cleaned.log


def _save_episode(
    out: Path,
    actions: "ActionSet",
    sandbox: "Sandbox | str | None",
    task: "Task",
    transcript: "Transcript",
) -> None:
    from scrubgym.core.task_folder import working_files
    from scrubgym.corpus.folders import write_whole
    from scrubgym.pipeline.scripts import script_of
    from scrubgym.sandbox.code import as_sandbox

    if transcript.errored and not transcript.steps:  # The agent was never reached.
        return
    write_whole(transcript_path(out), transcript.to_bytes())
    if actions == "code":
        for name, data in working_files(task).items():
            write_whole(script_path(out) / name, data)
        script = script_of(transcript, as_sandbox(sandbox).limits.seconds)
        write_whole(script_path(out) / "clean.sh", script)


def _is_transcript(path: Path) -> bool:
    """Tell an earlier try's transcript, which may be replaced, from a file of the user's."""
    from scrubgym.core.transcripts import Transcript

    try:
        Transcript.model_validate(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return False
    return True


def transcript_path(out: Path) -> Path:
    return out.with_suffix(".transcript.json")


def script_path(out: Path) -> Path:
    return out.with_suffix(".script")


def log_path(out: Path) -> Path:
    return out.with_suffix(".log.json")
