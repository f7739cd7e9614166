"""Checks that a family does what the rest of scrubgym relies on."""

from collections.abc import Iterator
from pathlib import Path

from scrubgym.core.agent import play
from scrubgym.core.bundle import Bundle, Private, Task
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.generation.certification import MAX_LAZY_SCORE, certify
from scrubgym.generation.family import Family, family_of
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import load_recipe

_NONSENSE = (b"", b"\xff\xfe\x00 not an output")


def check_family(env: str, recipe: str | Path, *, seed: int = 0) -> None:
    """Draw one task of each of the recipe's entries for the family `env`, and check it.

    One seed must give the same task twice. The answer and the `reference` agent must score 1,
    while lazy agents and nonsense earn nothing. The environment must report the score that grading
    gives, and the views must draw. Raises ScrubgymError with every problem that was found.
    """
    family, loaded = family_of(env), load_recipe(recipe)
    if not (entries := [entry for entry in loaded.entries if entry.spec.env == env]):
        raise ScrubgymError(f"{recipe} has no {env} task to check.")
    problems = list(_declaration_problems(family))
    for entry in entries:
        plan = TaskPlan.of(loaded, entry, 0, next(iter(loaded.splits)), seed)
        problems += [f"{entry.spec.name}: {problem}" for problem in _task_problems(family, plan)]
    if problems:
        listed = "".join(f"\n- {problem}." for problem in problems)
        raise ScrubgymError(f"The family {env!r} does not conform:{listed}")


def _declaration_problems(family: Family) -> Iterator[str]:
    for name in ("reference", "heuristic"):
        if family.agent(name) is None:
            yield f"AGENTS has no agent called `{name}`"
    if not any(agent.role == "lazy" for agent in family.agents):
        yield "AGENTS has no lazy agent to show that shortcuts earn nothing"
    if (script := family.view.script) and not script.is_file():
        yield f"the page's script {script} is missing"
    if family.has_environment:
        for name in ("advice", "example", "forfeit"):
            if not hasattr(family.environment.action_type, name):
                yield f"the action has no `{name}`"


def _task_problems(family: Family, plan: TaskPlan) -> Iterator[str]:
    seed = family.draw_seed(plan)
    yield from (f"its clean data breaks a rule: {rule}" for rule in family.seed_problems(seed))
    bundle = certify(plan, seed).bundle
    if certify(plan, family.draw_seed(plan)).bundle != bundle:
        yield "one seed gave two different tasks"
    task, private = bundle.task, bundle.private
    assert private is not None
    if (answer := private.files.get(family.answer_name)) is None:
        yield f"the private half has no {family.answer_name}"
        return
    if answer in task.files.values():
        yield "the public half holds the answer"
    if not (suffix := family.suffix_for(task)).startswith(".") or suffix.count(".") > 1:
        yield f"the output's suffix is {suffix!r}, and not one such as '.csv'"
    yield from _score_problems(family, bundle, answer)
    if family.has_environment:
        yield from _environment_problems(family, task, private)
    family.view.tables(task, answer)
    family.view.answer(answer)
    family.view.report_files(task, private, answer, aligned=True)
    for output in (None, *_NONSENSE):
        family.view.report_files(task, private, output, aligned=False)


def _score_problems(family: Family, bundle: Bundle, answer: bytes) -> Iterator[str]:
    from scrubgym.pipeline.grading import grade_outputs  # `scrubgym.plugins` needs no Parquet.

    task, private = bundle.task, bundle.private
    assert private is not None
    (result,) = grade_outputs([bundle], lambda _: answer)
    if result.score != 1 or not result.passed:
        yield f"the answer scores {result.score}, and fails {list(result.failed)}"
    if any(_score(family, task, private, output) for output in _NONSENSE):
        yield "an output of nonsense earns a score"
    for agent in family.agents if task.certified else ():
        if agent.role == "reference" and _score(family, task, private, agent.solve(task)) != 1:
            yield f"{agent.name} does not score 1"
        if agent.role == "lazy" and not private.ledger.own_mix:
            score = _score(family, task, private, agent.solve(task))
            if score > MAX_LAZY_SCORE:
                yield f"the lazy agent {agent.name} earns {score:.2f}"


def _environment_problems(family: Family, task: Task, private: Private) -> Iterator[str]:
    action_type = family.environment.action_type
    env = family.environment(lambda _: Bundle(task, private))
    for name in ("example", "forfeit"):
        if (action := getattr(action_type, name, None)) is not None:
            env.reset().model_dump_json()
            env.step(action).text()
            graded = _score(family, task, private, env.output())
            if env.score() != graded:
                yield f"after the {name}, the environment scores {env.score()} and grading {graded}"
    if task.certified:
        env.reset()
        for action in play(family.environment, family.reference, task).actions:
            env.step(action)
        if env.score() != 1:
            yield f"the environment scores the reference solver {env.score()}"


def _score(family: Family, task: Task, private: Private, output: bytes | None) -> float:
    try:
        return 0 if output is None else family.count(task, private, output).score
    except UnreadableError:
        return 0
