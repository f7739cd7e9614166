"""A JSON task, from an order to a bundle."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from scrubgym.agents.json_repair import AGENTS
from scrubgym.agents.json_repair.reference import reference
from scrubgym.corruptions.json_repair.base import json_corruptions
from scrubgym.corruptions.json_repair.entries import SYNTAX, Record, content_records, entries_of
from scrubgym.corruptions.json_repair.mending import mend
from scrubgym.corruptions.json_repair.reading import read
from scrubgym.envs.json_repair.env import JsonEnv
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.expectations.json_repair.lineup import line_up
from scrubgym.expectations.json_repair.suite import SUITE, rubric_of
from scrubgym.factory.family import Family, Redraw
from scrubgym.factory.json_repair.mix import Broken, apply_mix
from scrubgym.factory.json_repair.pairs import pair_bundle
from scrubgym.factory.orders import Order
from scrubgym.model.bundle import Bundle, Difficulty, Private, Seed
from scrubgym.model.json_repair.task import ANSWER, BRIEF, INPUT, SCHEMA, JsonSeed, Stated, counted
from scrubgym.model.json_repair.values import canonical, leaves, place_of
from scrubgym.model.json_repair.writing import INDENTED, write
from scrubgym.model.ledger import Ledger
from scrubgym.model.serial import to_json
from scrubgym.model.streams import Stream
from scrubgym.recipes.json_repair import JsonSpec
from scrubgym.seeds.json_repair.documents import draw_document
from scrubgym.seeds.json_repair.examples import load_answer, load_examples, read_broken

_MOST_DOCUMENTS = 200
_TRIALS_OF_AN_EXAMPLE = 5


def draw_seed(order: Order) -> Seed:
    """The first seed with room for the mix: a lone backslash needs a backslash, say."""
    spec = _spec(order)
    # A document that we compose always has room for a mix that we draw.
    needs_no_trial = spec.broken_json or spec.pair or not (spec.kinds or spec.examples)
    for attempt, seed in enumerate(_candidates(order)):
        if needs_no_trial or _has_room(seed, order, order.stream("trial", attempt)):
            return seed.packed()
    faults = ", ".join(spec.kinds) or f"the faults of a {spec.difficulty} task"
    raise ScrubgymError(f"No document of {spec.name} has a place with one answer for {faults}.")


def corrupt(order: Order, packed: Seed, rng: Stream) -> Bundle:
    spec, seed = _spec(order), JsonSeed.opened(packed)
    if spec.pair:
        return pair_bundle(order, spec.pair[0], seed)
    broken = (
        _as_given(spec.broken_json, seed) if spec.broken_json else apply_mix(seed, spec, order, rng)
    )
    files = {INPUT: broken.text.encode(), SCHEMA: seed.schema.text}
    rules = to_json(Stated(_hint(broken.records, spec.difficulty)))
    answer = {ANSWER: f"{write(seed.document, INDENTED)}\n".encode()}
    ledger = Ledger(entries_of(broken.records), own_mix=spec.own_mix)
    return Bundle(order.task(BRIEF, rules, files), Private(rules, answer, ledger, SUITE))


def _spec(order: Order) -> JsonSpec:
    assert isinstance(order.entry.spec, JsonSpec)
    return order.entry.spec


def _candidates(order: Order) -> Iterator[JsonSeed]:
    spec = _spec(order)
    if spec.pair:
        yield load_answer(spec.pair[1], spec.target_schema)
    elif spec.target_schema:
        seeds = load_examples(spec.target_schema, spec.examples).within(order.portion)
        yield from order.stream("seed").sample(seeds, len(seeds)) * _TRIALS_OF_AN_EXAMPLE
    else:
        for rng in (order.stream("seed", attempt) for attempt in range(_MOST_DOCUMENTS)):
            yield draw_document(spec, order.entry.file, order.portion, rng)


def _has_room(seed: JsonSeed, order: Order, rng: Stream) -> bool:
    try:
        apply_mix(seed, _spec(order), order, rng)
    except Redraw:
        return False
    return True


def _as_given(path: Path, seed: JsonSeed) -> Broken:
    """A fixed input, with the faults that the solver finds in it."""
    text, shape = read_broken(path), seed.schema.shape
    try:
        reading = read(text, shape)
    except UnreadableError as error:
        raise ScrubgymError(f"{path} has no single repair: {error}.") from None
    mended = mend(reading.document, shape)
    if canonical(mended.document) != canonical(seed.document):
        place, _ = min(leaves(mended.document).items() ^ leaves(seed.document).items())
        raise ScrubgymError(f"{path} and its schema do not show what the example has at {place}.")
    records: list[Record] = [(kind, SYNTAX, place_of(()), None, None) for kind in reading.repairs]
    if not (records := [*records, *content_records(mended.faults)]):
        raise ScrubgymError(f"{path} has nothing wrong with it.")
    return Broken(text, records)


def _hint(records: Sequence[Record], difficulty: Difficulty) -> str:
    """Easy names the faults, medium says what sort they are, and hard says nothing of them."""
    if difficulty == "easy":
        return f"Look for: {counted(kind for kind, *_ in records)}."
    if difficulty == "hard":
        return "The syntax, the keys and the values may all be wrong."
    in_syntax = {sort == SYNTAX for _, sort, *_ in records}
    syntax = "broken" if True in in_syntax else "sound"
    content = "does not fit" if False in in_syntax else "fits"
    return f"The syntax is {syntax}. The content {content} the schema."


FAMILY = Family(
    environment=JsonEnv,
    corruptions=json_corruptions,
    draw_seed=draw_seed,
    seed_problems=lambda seed: JsonSeed.opened(seed).problems(),
    corrupt=corrupt,
    line_up=line_up,
    answer_name=ANSWER,
    reference=reference,
    agents=AGENTS,
    rubric=rubric_of,
)
