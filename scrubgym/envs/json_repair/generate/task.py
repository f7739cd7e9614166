"""A JSON task, from its plan to a bundle."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from scrubgym.core.bundle import Bundle, Difficulty, Private, Seed
from scrubgym.core.ledger import Ledger
from scrubgym.core.serial import to_json
from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.entries import SYNTAX, FaultRecord, content_records, entries_of
from scrubgym.corruptions.documents.reading import read
from scrubgym.corruptions.documents.repairing import repair
from scrubgym.documents.values import canonical, leaves, place_of
from scrubgym.documents.writing import INDENTED, write
from scrubgym.envs.json_repair.generate.documents import draw_document
from scrubgym.envs.json_repair.generate.examples import load_answer, load_examples, read_broken
from scrubgym.envs.json_repair.generate.mix import CorruptedText, apply_mix
from scrubgym.envs.json_repair.generate.pairs import pair_bundle
from scrubgym.envs.json_repair.grade.suite import SUITE
from scrubgym.envs.json_repair.spec import JsonSpec
from scrubgym.envs.json_repair.task import (
    ANSWER,
    INPUT,
    SCHEMA,
    JsonSeed,
    Stated,
    counted,
    write_brief,
)
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan

_MAX_DOCUMENTS = 200
_TRIALS_OF_AN_EXAMPLE = 5


def draw_seed(plan: TaskPlan) -> Seed:
    """Return the first seed to which the mix applies. A lone backslash needs a backslash, say."""
    spec = _spec(plan)
    # A drawn mix always applies to a generated document.
    needs_no_trial = spec.broken_json or spec.pair or not (spec.kinds or spec.examples)
    for attempt, seed in enumerate(_candidates(plan)):
        if needs_no_trial or _has_room(seed, plan, plan.stream("trial", attempt)):
            return seed.packed()
    faults = ", ".join(spec.kinds) or f"the faults of a {spec.drawn_difficulty} task"
    raise ScrubgymError(f"No document of {spec.name} has a place with one answer for {faults}.")


def seed_problems(seed: Seed) -> list[str]:
    return JsonSeed.opened(seed).problems()


def corrupt(plan: TaskPlan, packed: Seed, rng: Stream) -> Bundle:
    spec, seed = _spec(plan), JsonSeed.opened(packed)
    if spec.pair:
        return pair_bundle(plan, spec.pair[0], seed)
    broken = (
        _as_given(spec.broken_json, seed) if spec.broken_json else apply_mix(seed, spec, plan, rng)
    )
    files = {INPUT: broken.text.encode(), SCHEMA: seed.schema.text}
    rules = to_json(Stated(_hint(broken.records, spec.drawn_difficulty)))
    answer = {ANSWER: f"{write(seed.document, INDENTED)}\n".encode()}
    ledger = Ledger(entries_of(broken.records), own_mix=spec.own_mix)
    brief = write_brief(plan.stream("wording"))
    return Bundle(plan.task(brief, rules, files), Private(rules, answer, ledger, SUITE))


def _spec(plan: TaskPlan) -> JsonSpec:
    assert isinstance(plan.entry.spec, JsonSpec)
    return plan.entry.spec


def _candidates(plan: TaskPlan) -> Iterator[JsonSeed]:
    spec = _spec(plan)
    if spec.pair:
        yield load_answer(spec.pair[1], spec.target_schema)
    elif spec.target_schema:
        seeds = load_examples(spec.target_schema, spec.examples).within(plan.portion)
        yield from plan.stream("seed").sample(seeds, len(seeds)) * _TRIALS_OF_AN_EXAMPLE
    else:
        for rng in (plan.stream("seed", attempt) for attempt in range(_MAX_DOCUMENTS)):
            yield draw_document(spec, plan.entry.file, plan.portion, rng)


def _has_room(seed: JsonSeed, plan: TaskPlan, rng: Stream) -> bool:
    try:
        apply_mix(seed, _spec(plan), plan, rng)
    except Redraw:
        return False
    return True


def _as_given(path: Path, seed: JsonSeed) -> CorruptedText:
    """Read a fixed broken input, and record the faults that the solver finds in it."""
    text, shape = read_broken(path), seed.schema.shape
    try:
        reading = read(text, shape)
    except UnreadableError as error:
        raise ScrubgymError(f"{path} has no single repair: {error}.") from None
    repaired = repair(reading.document, shape)
    if canonical(repaired.document) != canonical(seed.document):
        place, _ = min(leaves(repaired.document).items() ^ leaves(seed.document).items())
        raise ScrubgymError(f"{path} and its schema do not show what the example has at {place}.")
    records: list[FaultRecord] = [
        (kind, SYNTAX, place_of(()), None, None) for kind in reading.repairs
    ]
    if not (records := [*records, *content_records(repaired.faults)]):
        raise ScrubgymError(f"{path} has nothing wrong with it.")
    return CorruptedText(text, records)


def _hint(records: Sequence[FaultRecord], difficulty: Difficulty) -> str:
    """Write the hint.

    It names the faults if easy, their category if medium, and neither if hard.
    """
    if difficulty == "easy":
        return f"Look for: {counted(kind for kind, *_ in records)}."
    if difficulty == "hard":
        return "The syntax, the keys and the values may all be wrong."
    in_syntax = {sort == SYNTAX for _, sort, *_ in records}
    syntax = "broken" if True in in_syntax else "sound"
    content = "does not fit" if False in in_syntax else "fits"
    return f"The syntax is {syntax}. The content {content} the schema."
