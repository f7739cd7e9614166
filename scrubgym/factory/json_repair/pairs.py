"""A task from a really broken text and its right value. Nothing certifies it."""

from collections.abc import Iterator
from pathlib import Path

from scrubgym.corruptions.json_repair.entries import LEAVES, SYNTAX
from scrubgym.corruptions.json_repair.reading import read
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.expectations.json_repair.suite import SUITE
from scrubgym.factory.orders import Order
from scrubgym.model.bundle import Bundle, Private
from scrubgym.model.json_repair.strict import parse
from scrubgym.model.json_repair.task import ANSWER, BRIEF, INPUT, SCHEMA, JsonSeed, Stated
from scrubgym.model.json_repair.values import leaves, place_of
from scrubgym.model.json_repair.writing import INDENTED, write
from scrubgym.model.ledger import REAL_ERROR, Entry, Ledger
from scrubgym.model.serial import to_json
from scrubgym.seeds.json_repair.examples import read_broken

_HINT = "These faults are real. The text and the schema may not show how to mend them all."


def pair_bundle(order: Order, broken: Path, seed: JsonSeed) -> Bundle:
    text = read_broken(broken)
    if not (entries := tuple(_entries(text, seed))):
        raise ScrubgymError(f"{broken} has nothing wrong with it.")
    rules, files = to_json(Stated(_HINT)), {INPUT: text.encode(), SCHEMA: seed.schema.text}
    answer = {ANSWER: f"{write(seed.document, INDENTED)}\n".encode()}
    private = Private(rules, answer, Ledger(entries, own_mix=True), SUITE, reference_steps=1)
    return Bundle(order.task(BRIEF, rules, files, certified=False), private)


def _entries(text: str, seed: JsonSeed) -> Iterator[Entry]:
    """Broken syntax is one unit. So is each wrong leaf, where the text can be read at all."""
    try:
        document = parse(text.encode())
    except UnreadableError:
        yield Entry(REAL_ERROR, SYNTAX, "restore", (), (place_of(()),), (None,), (None,))
        try:
            document = read(text, seed.schema.shape).document
        except UnreadableError:
            return
    dirty, clean = leaves(document), leaves(seed.document)
    if places := tuple(at for at in clean | dirty if clean.get(at) != dirty.get(at)):
        sides = (tuple(map(side.get, places)) for side in (clean, dirty))
        yield Entry(REAL_ERROR, LEAVES, "restore", (), places, *sides)
