"""A greedy search, which stands for a quick script by someone who knows the usual incidents."""

from scrubgym.corruptions.events.base import BatchIncident
from scrubgym.envs.warehouse.solver.cleaners import Case
from scrubgym.envs.warehouse.solver.evidence import Evidence
from scrubgym.envs.warehouse.solver.search import ALLOWANCE, MIN_GAIN, repaired
from scrubgym.events.table import Events

_MIN_EXPLAINED = 0.8


def heuristic(case: Case) -> Events:
    """Undoes the best fit to the worst discrepancy of each control, and never looks back."""
    familiar = [kind for kind in case.catalogue if not issubclass(kind, BatchIncident)]
    evidence, found = Evidence(case.events, case.recorded, familiar), []
    residual = evidence.residual_of(case.events)
    for groups in evidence.grid.groups_of.values():
        worst = next(d for d in evidence.discrepancies(residual, ALLOWANCE) if d.group in groups)
        if suggested := evidence.explanations(worst, residual):
            best = max(suggested, key=lambda hypothesis: evidence.gain(hypothesis, residual))
            gain, best = evidence.best_window(best, residual)
            if gain >= max(MIN_GAIN, _MIN_EXPLAINED * worst.excess):
                found.append(best)
                residual = residual - evidence.shift(best)
    return repaired(evidence, found)
