"""Certifies tasks. A task is kept only if the reference solver scores 1.0 on its public half."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scrubgym.core.agent import play
from scrubgym.core.bundle import Bundle, Private, Seed, Task
from scrubgym.core.garbage import collecting_less_often
from scrubgym.core.reuse import reusing
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.generation.family import Family, Redraw, family_of
from scrubgym.generation.plan import TaskPlan

MAX_DRAWS = 20
_SPARE_DRAWS = 10
"""One seed in some thousands suits no draw of the faults, so a spare seed gets this many more."""
MAX_LAZY_SCORE = 0.05
_UNEXPLAINED = "(the mix)"


class UncertifiedError(ScrubgymError):
    """No draw of the faults gave a task that the reference solver could solve."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.reason = reason or message
        """What was wrong with the last draw."""


@dataclass(frozen=True)
class Certified:
    bundle: Bundle
    seed: Seed
    """The clean data from which it was made, which may be a spare."""
    redraws: Sequence[str]
    """The corruptions that caused each discarded draw."""


def certify(plan: TaskPlan, seed: Seed) -> Certified:
    family = family_of(plan.entry.spec.env)
    redraws: list[str] = []
    for draw in range(MAX_DRAWS + _SPARE_DRAWS):
        if draw == MAX_DRAWS:
            plan = replace(plan, spare=True)
            seed = _checked_seed(family, plan)
        try:
            with reusing():
                bundle = family.corrupt(plan, seed, plan.stream("damage", draw))
                _refuse_held_out(plan, bundle)
                return Certified(_solved(family, bundle), seed, redraws)
        except Redraw as redraw:
            redraws += redraw.blamed or [_UNEXPLAINED]
            reason = str(redraw)
    raise UncertifiedError(
        f"Task {plan.index + 1} of {plan.entry.spec.name} failed all {MAX_DRAWS} draws, "
        f"and {_SPARE_DRAWS} on a spare seed. In the last, {reason}.",
        f"{reason[:1].upper()}{reason[1:]}.",
    )


@collecting_less_often()
def draw_task(plan: TaskPlan) -> Bundle:
    return certify(plan, family_of(plan.entry.spec.env).draw_seed(plan)).bundle


def _checked_seed(family: Family, plan: TaskPlan) -> Seed:
    if problems := family.seed_problems(seed := family.draw_seed(plan)):
        raise UncertifiedError(f"In the spare seed of {plan.task_header.id}, {problems[0]}.")
    return seed


def _refuse_held_out(plan: TaskPlan, bundle: Bundle) -> None:
    if bundle.private and (held_out := plan.held_out.intersection(bundle.private.ledger.kinds)):
        raise Redraw(f"it needed {min(held_out)}, which `hold_out` keeps from {plan.split}")


def _solved(family: Family, bundle: Bundle) -> Bundle:
    task, private = bundle.task, bundle.private
    assert private is not None
    # Real errors cannot be redrawn, so such a task is marked as uncertified.
    if not task.certified:
        return bundle
    output, steps = _reference_output(family, task)
    try:
        counted = family.count(task, private, output)
    except UnreadableError as error:
        reason = f"the reference solver's output could not be read, since {error}"
        raise Redraw(reason, private.ledger.kinds) from None
    if counted.wrong_after:
        by_kind = counted.by_kind(private.ledger)
        unrepaired = [kind for kind, units in by_kind.items() if units.fixed < units.of]
        cause = f" ({', '.join(unrepaired)})" if unrepaired else ", having changed right ones"
        raise Redraw(
            f"the reference solver left {counted.wrong_after} units wrong{cause}", unrepaired
        )
    if counted.score != 1:
        raise Redraw(f"the reference solver left no unit wrong, but scored {counted.score}")
    if not private.ledger.own_mix:
        _refuse_lucky_shortcuts(family, task, private)
    return Bundle(task, replace(private, reference_steps=steps))


def _reference_output(family: Family, task: Task) -> tuple[bytes, int]:
    """The reference solver's output, and the steps that it took."""
    if not family.has_environment:
        agent = family.agent("reference")
        if agent is None or (output := agent.solve(task)) is None:
            raise Redraw("no agent called `reference` handed in an output")
        return output, 0
    played = play(family.environment, family.reference, task, observed=not family.is_open_loop)
    if not played.finished:
        raise Redraw(
            f"the reference solver needed more than {task.max_steps} steps; raise `max_steps`, "
            "or ask for fewer faults"
        )
    return played.output, played.working_steps


def _refuse_lucky_shortcuts(family: Family, task: Task, private: Private) -> None:
    """Raise Redraw if the faults happen to fall so that a lazy policy's one action is right."""
    for name, score in family.shortcut_scores(task, private):
        if score > MAX_LAZY_SCORE:
            raise Redraw(f"the lazy policy {name} earned {score:.2f}")
