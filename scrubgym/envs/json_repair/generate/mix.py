"""Chooses a task's corruptions, and the order in which they are injected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from scrubgym.core.bundle import Difficulty
from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import (
    ContentCorruption,
    EnvelopeCorruption,
    JsonCorruption,
    SyntaxCorruption,
)
from scrubgym.corruptions.documents.damage import ContentDamage, TextDamage
from scrubgym.corruptions.documents.entries import FaultRecord, content_records
from scrubgym.documents.values import leaves
from scrubgym.documents.writing import INDENTED, ONE_LINE, PACKED, JsonLayout
from scrubgym.envs.json_repair.spec import JsonSpec
from scrubgym.envs.json_repair.task import JsonSeed
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan

_LAYOUTS = {INDENTED: 5, ONE_LINE: 3, PACKED: 1, JsonLayout("    "): 1}
_MAX_OF_A_KIND = 3
_CHANCE_OF_SYSTEMATIC = 0.6
_LEAVES_FOR_A_FAULT = 2
"""An empty skeleton of the schema gets every key right, so leaves must outnumber faults."""
_KINDS_BEFORE_A_DROP = 2
"""Deleting what the schema rejects repairs a forbidden key, so other faults must offset that."""


@dataclass(frozen=True)
class JsonMix:
    """The minimum and maximum number of syntax kinds and of content kinds in a task."""

    syntax: tuple[int, int]
    content: tuple[int, int]


_BY_DIFFICULTY: Mapping[Difficulty, JsonMix] = {
    "easy": JsonMix(syntax=(1, 2), content=(0, 0)),
    "medium": JsonMix(syntax=(0, 0), content=(3, 5)),
    "hard": JsonMix(syntax=(3, 5), content=(4, 7)),
}
_BY_LEVEL = (
    JsonMix(syntax=(1, 1), content=(0, 0)),
    JsonMix(syntax=(2, 3), content=(0, 0)),
    JsonMix(syntax=(1, 1), content=(1, 2)),
    JsonMix(syntax=(1, 2), content=(3, 3)),
    JsonMix(syntax=(2, 3), content=(4, 4)),
    JsonMix(syntax=(3, 4), content=(5, 5)),
    JsonMix(syntax=(4, 5), content=(6, 7)),
    JsonMix(syntax=(6, 6), content=(8, 9)),
)
_OWN_MIX = JsonMix(syntax=(5, 5), content=(7, 7))


@dataclass(frozen=True)
class CorruptedText:
    text: str
    records: Sequence[FaultRecord]


def apply_mix(seed: JsonSeed, spec: JsonSpec, plan: TaskPlan, rng: Stream) -> CorruptedText:
    allowed = (set(spec.kinds) - plan.held_out).__contains__ if spec.kinds else plan.may_draw
    pool = [corruption for corruption in JsonCorruption.every() if allowed(corruption.kind)]
    rng.shuffle(pool)
    mix = _mix_of(spec)

    content = ContentDamage(seed.document, seed.schema.shape)
    _damage_content(content, pool, rng.randint(*mix.content), spec, rng)
    (layout,) = rng.choices(list(_LAYOUTS), list(_LAYOUTS.values()))
    text = TextDamage(content.document, seed.schema.shape, layout)
    envelopes = _damage_text(text, pool, rng.randint(*mix.syntax), spec, rng)

    broken = CorruptedText(
        text.finish(envelopes, rng), [*content_records(content.faults), *text.records]
    )
    if not broken.records:
        tried = ", ".join(spec.kinds) or f"every corruption of a {spec.drawn_difficulty} task"
        raise Redraw(f"{tried} found nothing that it could damage", spec.kinds)
    return broken


def _mix_of(spec: JsonSpec) -> JsonMix:
    if spec.kinds:
        return _OWN_MIX
    return _BY_DIFFICULTY[spec.difficulty] if spec.level is None else _BY_LEVEL[spec.level - 1]


def _damage_content(
    damage: ContentDamage, pool: Sequence[JsonCorruption], kinds: int, spec: JsonSpec, rng: Stream
) -> None:
    injected, max_faults = 0, len(leaves(damage.document)) // _LEAVES_FOR_A_FAULT
    for corruption in (c for c in pool if isinstance(c, ContentCorruption)):
        room = max_faults - len(damage.faults)
        if injected == kinds or not (room > 0 or spec.rate):
            return
        count = min(room, rng.randint(1, _MAX_OF_A_KIND))
        if corruption.repair != "drop" or spec.own_mix:
            injected += damage.inject(corruption, rng, count, spec.rate)
        elif injected >= _KINDS_BEFORE_A_DROP:
            injected += damage.inject(corruption, rng, count=1)


def _damage_text(
    damage: TextDamage, pool: Sequence[JsonCorruption], kinds: int, spec: JsonSpec, rng: Stream
) -> list[EnvelopeCorruption]:
    """Inject the token corruptions, and return the envelopes that are still to be applied."""
    fitting = (
        c
        for c in pool
        if isinstance(c, EnvelopeCorruption)
        or (isinstance(c, SyntaxCorruption) and damage.has_room_for(c, rng))
    )
    envelopes: list[EnvelopeCorruption] = []
    while not (damage.records or envelopes) and (chosen := list(islice(fitting, kinds))):
        envelopes = [c for c in chosen if isinstance(c, EnvelopeCorruption)]
        # Systematic faults fill the sites left over. Ambiguous ones go last, to be parsed back with
        # all the others.
        of_tokens = [c for c in chosen if isinstance(c, SyntaxCorruption)]
        for corruption in sorted(of_tokens, key=lambda c: (c.ambiguous, c.systematic)):
            throughout = corruption.systematic and rng.random() < _CHANCE_OF_SYSTEMATIC
            count = 1 if corruption.ambiguous else rng.randint(1, _MAX_OF_A_KIND)
            damage.inject(corruption, rng, count, spec.rate or (1 if throughout else None))
    return envelopes
