"""Computes progress, the rubric and each step's reward, all of which need the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict

from scrubgym.core.bundle import Private
from scrubgym.expectations.score import bounded, progress
from scrubgym.expectations.tables.key import AlignedTable, AnswerKey
from scrubgym.tables.actions import TableAction
from scrubgym.tables.editor import Change
from scrubgym.tables.operations.legacy import current_name
from scrubgym.tables.task import TableTask, Untransformed

_WEIGHTS = {
    "correctness": 0.35,
    "appropriate_action": 0.25,
    "confidence_calibration": 0.15,
    "no_side_effects": 0.15,
    "efficiency": 0.10,
}


class Rubric(BaseModel):
    """Each part runs from 0 to 1, and `total` is their weighted sum."""

    model_config = ConfigDict(frozen=True)

    correctness: float
    appropriate_action: float
    confidence_calibration: float
    no_side_effects: float
    efficiency: float
    total: float


@dataclass
class _Effects:
    """A step's changes, counted in units."""

    changes: int = 0
    right: int = 0
    broken: int = 0
    faults: int = 0
    suited: int = 0

    def add(
        self, *, right: bool, broken: bool, operations: Sequence[str] | None, action: str
    ) -> None:
        self.changes += 1
        self.right += right
        self.broken += broken
        self.faults += operations is not None
        self.suited += action in (operations or ())


class RewardTracker:
    """A step replaces its attributes and changes none in place, so copies are independent."""

    def __init__(self, task: TableTask, private: Private) -> None:
        self._key = AnswerKey.of(task, private)
        self._standing = self._key.start
        self._wrong_before = self._standing.wrong
        self._reference_steps = private.reference_steps
        self._steps = self._gains = self._repairs = 0
        self._suitability = 0.0

        # The operations that suit each fault, by column and row. A key of None stands for a whole
        # row or a whole column.
        self._suits: dict[str | None, dict[int | None, tuple[str, ...]]] = {}
        for entry in private.ledger.entries:
            rows: list[int | None] = [int(place) for place in entry.places] or [None]
            rows += [int(original) for original in entry.clean if original and entry.at is None]
            suits = self._suits.setdefault(None if entry.repair == "drop" else entry.at, {})
            suits |= {row: suits.get(row, ()) + entry.operations for row in rows}

    @property
    def progress(self) -> float:
        return progress(self._wrong_before, self._standing.wrong)

    @property
    def cleaning_efficiency(self) -> float:
        """The share of the repair steps so far that increased progress."""
        return self._gains / self._repairs if self._repairs else 0.0

    @property
    def action_appropriateness(self) -> float:
        return self._suitability / self._repairs if self._repairs else 0.0

    def judge(
        self, action: TableAction, reading: Untransformed, change: Change | None
    ) -> tuple[float, Rubric]:
        """Return the step's reward and rubric. The rubric scales a gain, but never a loss.

        `change` is the editor's, which is of the table with its transforms still applied.
        """
        before, was = self._standing, bounded(self.progress)
        effects, name = _Effects(), current_name(action.action_type)
        if reading.table is not before.table:
            self._standing = self._key.standing(reading, before)
            if change is None or before.reading.done or reading.done:
                change = Change.between(before.table, reading.table)
            effects = self._effects(before, self._standing, change, name)
        gain = bounded(self.progress) - was

        self._steps += action.action_type != "inspect"
        correctness = effects.right / effects.changes if effects.changes else 0.0
        suited = effects.suited / effects.faults if effects.faults else 0.0
        confidence = 1.0 if action.confidence is None else action.confidence
        parts = {
            "correctness": correctness,
            "appropriate_action": float(gain > 0) if name == "undo" else suited,
            "confidence_calibration": 1 - (confidence - correctness) ** 2,
            "no_side_effects": float(effects.broken == 0),
            "efficiency": min(1.0, self._reference_steps / self._steps) if self._steps else 1.0,
        }
        total = min(1.0, round(sum(_WEIGHTS[name] * part for name, part in parts.items()), 12))
        if action.action_type not in ("inspect", "submit"):
            self._repairs += 1
            self._gains += gain > 0
            self._suitability += parts["appropriate_action"]
        return (gain * total if gain > 0 else gain), Rubric(**parts, total=total)

    def _effects(
        self, before: AlignedTable, after: AlignedTable, change: Change, action: str
    ) -> _Effects:
        effects = _Effects()

        def add(column: str | None, row: int | None, *, right: bool, was_right: bool) -> None:
            operations = self._suits.get(column, {}).get(row)
            effects.add(
                right=right, broken=was_right and not right, operations=operations, action=action
            )

        for name, ids in change.cells.items():
            if name not in after.costs:
                continue
            old, new = np.searchsorted(before.table.ids, ids), np.searchsorted(after.table.ids, ids)
            costs = zip(
                before.costs[name][old].tolist(), after.costs[name][new].tolist(), strict=True
            )
            for id_, slot, (was, now) in zip(
                ids.tolist(), after.slots[new].tolist(), costs, strict=True
            ):
                if slot >= 0:  # Changes inside a row that must be dropped anyway do not count.
                    add(name, id_, right=now == 0, was_right=was == 0)
                elif after.undropped.get(id_) == 0:
                    add(None, id_, right=True, was_right=False)
        for id_, slot in zip(
            change.dropped.tolist(), self._key.slots_of(change.dropped), strict=True
        ):
            add(None, id_, right=bool(slot < 0 or after.chosen[slot] >= 0), was_right=True)
        for id_, slot in zip(
            change.restored.tolist(), self._key.slots_of(change.restored), strict=True
        ):
            add(None, id_, right=bool(slot >= 0 and before.chosen[slot] < 0), was_right=True)
        for name in (*change.columns_gone, *change.columns_new):
            belongs = name in after.costs
            add(None, None, right=belongs == (name in change.columns_new), was_right=True)
        for transform in {*before.reading.done} ^ {*after.reading.done}:
            add(transform.column, None, right=transform in after.reading.done, was_right=True)
        return effects
