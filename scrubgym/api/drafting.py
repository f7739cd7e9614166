"""From a user's own files to a recipe."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    pass

_log = logging.getLogger("scrubgym")


def draft(files: PathLike | Sequence[PathLike], out: PathLike, *, force: bool = False) -> Path:
    """Write a recipe whose seeds are a CSV file's rows, or the examples that follow a JSON Schema.

    Returns the recipe's path.
    """
    from scrubgym.corpus.folders import write_whole
    from scrubgym.seeds.drafting import draft_table

    paths = [Path(files)] if isinstance(files, str | Path) else list(map(Path, files))
    recipe = Path(out)
    is_json = bool(paths) and paths[0].suffix.lower() == ".json"
    if len(paths) != 1 and not is_json:
        raise ScrubgymError(
            f"draft takes one CSV file, or a schema.json and examples, and was given {len(paths)}."
        )
    if any(path.resolve() == recipe.resolve() for path in paths):
        raise ScrubgymError(f"{out} is the file to read. Give another path for --out.")
    if is_json:
        from scrubgym.seeds.json_repair.drafting import draft_json

        drafted = draft_json(paths, recipe)
    else:
        drafted = draft_table(paths[0], recipe)
    if recipe.exists() and not force and recipe.read_bytes() != drafted.text.encode():
        raise ScrubgymError(f"{out} exists, and may hold your edits. --force replaces it.")
    write_whole(recipe, drafted.text.encode())
    for doubt in drafted.doubts:
        _log.warning(doubt)
    load_and_warn(recipe)
    return recipe


def load_and_warn(recipe: PathLike) -> None:
    """Find a recipe's mistakes before any slow work, and say which source rows it leaves out."""
    from scrubgym.recipes.recipe import load_recipe
    from scrubgym.seeds.sources import source_rows

    for file in {id(entry.file): entry.file for entry in load_recipe(recipe).entries}.values():
        for name in (name for name, table in file.tables.items() if table.source):
            for note in source_rows(file, name).notes():
                _log.warning(note)
