"""Aligns an output database with the answer. It is untrusted, so only the sandbox opens it."""

from scrubgym.core.bundle import Private, Task
from scrubgym.envs.sqlite.goals.cleaning import Cleaning
from scrubgym.envs.sqlite.goals.normalization import Normalization
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.grade import cleaning, normalization, reconciliation
from scrubgym.envs.sqlite.task import INPUT, goal_in
from scrubgym.errors import UnreadableError
from scrubgym.expectations.alignment import Alignment
from scrubgym.sandbox.sql.pool import SqlError


def align(task: Task, private: Private, output: bytes) -> Alignment:
    given = task.files[INPUT]
    try:
        match goal := goal_in(task.rules):
            case Cleaning():
                return cleaning.align(goal, given, private, output)
            case Normalization():
                return normalization.align(goal, given, private, output)
            case Reconciliation():
                return reconciliation.align(goal, given, private, output)
    except SqlError as error:
        raise UnreadableError(str(error)) from None
