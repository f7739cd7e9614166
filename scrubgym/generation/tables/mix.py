"""Chooses a task's corruptions, which are those that its recipe lists or a balanced draw."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from scrubgym.core.bundle import Difficulty
from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import TableCorruption, Topic, table_corruptions
from scrubgym.corruptions.tables.damage import Damage
from scrubgym.corruptions.tables.placement import Injection, Where
from scrubgym.generation.family import Redraw
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.table_tasks import CorruptionSpec, TableTaskSpec
from scrubgym.tables.rules import Rules

MIN_KINDS = 4
_DEFAULT_RATE = 0.045
_MAX_FAULTS_BY_DEFAULT = 30
_GUESSABLE_KEPT_FOR_EACH = 0.1
_MAX_GUESSABLE = 0.3
"""The largest share of a drawn mix that writing each column's commonest value may repair."""
_MAX_PLAIN_COPIES = 0.045
"""The largest share of a drawn mix that may be duplicates which a bare `deduplicate` resolves."""


@dataclass(frozen=True)
class TableMix:
    kinds: int
    max_routine: int
    required: tuple[Topic, ...]
    others: tuple[Topic, ...]
    placements: tuple[Where, ...] = ("random", "by_value", "by_column", "bursts")
    stacked: bool = False
    simple: bool = False
    """Whether to draw only the kinds that an operation's defaults or a change of format repair."""

    def pool(self, may_draw: Callable[[str], bool]) -> list[TableCorruption]:
        return [
            kind()
            for kind in table_corruptions().values()
            if may_draw(kind.kind)
            and kind.topic in (*self.required, *self.others)
            and (kind.routine or kind.topic == "format" or not self.simple)
        ]

    def room_in(self, rules: Rules, may_draw: Callable[[str], bool]) -> float:
        """Score from 0 to 1 how well these rules suit the mix.

        At 1, it fits with a kind to spare.
        """
        pool = self.pool(may_draw)
        fitting = [corruption for corruption in pool if corruption.sites(rules)]
        wanted = {corruption.topic for corruption in pool}.intersection(self.required)
        topics = {corruption.topic for corruption in fitting} & wanted
        enough = max(1, min(self.kinds + 1, len(pool)))
        return min(1, len(fitting) / enough) * len(topics) / max(1, len(wanted))


_BY_DIFFICULTY: Mapping[Difficulty, TableMix] = {
    "easy": TableMix(5, 5, ("missing", "format"), ("type",), placements=("random",), simple=True),
    "medium": TableMix(
        7, 4, ("outlier", "type", "duplicate"), ("spelling", "consistency", "format")
    ),
    "hard": TableMix(12, 4, get_args(Topic), (), stacked=True),
}
_EASY, _MEDIUM, _HARD = _BY_DIFFICULTY.values()
_BY_LEVEL = (
    replace(_EASY, kinds=4, required=("format",), others=("type", "missing")),
    _EASY,
    TableMix(6, 3, ("format", "type"), ("missing", "outlier", "spelling"), placements=("random",)),
    _MEDIUM,
    replace(_MEDIUM, kinds=9, others=(*_MEDIUM.others, "missing", "structure")),
    replace(_HARD, kinds=10),
    _HARD,
    replace(_HARD, kinds=14, max_routine=2),
)


def mix_of(spec: TableTaskSpec) -> TableMix:
    return _BY_DIFFICULTY[spec.difficulty] if spec.level is None else _BY_LEVEL[spec.level - 1]


def apply_mix(damage: Damage, spec: TableTaskSpec, plan: TaskPlan, rng: Stream) -> None:
    if not spec.own_mix:
        _Draw(damage, spec, rng).balanced(mix_of(spec).pool(plan.may_draw))
    elif spec.kinds:
        _Draw(damage, spec, rng).from_kinds(sorted(set(spec.kinds) - plan.held_out))
    else:
        _listed(damage, [c for c in spec.corruptions if c.kind not in plan.held_out], rng)
    if not damage.units_by_kind():
        raise Redraw(f"`hold_out` left no corruption for the split {plan.split}")


def _listed(damage: Damage, entries: Sequence[CorruptionSpec], rng: Stream) -> None:
    # Duplicates copy clean rows, so they go first. Faults that stack on others go last.
    for entry in sorted(
        entries, key=lambda e: (e.where == "stacked", _hits_cells(e.corruption, damage))
    ):
        count = max(1, round(entry.rate * len(damage.clean)))
        sites = entry.corruption.sites(damage.rules)
        rng.shuffle(sites)
        named: list[list[str | None]] = [[at] for at in entry.at]
        for choice in named or [sites]:
            injections = (
                Injection(entry.corruption, at, count, entry.where, entry.by)
                for at in choice
                if at in sites
            )
            if not any(injection.apply(damage, rng) for injection in injections):
                place = f" in {choice[0]!r}" if entry.at else ""
                raise Redraw(
                    f"{entry.kind} found nothing{place} that it could damage", [entry.kind]
                )


class _Draw:
    """Injects one kind after another, each into a random column to which it applies."""

    def __init__(self, damage: Damage, spec: TableTaskSpec, rng: Stream) -> None:
        self._damage, self._rate, self._rng = damage, spec.rate, rng
        self._mix = mix_of(spec)
        self._tried: set[str] = set()
        self._injected: list[TableCorruption] = []
        self._guessable_left = math.inf

    def from_kinds(self, kinds: Sequence[str]) -> None:
        for kind in self._rng.sample(kinds, len(kinds)):
            if len(self._injected) < self._mix.kinds:
                self._inject(table_corruptions()[kind]())
        if kinds and not self._injected:
            raise Redraw(f"{', '.join(kinds)} found nothing that it could damage", kinds)

    def balanced(self, pool: list[TableCorruption]) -> None:
        mix = self._mix
        self._rng.shuffle(pool)
        copies = [c for c in pool if _is_plain_copy(c) and c.sites(self._damage.rules)]
        pool = [c for c in pool if not _is_plain_copy(c)]
        self._guessable_left = _MAX_GUESSABLE * mix.kinds
        stackers = [c for c in pool if mix.stacked and getattr(c, "stacks", False)][:1]
        self._tried.update(stacker.kind for stacker in stackers)

        # Topics with only routine kinds go first, before other topics use up the routine quota.
        by_topic = [[c for c in pool if c.topic == topic] for topic in mix.required]
        for kinds in sorted(by_topic, key=lambda kinds: not all(c.routine for c in kinds)):
            any(self._inject(corruption) for corruption in kinds if self._has_room(corruption))
        for corruption in pool:
            count = len(self._injected) + len(stackers) + bool(copies)
            enough = count >= mix.kinds and self._is_balanced()
            if not enough and self._has_room(corruption):
                self._inject(corruption)
        for stacker in stackers:
            self._tried.remove(stacker.kind)
            self._inject(stacker, where="stacked")
        for copy in copies[:1]:
            units = sum(self._damage.units_by_kind().values())
            if most := int(_MAX_PLAIN_COPIES * units):
                self._inject(copy, most=most)
        if self._is_balanced() or any(self._inject(c) and self._is_balanced() for c in pool):
            return
        # A narrow table is not refused for lacking the copies that were held back.
        if not self._is_balanced(held_back=[copy.kind for copy in copies]):
            found = ", ".join(corruption.kind for corruption in self._injected) or "nothing"
            raise Redraw(
                f"the table had no room for {MIN_KINDS} kinds of fault in balance (it took "
                f"{found}); declare more rules, lower `rate`, or list `corruptions`"
            )

    def _has_room(self, corruption: TableCorruption) -> bool:
        routine = sum(injected.routine for injected in self._injected)
        return not corruption.routine or routine < self._mix.max_routine

    def _is_balanced(self, held_back: Sequence[str] = ()) -> bool:
        """Whether there are enough kinds and none dominates, so that no one action earns much."""
        by_kind = self._damage.units_by_kind()
        units = (by_kind | dict.fromkeys(held_back, max(by_kind.values(), default=0))).values()
        return len(units) >= MIN_KINDS and 3 * max(units) <= sum(units)

    def _inject(
        self, corruption: TableCorruption, where: Where | None = None, most: int | None = None
    ) -> bool:
        if corruption.kind in self._tried:
            return False
        self._tried.add(corruption.kind)
        damage, rng = self._damage, self._rng
        faults = len(damage.clean) * (self._rate or _DEFAULT_RATE)
        if self._rate is None:
            faults = min(max(faults, 2), _MAX_FAULTS_BY_DEFAULT) * rng.uniform(0.8, 1.2)
        count = max(1, round(faults * corruption.share))
        count = min(count, most or count)
        where = where or rng.choice(self._mix.placements)
        sites = corruption.sites(damage.rules)
        still_to_inject = max(0, self._mix.kinds - len(self._injected) - 1)
        allowed = self._guessable_left - still_to_inject * _GUESSABLE_KEPT_FOR_EACH
        for at in rng.sample(sites, len(sites)):
            guessable = damage.guessable_share(corruption.mark(), at)
            injection = Injection(corruption, at, count, where)
            if guessable <= allowed and injection.apply(damage, rng):
                self._guessable_left -= guessable
                self._injected.append(corruption)
                return True
        return False


def _is_plain_copy(corruption: TableCorruption) -> bool:
    return "deduplicate" in corruption.operations


def _hits_cells(corruption: TableCorruption, damage: Damage) -> bool:
    return corruption.sites(damage.rules) != [None]
