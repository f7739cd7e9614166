"""Makes an uncertified task from a text with real errors and its correct value."""

from collections.abc import Iterator
from pathlib import Path

from scrubgym.core.bundle import Bundle, Private
from scrubgym.core.ledger import REAL_ERROR, Ledger, LedgerEntry
from scrubgym.core.serial import to_json
from scrubgym.corruptions.documents.entries import LEAVES, SYNTAX
from scrubgym.corruptions.documents.reading import read
from scrubgym.documents.strict import parse
from scrubgym.documents.values import leaves, place_of
from scrubgym.documents.writing import INDENTED, write
from scrubgym.envs.json_repair.generate.examples import read_broken
from scrubgym.envs.json_repair.grade.suite import SUITE
from scrubgym.envs.json_repair.task import ANSWER, INPUT, SCHEMA, JsonSeed, Stated, write_brief
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.generation.plan import TaskPlan

_HINT = "These faults are real. The text and the schema may not show how to mend them all."


def pair_bundle(plan: TaskPlan, broken: Path, seed: JsonSeed) -> Bundle:
    text = read_broken(broken)
    if not (entries := tuple(_entries(text, seed))):
        raise ScrubgymError(f"{broken} has nothing wrong with it.")
    rules, files = to_json(Stated(_HINT)), {INPUT: text.encode(), SCHEMA: seed.schema.text}
    answer = {ANSWER: f"{write(seed.document, INDENTED)}\n".encode()}
    private = Private(rules, answer, Ledger(entries, own_mix=True), SUITE, reference_steps=1)
    brief = write_brief(plan.stream("wording"))
    return Bundle(plan.task(brief, rules, files, certified=False), private)


def _entries(text: str, seed: JsonSeed) -> Iterator[LedgerEntry]:
    """Yield one unit for broken syntax, and one for each wrong leaf if the text can be parsed."""
    try:
        document = parse(text.encode())
    except UnreadableError:
        yield LedgerEntry(REAL_ERROR, SYNTAX, "restore", (), (place_of(()),), (None,), (None,))
        try:
            document = read(text, seed.schema.shape).document
        except UnreadableError:
            return
    dirty, clean = leaves(document), leaves(seed.document)
    if places := tuple(at for at in clean | dirty if clean.get(at) != dirty.get(at)):
        sides = (tuple(map(side.get, places)) for side in (clean, dirty))
        yield LedgerEntry(REAL_ERROR, LEAVES, "restore", (), places, *sides)
