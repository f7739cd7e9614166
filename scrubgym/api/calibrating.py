"""Finding the level at which an agent passes half of its tasks."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.core.environment import ActionSet
    from scrubgym.core.results import Result
    from scrubgym.pipeline.calibrating import Calibration
    from scrubgym.pipeline.external_agents import AnyAgent
    from scrubgym.sandbox.code import Sandbox


def calibrate(
    recipe: PathLike,
    agent: "AnyAgent",
    *,
    task: str | None = None,
    episodes: int = 24,
    precision: float = 0.75,
    max_level: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    out: PathLike | None = None,
    name: str | None = None,
    workers: int | None = None,
    actions: "ActionSet" = "default",
    sandbox: "Sandbox | str | None" = None,
) -> "Calibration":
    """Find the level at which an agent passes half of a recipe's tasks, with a 95% interval.

    `task` is a name or a family, and by default the recipe's first task that has levels. It plays
    at most `episodes`, at levels up to `max_level`, and stops sooner once the interval is within
    `precision` levels to either side. `seed` fixes the tasks, and `split` is by default the first.
    The folder `out`, which must be new or empty, gets each output and transcript, and the result.

    `agent`, `name`, `workers`, `actions` and `sandbox` work as in `run`. The result has `level`,
    `low` and `high`, each of which is None if it lies outside the levels that could be played.
    """
    from scrubgym.core.streams import fresh_random_seed
    from scrubgym.generation.make import check_split
    from scrubgym.pipeline.calibrating import Calibrator, entry_with_levels
    from scrubgym.pipeline.external_agents import check_sandbox_is_used, external_agent
    from scrubgym.recipes.recipe import load_recipe

    for option, number in {
        "episodes": episodes,
        "max_level": max_level,
        "workers": workers,
    }.items():
        if number is not None and number < 1:
            raise ScrubgymError(f"`{option}` must be at least 1, not {number}.")
    if not precision >= 0:
        raise ScrubgymError(f"`precision` must be at least 0, not {precision}.")
    folder = None if out is None else Path(out)
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ScrubgymError(f"{out} exists, and is not an empty folder. Give another --out.")

    loaded = load_recipe(recipe)
    check_split(split, loaded.splits)
    entry = entry_with_levels(loaded, task)
    external = external_agent(agent, actions, sandbox)
    if sandbox is not None:
        check_sandbox_is_used(agent, actions, [entry.spec.env])
    if folder:  # A folder that cannot be made should fail before an episode is paid for.
        folder.mkdir(parents=True, exist_ok=True)
    own_name, at_once = (
        (external, 1) if isinstance(external, str) else (external.name, external.at_once)
    )
    calibrator = Calibrator(
        loaded,
        entry,
        split or next(iter(loaded.splits)),
        fresh_random_seed() if seed is None else seed,
        external,
        name or own_name or "the command",
        folder,
        _print_episode,
    )
    top = min(entry.top_level, max_level or entry.top_level)
    return calibrator.run(top, episodes, precision, workers or at_once)


def _print_episode(result: "Result") -> None:
    outcome = "errored" if result.score is None else "passed" if result.passed else "failed"
    score = "" if result.score is None else f", score {result.score:.3f}"
    reason = "".join(c if c.isprintable() else " " for c in result.reason or "")
    print(f"level {result.level}: {outcome}{score}{reason and f' ({reason})'}", file=sys.stderr)
