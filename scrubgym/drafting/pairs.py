"""Drafts a recipe from a pair: data with real errors, and the same data with the right values."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scrubgym.drafting import writing
from scrubgym.drafting.outline import ReadingOptions
from scrubgym.drafting.outlining import find_rules, outlines_of
from scrubgym.drafting.privacy import flag_personal
from scrubgym.drafting.tables import DraftOptions, SpecCheck
from scrubgym.drafting.text import Draft, SpecKeys, as_loaded, from_folder, safe_name
from scrubgym.errors import ScrubgymError
from scrubgym.seeds.pairs import load_pair
from scrubgym.seeds.source_files import DEFAULT_CODE_PAGE, is_code_page
from scrubgym.tables.files.opening import read_stored
from scrubgym.tables.files.options import FileOptions

_OPENING = (
    "The errors are real, so nothing shows that they can all be mended from what an agent sees: "
    "these tasks are uncertified."
)
_ONE_SPLIT = {"test": 1}
_SIDES = ("clean", "dirty", "right", "broken", "truth", "answer")


def draft_table_pair(
    paths: Sequence[Path], out: Path, options: DraftOptions, refusal: SpecCheck
) -> Draft:
    if len(paths) != 2:
        raise ScrubgymError("--pair takes two tables: the dirty one, and then the clean one.")
    dirty, clean = paths
    outlines = outlines_of([clean], options.tables, options.reading.file)
    if len(outlines) > 1:
        raise ScrubgymError(f"A pair is one table, and {clean} has several. Name one with --table.")
    (outline,) = outlines.values()
    outline.name = name = _name_of(clean)
    other = read_stored(dirty, outline.source_table, options.reading.file)
    # A recipe's keys are for both files, so a choice on which they differ is made again each time.
    shared = FileOptions(**dict(outline.stored.options.keys.items() & other.options.keys.items()))
    encodings = [stored.options.encoding for stored in (other, outline.stored)]
    if not shared.encoding and set(filter(is_code_page, encodings)) - {DEFAULT_CODE_PAGE}:
        raise ScrubgymError(
            f"{dirty.name} seems to be in {encodings[0] or 'UTF-8'}, and {clean.name} in "
            f"{encodings[1] or 'UTF-8'}. Save both as UTF-8, or name their one --encoding."
        )
    outline.stored = replace(outline.stored, options=shared)
    find_rules({name: outline}, ReadingOptions("pair"))
    table = {"dirty": str(dirty.resolve())} | writing.table_keys(outline)
    pair = load_pair(writing.dataset_of({name: table}), name)

    task: SpecKeys = {"name": f"{name}_real", "env": "tabular", "difficulty": "hard"}
    sampled = task | {"rows": min(writing.ROWS_IN_A_TASK, outline.rows * 3 // 5), "count": 20}
    recipe = {"recipe": 1, "name": name, "tables": {name: table}, "splits": writing.SPLITS}
    sides = ((dirty, other), (clean, outline.stored))
    doubts = [f"{path.name}: {note}." for path, stored in sides for note in stored.notes]
    doubts += [f"{pair.wrong.sum():,} cells of {dirty.name} differ from {clean.name}."]
    whole = options.whole or outline.rows < writing.MIN_ROWS_TO_SPLIT
    if not whole and (reason := refusal(as_loaded(recipe | {"tasks": [sampled]}))):
        whole = True
        doubts.append(f"The table is kept as one task. {reason}")
    if pair.untidy:
        doubts.append(
            f"{clean.name} has untidy text in {', '.join(pair.untidy)}. It counts as right, "
            "though the brief asks for plain text."
        )
    if personal := flag_personal(outline):
        doubts.append(f"A pair is never replaced, and these look personal: {', '.join(personal)}.")
    text = writing.recipe_text(
        f"{_OPENING} The rules are those that the clean file shows.",
        name,
        [*writing.table_lines(outline, table, (), out), ""],
        [task | {"whole": True} if whole else sampled],
        _ONE_SPLIT if whole else writing.SPLITS,
    )
    return Draft(text, tuple(doubts))


def draft_json_pair(paths: Sequence[Path], out: Path, refusal: SpecCheck) -> Draft:
    if len(paths) > 3:
        raise ScrubgymError("--pair takes the broken text, its right value, and at most a schema.")
    name = _name_of(paths[1])

    def task(names: Sequence[str]) -> SpecKeys:
        schema = {"target_schema": names[2]} if names[2:] else {}
        return {"name": f"{name}_real", "env": "json", "pair": list(names[:2]), **schema}

    if reason := refusal({"recipe": 1, "name": name, "tasks": [task(list(map(str, paths)))]}):
        raise ScrubgymError(reason)
    beside = [from_folder(out.parent, path) for path in paths]
    return Draft(writing.recipe_text(_OPENING, name, (), [task(beside)], _ONE_SPLIT))


def _name_of(clean: Path) -> str:
    """Return the file's name, or its folder's if the file is only called `clean.csv`."""
    words = [word for word in safe_name(clean.stem, "").split("_") if word.lower() not in _SIDES]
    return "_".join(words) or safe_name(clean.resolve().parent.name, "pair")
