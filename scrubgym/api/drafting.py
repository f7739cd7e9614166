"""Drafting a recipe from a user's own files."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from scrubgym.api.arguments import PathLike
from scrubgym.drafting.formats import DateOrder, DecimalMark
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.tables.files.options import FileOptions, Quoting, file_options, in_recipe_terms

if TYPE_CHECKING:
    from scrubgym.drafting.outline import Purpose, ReadingOptions
    from scrubgym.drafting.tables import DraftOptions
    from scrubgym.drafting.text import Draft


_log = logging.getLogger("scrubgym")


def draft(
    files: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    tables: Sequence[str] = (),
    pair: bool = False,
    whole: bool = False,
    synthetic: bool = False,
    warehouse: bool = False,
    keep_personal: bool = False,
    impute: bool = True,
    contracts: PathLike | Sequence[PathLike] = (),
    mapping: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting | None = None,
    header_row: int | str | None = None,
    force: bool = False,
) -> Path:
    """Write a recipe to `out` that makes tasks from your own files, and return its path.

    `files` are tables, a database, or a JSON Schema and its examples. `tables` picks tables or
    sheets by name. With `pair`, the files are a dirty table or JSON text followed by its clean
    version. `whole` keeps each table as one task. `synthetic` keeps only the rules and
    distributions, and no rows. `keep_personal` keeps the names, emails and other personal values
    that would otherwise be replaced. Without `impute`, no lost value becomes a median or a mode.
    `warehouse` makes warehouse tasks of one table that has a time column, labels and amounts.

    `contracts` are Great Expectations suites, dbt schema files or Frictionless descriptors to take
    rules from. `mapping` gives the data's name for a contract's `table` or `table.column`.

    `encoding`, `delimiter`, `quoting` and `header_row` say how the files were saved. Each that is
    not given is detected, logged if it is not the usual one, and recorded in the recipe.

    `dates` and `decimal` say how to read the columns in which every value is ambiguous. Cells that
    are already dirty are listed beside the recipe, in `NAME.dirt.json`. An existing recipe that
    differs is replaced only with `force`.
    """
    from scrubgym.corpus.folders import write_whole
    from scrubgym.drafting.contracts.reading import refuse_contract_as_data
    from scrubgym.drafting.tables import DraftOptions

    paths, terms = _paths(files), _paths(contracts)
    recipe = Path(out)
    if not paths:
        raise ScrubgymError("Give at least one file to draft a recipe from.")
    if any(path.resolve() == recipe.resolve() for path in (*paths, *terms)):
        raise ScrubgymError(f"{out} is the file to read. Give another path for --out.")
    if recipe.is_dir():
        raise ScrubgymError(f"{out} is a folder. Give a file for --out.")
    if pair and synthetic:
        raise ScrubgymError("A pair's values are never replaced, so --synthetic cannot apply.")
    if warehouse and (pair or whole or synthetic or terms):
        raise ScrubgymError(
            "--warehouse cannot go with --pair, --whole, --synthetic or --contract."
        )
    if mapping and not terms:
        raise ScrubgymError(
            "--map renames a contract's tables and columns, so it needs --contract."
        )
    if pair and terms:
        raise ScrubgymError(
            "A pair's rules are those of its clean file, so --contract cannot apply."
        )
    for path in () if pair else paths:
        refuse_contract_as_data(path)
    names = [tables] if isinstance(tables, str) else tables
    saved = file_options(encoding, delimiter, quoting, header_row)
    options = DraftOptions(
        reading_for("tasks", dates, decimal, saved),
        names,
        whole,
        synthetic,
        keep_personal,
        impute,
        terms,
        mapping or {},
    )
    drafted = _drafted(paths, recipe, options, pair=pair, warehouse=warehouse)

    if recipe.exists() and not force and recipe.read_bytes() != drafted.text.encode():
        raise ScrubgymError(f"{out} exists, and may hold your edits. --force replaces it.")
    write_whole(recipe, drafted.text.encode())
    for doubt in drafted.doubts:
        _log.warning(doubt)
    listing = recipe.with_suffix(".dirt.json")
    if drafted.dirt:
        write_whole(listing, drafted.dirt.encode())
        _log.warning(f"{listing} lists every cell and row that was dirty already.")
    elif listing.is_file() and listing.read_bytes().startswith(b'{"format": 1, "dirt": ['):
        listing.unlink()  # An earlier draft wrote it, so it is out of date.
    return recipe


def _paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | Path) else list(map(Path, given))


def _drafted(
    paths: list[Path], out: Path, options: "DraftOptions", *, pair: bool, warehouse: bool
) -> "Draft":
    from scrubgym.drafting.pairs import draft_json_pair, draft_table_pair
    from scrubgym.drafting.tables import draft_tables
    from scrubgym.envs.json_repair.drafting import draft_json
    from scrubgym.envs.warehouse.drafting import draft_warehouse
    from scrubgym.pipeline.trials import refusal

    if warehouse:
        return draft_warehouse(paths, out, options, refusal)
    if not any(path.suffix.lower() == ".json" for path in (paths[1:2] if pair else paths[:1])):
        return (draft_table_pair if pair else draft_tables)(paths, out, options, refusal)
    if options.tables or options.synthetic or (options.whole and not pair):
        raise ScrubgymError("--table, --synthetic and --whole are for tables, and this is JSON.")
    if options.contracts or not options.impute:
        raise ScrubgymError("--contract and --no-impute are for tables, and this is JSON.")
    if given := options.reading.file.keys:
        raise ScrubgymError(f"--{min(given).replace('_', '-')} is for tables, and this is JSON.")
    return draft_json_pair(paths, out, refusal) if pair else draft_json(paths, out)


def reading_for(
    purpose: "Purpose", dates: DateOrder | None, decimal: DecimalMark | None, file: FileOptions
) -> "ReadingOptions":
    from scrubgym.drafting.outline import ReadingOptions

    for option, given, kind in (("dates", dates, DateOrder), ("decimal", decimal, DecimalMark)):
        if given is not None and given not in get_args(kind):
            raise ScrubgymError(f"--{option} cannot be {given!r}. {suggest(given, get_args(kind))}")
    return ReadingOptions(purpose, dates, decimal, file)


def load_and_warn(recipe: PathLike) -> None:
    """Load a recipe to raise its errors before any slow work, and warn of skipped source rows."""
    from scrubgym.recipes.recipe import load_recipe
    from scrubgym.seeds.pairs import load_pair
    from scrubgym.seeds.source_files import read_source
    from scrubgym.seeds.sources import source_rows

    for file in {id(entry.file): entry.file for entry in load_recipe(recipe).entries}.values():
        for name, table in file.tables.items():
            for path in filter(None, (table.source, table.dirty)):
                for note in read_source(table, path).notes:
                    _log.warning(f"{table.source_table or path.name}: {in_recipe_terms(note)}.")
            if table.dirty:
                load_pair(file, name)
            elif table.source:
                for note in source_rows(file, name).notes():
                    _log.warning(note)
