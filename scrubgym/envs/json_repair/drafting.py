"""Drafts a readable, editable recipe from a user's schema and examples."""

import re
from collections.abc import Sequence
from pathlib import Path

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import ContentCorruption
from scrubgym.corruptions.documents.damage import ContentDamage
from scrubgym.drafting.text import Draft, as_yaml, from_folder
from scrubgym.envs.json_repair.generate.examples import load_examples
from scrubgym.envs.json_repair.spec import MAX_EXAMPLES
from scrubgym.envs.json_repair.task import JsonSeed
from scrubgym.errors import ScrubgymError
from scrubgym.seeds.sources import Portion

_SPLITS = {"train": 0.8, "test": 0.2}
_MIN_EXAMPLES_TO_SPLIT = 10


def draft_json(paths: Sequence[Path], out: Path) -> Draft:
    """Draft a recipe to be saved at `out`. `paths` is the schema and then the examples."""
    schema, *files = paths
    if not 1 <= len(files) <= MAX_EXAMPLES:
        raise ScrubgymError(
            f"Give the schema first, and then 1 to {MAX_EXAMPLES:,} documents that satisfy it: "
            "scrubgym draft schema.json example.json..."
        )
    examples = load_examples(schema, files)
    split = len(examples.seeds) >= _MIN_EXAMPLES_TO_SPLIT
    portions = [Portion.of(_SPLITS, name) for name in _SPLITS] if split else [Portion()]
    difficulties, doubts = ["easy", "medium", "hard"], []
    if not all(any(map(_has_room, examples.within(portion))) for portion in portions):
        difficulties.remove("medium")
        doubts.append(
            "There is no medium task: the schema says too little about these examples to show "
            "how a fault in their content would be mended."
        )

    name = _name_of(schema)
    listed = "".join(f"\n      - {as_yaml(from_folder(out.parent, path))}" for path in files)
    lines = [
        "# Drafted by scrubgym. Each task takes one of the examples, and breaks it in its own way.",
        "recipe: 1",
        f"name: {name}",
        "",
        "tasks:",
    ]
    for difficulty in difficulties:
        lines += [
            f"  - name: {name}_{difficulty}",
            "    env: json",
            f"    difficulty: {difficulty}",
            "    count: 20",
            f"    target_schema: {as_yaml(from_folder(out.parent, schema))}",
            f"    examples: {f'&examples{listed}' if difficulty == 'easy' else '*examples'}",
            "",
        ]
    lines += [f"splits: {as_yaml(_SPLITS)}  # no example is in both", ""] if split else []
    return Draft("\n".join(lines), tuple(doubts))


def _has_room(seed: JsonSeed) -> bool:
    damage, rng = ContentDamage(seed.document, seed.schema.shape), Stream.of(0)
    kinds = [corruption for corruption in ContentCorruption.every() if corruption.repair != "drop"]
    return any(damage.inject(corruption, rng, count=1) for corruption in kinds)


def _name_of(schema: Path) -> str:
    """Return the file's name, or its folder's if the file is only called `schema.json`."""
    stem = re.sub(r"[\W_]*schema$", "", schema.stem, flags=re.IGNORECASE)
    return re.sub(r"[\W_]+", "_", stem or schema.resolve().parent.name).strip("_")[:40] or "json"
