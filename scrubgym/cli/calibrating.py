"""The command `calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scrubgym
from scrubgym.cli import running
from scrubgym.cli.options import Actions, AsJson, SandboxName


def calibrate(
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="A recipe file, or a built-in recipe's name.")
    ],
    agent: running.Agent = None,
    agent_command: running.AgentCommand = None,
    task: Annotated[
        str | None, Option(help="A task's name or family. By default, the first with levels.")
    ] = None,
    episodes: Annotated[int, Option(help="The most episodes to play.")] = 24,
    precision: Annotated[
        float, Option(help="Stop once the interval is within this many levels either way.")
    ] = 0.75,
    max_level: Annotated[int | None, Option(help="The highest level to play.")] = None,
    seed: Annotated[int | None, Option(help="Fixes the tasks. By default, a fresh one.")] = None,
    split: Annotated[str | None, Option(help="By default, the recipe's first.")] = None,
    out: Annotated[Path | None, Option(help="A folder for the outputs and transcripts.")] = None,
    as_json: AsJson = False,
    name: Annotated[str | None, Option(help="What the result calls this agent.")] = None,
    workers: Annotated[int | None, Option(help="Episodes to play at once.")] = None,
    model: running.Model = None,
    base_url: running.BaseUrl = None,
    key_variable: running.KeyVariable = None,
    replies: running.RepliesOption = None,
    temperature: running.Temperature = None,
    max_tokens: running.MaxTokens = None,
    context_chars: running.ContextChars = None,
    timeout: running.Timeout = None,
    retries: running.Retries = None,
    hide_breaches: running.HideBreaches = None,
    actions: Actions = None,
    sandbox: SandboxName = None,
    sandbox_read: running.SandboxRead = None,
    sandbox_env: running.SandboxEnv = None,
    sandbox_network: running.SandboxNetwork = False,
) -> None:
    """Find the level at which an agent passes half of a recipe's tasks."""
    chosen, code_options = running.agent_options(locals())
    found = scrubgym.calibrate(
        recipe,
        chosen,
        task=task,
        episodes=episodes,
        precision=precision,
        max_level=max_level,
        seed=seed,
        split=split,
        out=out,
        name=name,
        workers=workers,
        **code_options,
    )
    if as_json:
        print(found.model_dump_json(indent=2))
    else:
        from scrubgym.cli import printing

        printing.calibration(found)
