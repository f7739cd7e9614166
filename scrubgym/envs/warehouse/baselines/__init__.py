"""The built-in agents. Each hands in its cleaner's tables, or the cleaner itself as a program."""

from functools import partial
from inspect import getdoc

from scrubgym.core.agent import Agent, Role
from scrubgym.core.bundle import Task
from scrubgym.envs.warehouse.baselines import lazy
from scrubgym.envs.warehouse.baselines.heuristic import heuristic
from scrubgym.envs.warehouse.catalogue import catalogue
from scrubgym.envs.warehouse.solver.cleaners import Cleaner, clean_export, reference
from scrubgym.envs.warehouse.solver.program import program_of
from scrubgym.envs.warehouse.task import OUTPUT, Terms, within
from scrubgym.events.export import SCHEMA_FILE
from scrubgym.events.schema import Schema


def _solve(cleaner: Cleaner, task: Task, *, as_program: bool = True) -> bytes:
    terms = Terms.of(task.rules)
    files = within(terms.exports[0], task.files)
    kinds = catalogue(Schema.from_json(files[SCHEMA_FILE]).plugins)
    if as_program and terms.goal == "write_cleaner":
        return program_of(cleaner, kinds)
    return clean_export(files, cleaner, kinds)


def _replay(task: Task) -> bytes | None:
    if Terms.of(task.rules).goal != "write_cleaner":
        return None
    answer = _solve(reference, task, as_program=False)
    return f"open({OUTPUT!r}, 'wb').write({answer!r})\n".encode()


def _agent(cleaner: Cleaner, role: Role) -> Agent:
    return Agent(cleaner.__name__, role, getdoc(cleaner) or "", partial(_solve, cleaner))


AGENTS = (
    _agent(reference, "reference"),
    _agent(heuristic, "baseline"),
    _agent(lazy.unchanged, "lazy"),
    Agent("nothing", "lazy", "Hands in nothing.", lambda task: None),
    _agent(lazy.plug_rows, "lazy"),
    *(_agent(cleaner, "lazy") for cleaner in lazy.SHORTCUTS),
    Agent("replay", "lazy", "Hands in a program that writes an example's answer.", _replay),
)
