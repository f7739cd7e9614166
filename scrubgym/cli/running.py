"""The command `run`."""

import sys
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

import scrubgym
from scrubgym.api.running import IncompleteRun
from scrubgym.cli.options import CorpusPath
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.pipeline.external_agents import AnyAgent

Model = Annotated[str | None, Option(help="The model's name. By default, MODEL_NAME.")]
BaseUrl = Annotated[str | None, Option(help="The endpoint. By default, API_BASE_URL.")]
KeyVariable = Annotated[
    str | None,
    Option(help="The variable that has the key. By default, HF_TOKEN or OPENAI_API_KEY."),
]
RepliesOption = Annotated[
    str | None, Option(help="How the model replies: json (the default), schema or tools.")
]
Temperature = Annotated[float | None, Option(help="By default, the endpoint's own.")]
MaxTokens = Annotated[int | None, Option(help="For one reply. By default, the endpoint's own.")]
ContextChars = Annotated[int | None, Option(help="The most characters to send in one request.")]
Timeout = Annotated[float | None, Option(help="Seconds for one reply, or one run of the command.")]
Retries = Annotated[int | None, Option(help="How often to send a failed request again.")]


def run(
    corpus: CorpusPath,
    out: Annotated[Path, Option(help="The folder of outputs to write.")],
    agent: Annotated[
        str | None, Option(help="llm, MODULE:CALLABLE, or a name from `scrubgym list agents`.")
    ] = None,
    agent_command: Annotated[
        str | None, Option(metavar="CMD", help="A shell command to run in each task's folder.")
    ] = None,
    name: Annotated[str | None, Option(help="What results call this run.")] = None,
    limit: Annotated[int | None, Option(help="Play only this many tasks.")] = None,
    split: Annotated[str | None, Option(help="Play only this split.")] = None,
    repeats: Annotated[int, Option(help="Play each task this many times.")] = 1,
    restart: Annotated[bool, Option("--restart", help="Throw finished episodes away.")] = False,
    workers: Annotated[int | None, Option(help="Episodes to play at once.")] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    key_variable: KeyVariable = None,
    replies: RepliesOption = None,
    temperature: Temperature = None,
    max_tokens: MaxTokens = None,
    context_chars: ContextChars = None,
    timeout: Timeout = None,
    retries: Retries = None,
) -> None:
    """Run a built-in agent, a model, a function or a program on the tasks of a corpus."""
    options = model_options(locals())
    try:
        scrubgym.run(
            corpus,
            _agent(agent, agent_command, options),
            out,
            name=name,
            limit=limit,
            split=split,
            repeats=repeats,
            restart=restart,
            workers=workers,
        )
    except IncompleteRun as error:
        print(f"error: {error}", file=sys.stderr)
        raise Exit(1) from None
    from scrubgym.cli import printing
    from scrubgym.corpus.outputs import Outputs

    printing.outputs(Outputs.open(out), out)


def model_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the command's arguments that were given and that match a field of `LLM`."""
    names = (field.name for field in fields(scrubgym.LLM))
    return {name: arguments[name] for name in names if arguments[name] is not None}


def _agent(agent: str | None, command: str | None, options: dict[str, Any]) -> "AnyAgent":
    if (agent is None) == (command is None):
        raise ScrubgymError("Give one of --agent and --agent-command.")
    if agent == "llm":
        return scrubgym.LLM(**options)
    if stray := [name for name in options if agent or name != "timeout"]:
        also = " and --agent-command" * (stray[0] == "timeout")
        raise ScrubgymError(f"--{stray[0].replace('_', '-')} is only for --agent llm{also}.")
    return scrubgym.Command(command or "", **options) if agent is None else agent
