"""Finds the tables in a user's files, and infers all the rules of each."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import Path

from scrubgym.drafting.contracts.importing import ContractImport
from scrubgym.drafting.keys import find_key, find_references
from scrubgym.drafting.outline import Outline, ReadingOptions
from scrubgym.drafting.privacy import protect
from scrubgym.drafting.profiling import profile_table
from scrubgym.drafting.relations.across import find_as_of, find_totals
from scrubgym.drafting.relations.formulas import find_formulas
from scrubgym.drafting.relations.lookups import find_lookups
from scrubgym.drafting.relations.orders import find_orders
from scrubgym.drafting.relations.presence import find_presence
from scrubgym.drafting.relations.series import find_series
from scrubgym.drafting.text import safe_name
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.tables.files.base import StoredTable
from scrubgym.tables.files.opening import format_of, read_stored, tables_in
from scrubgym.tables.files.options import DETECT, FileOptions


def outlines_of(
    paths: Sequence[Path], wanted: Collection[str], options: FileOptions = DETECT
) -> dict[str, Outline]:
    """Read the wanted tables, or all if none is named, and the tables that they may refer to."""

    def read(path: Path, table: str | None) -> StoredTable:
        # Among several files, an option is for those whose format takes it.
        own = options.for_format(format_of(path)) if len(paths) > 1 else options
        return read_stored(path, table, own)

    places: list[tuple[Path, str | None]] = []
    for path in dict.fromkeys(paths):
        places += [(path, table) for table in tables_in(path)] or [(path, None)]
    names = [table or path.stem for path, table in places]
    for name in wanted:
        if name.casefold() not in map(str.casefold, names):
            raise ScrubgymError(f"There is no table {name!r}. {suggest(name, names)}")
    needed = [name.casefold() for name in wanted or names]
    needed += [path.stem.casefold() for path, table in places if table is None]
    for name in needed:
        for path, table in (place for place in places if (place[1] or "").casefold() == name):
            parents = (parent for parent, _ in read(path, table).references.values())
            needed += [parent for parent in map(str.casefold, parents) if parent not in needed]

    outlines: dict[str, Outline] = {}
    for (path, table), name in zip(places, names, strict=True):
        if name.casefold() in needed:
            in_database = format_of(path) == "sqlite"
            lone_sheet = not (in_database or wanted) and len(tables_in(path)) == 1
            name = _unused(safe_name(path.stem if lone_sheet else name, "table"), outlines)
            table = None if lone_sheet else table
            outlines[name] = Outline(name, path, table, read(path, table), in_database)
    return outlines


def _unused(name: str, taken: Collection[str]) -> str:
    names: Iterator[str] = (name if n == 1 else f"{name}_{n}" for n in count(1))
    return next(name for name in names if name.casefold() not in map(str.casefold, taken))


def find_rules(
    outlines: dict[str, Outline],
    reading: ReadingOptions,
    *,
    private: bool = False,
    contract: ContractImport | None = None,
) -> None:
    """Infer every table's rules. Those of a contract come first, and the rest fit around them."""
    if contract:
        contract.declare_empty_markers()
    for outline in outlines.values():
        profile_table(outline, reading)
    if private:
        protect(outlines.values())
    if contract:
        contract.run()
    for outline in outlines.values():
        find_presence(outlines, outline, reading)
        find_key(outline, reading)
    find_references(outlines, reading)
    for outline in outlines.values():
        find_formulas(outlines, outline, reading)
        for find in (find_totals, find_as_of, find_series) if reading.purpose == "tasks" else ():
            find(outlines, outline, reading)
        find_lookups(outlines, outline, reading)
        find_orders(outline, reading)
