"""Rejects a draw in which a lazy policy happens to pay."""

from collections.abc import Sequence

from scrubgym.envs.warehouse.baselines.lazy import SHORTCUTS
from scrubgym.envs.warehouse.generate.damage import DirtyTable
from scrubgym.envs.warehouse.grade.weights import weighted_progress
from scrubgym.envs.warehouse.solver.cleaners import Case
from scrubgym.generation.certification import MAX_LAZY_SCORE
from scrubgym.generation.family import Redraw


def refuse_shortcuts(tables: Sequence[DirtyTable]) -> None:
    """Scores each policy in memory, which is far quicker than writing and grading its output."""
    for shortcut in SHORTCUTS:
        incidents, spoilt = [], 0
        for table in tables:
            wrong = shortcut(Case(table.dirty, table.recorded, False, ())).differs_from(
                table.answer
            )
            wrong[table.unscored] = False
            incidents += [wrong[found.rows] for found in table.incidents]
            spoilt += int((wrong & ~table.dirty.differs_from(table.answer)).sum())
        if (earned := weighted_progress(incidents, spoilt)) > MAX_LAZY_SCORE:
            raise Redraw(f"the lazy policy {shortcut.__name__} earned {earned:.2f}")
