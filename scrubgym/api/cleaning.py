"""Cleaning a user's own dirty table with an agent."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike
from scrubgym.api.drafting import reading_for
from scrubgym.drafting.formats import DateOrder, DecimalMark
from scrubgym.errors import ScrubgymError
from scrubgym.tables.files.options import Quoting, file_options

if TYPE_CHECKING:
    from scrubgym.pipeline.cleaning import CleaningLog
    from scrubgym.pipeline.external_agents import AnyAgent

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
) -> "CleaningLog":
    """Have an agent clean a table, write the copy to `out` as CSV, and return the log of changes.

    The log is also written beside `out`, as `NAME.log.json`. `file` is never changed. `agent` is
    anything that `run` accepts. The rules come from `recipe`, or else are drafted from the file, in
    which case `dates` and `decimal` work as in `draft`. `table` picks one of several tables.
    `encoding`, `delimiter`, `quoting` and `header_row` say how the file was saved, as in `draft`.
    Existing outputs are replaced only with `force`.
    """
    from scrubgym.corpus.folders import write_whole
    from scrubgym.drafting.dirty import read_dirty
    from scrubgym.pipeline.cleaning import clean_table
    from scrubgym.pipeline.external_agents import agent_for
    from scrubgym.recipes.recipe import load_recipe

    source, copy = Path(file), Path(out)
    if copy.suffix.lower() != ".csv":
        raise ScrubgymError(f"The cleaned copy is CSV, so --out must end in .csv, unlike {out}.")
    for path in filter(Path.exists, (copy, log_path(copy))):
        if source.exists() and path.samefile(source):
            raise ScrubgymError(f"{path} is the file to clean. Give another path for --out.")
        if not force:
            raise ScrubgymError(f"{path} exists. --force replaces it.")
    if recipe is not None and (dates or decimal):
        raise ScrubgymError("--dates and --decimal steer drafted rules. A recipe has `written_as`.")

    cleaner = agent_for(agent, _FAMILY)
    loaded = None if recipe is None else load_recipe(recipe)
    saved = file_options(encoding, delimiter, quoting, header_row)
    dirty = read_dirty(source, table, loaded, reading_for("cleaning", dates, decimal, saved))
    for doubt in dirty.doubts:
        _log.warning(doubt)
    cleaned = clean_table(dirty, cleaner, _FAMILY)
    write_whole(log_path(copy), cleaned.log.model_dump_json(indent=1).encode() + b"\n")
    write_whole(copy, cleaned.table.to_csv(ids=False))
    return cleaned.log


def log_path(out: Path) -> Path:
    return out.with_suffix(".log.json")
