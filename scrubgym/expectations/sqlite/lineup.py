"""An output database is as untrusted as a query: it is opened only in the sandbox."""

from scrubgym.errors import UnreadableError
from scrubgym.expectations.lineup import Lineup
from scrubgym.expectations.sqlite import cleaning, normalization, reconciliation
from scrubgym.model.bundle import Private, Task
from scrubgym.model.sqlite.cleaning import Cleaning
from scrubgym.model.sqlite.normalization import Normalization
from scrubgym.model.sqlite.reconciliation import Reconciliation
from scrubgym.model.sqlite.task import INPUT, goal_in
from scrubgym.sandbox.pool import SqlError


def line_up(task: Task, private: Private, output: bytes) -> Lineup:
    given = task.files[INPUT]
    try:
        match goal := goal_in(task.rules):
            case Cleaning():
                return cleaning.line_up(goal, given, private, output)
            case Normalization():
                return normalization.line_up(goal, given, private, output)
            case Reconciliation():
                return reconciliation.line_up(goal, given, private, output)
    except SqlError as error:
        raise UnreadableError(str(error)) from None
