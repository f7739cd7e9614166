"""A SQLite task's suite, for the plain table that its goal is graded on."""

from typing import Any

from scrubgym.core.bundle import Private, Task
from scrubgym.envs.sqlite.goals.cleaning import Cleaning
from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.storage.reading import table_task
from scrubgym.envs.sqlite.task import INPUT, goal_in, report_file
from scrubgym.expectations.tables.plain import plain_table_suite
from scrubgym.tables.task import ANSWER


def plain_suite(task: Task, private: Private) -> dict[str, Any]:
    goal = goal_in(task.rules)
    if isinstance(goal, Reconciliation):
        return plain_table_suite(private.suite, goal.report, {}, report_file("visible"))
    others = goal.context if isinstance(goal, Cleaning) else ()
    context = table_task(task.files[INPUT], goal.rules, others).context if others else {}
    return plain_table_suite(private.suite, goal.rules, context, ANSWER)
