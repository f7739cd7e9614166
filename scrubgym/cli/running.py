"""The command `run`."""

import sys
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

import scrubgym
from scrubgym.api.running import IncompleteRun
from scrubgym.cli.options import Actions, CorpusPath, SandboxName
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.pipeline.external_agents import AnyAgent
    from scrubgym.sandbox.code import Sandbox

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
Agent = Annotated[
    str | None, Option(help="llm, MODULE:CALLABLE, or a name from `scrubgym list agents`.")
]
AgentCommand = Annotated[
    str | None, Option(metavar="CMD", help="A shell command to run in each task's folder.")
]
SandboxRead = Annotated[
    list[Path] | None, Option(metavar="PATH", help="Let the sandbox read this. Repeat for more.")
]
SandboxEnv = Annotated[
    list[str] | None, Option(metavar="NAME", help="Pass this variable in. Repeat for more.")
]
SandboxNetwork = Annotated[
    bool, Option("--sandbox-network", help="Let the sandbox use this machine's network.")
]
HideBreaches = Annotated[
    bool | None,
    Option("--hide-breaches", help="Do not show the model where a table breaks its rules."),
]


def run(
    corpus: CorpusPath,
    out: Annotated[Path, Option(help="The folder of outputs to write.")],
    agent: Agent = None,
    agent_command: AgentCommand = None,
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
    hide_breaches: HideBreaches = None,
    actions: Actions = None,
    sandbox: SandboxName = None,
    sandbox_read: SandboxRead = None,
    sandbox_env: SandboxEnv = None,
    sandbox_network: SandboxNetwork = False,
) -> None:
    """Run a built-in agent, a model, a function or a program on the tasks of a corpus."""
    chosen, code_options = agent_options(locals())
    try:
        scrubgym.run(
            corpus,
            chosen,
            out,
            name=name,
            limit=limit,
            split=split,
            repeats=repeats,
            restart=restart,
            workers=workers,
            **code_options,
        )
    except IncompleteRun as error:
        print(f"error: {error}", file=sys.stderr)
        raise Exit(1) from None
    from scrubgym.cli import printing
    from scrubgym.corpus.outputs import Outputs

    printing.outputs(Outputs.open(out), out)


def agent_options(arguments: Mapping[str, Any]) -> tuple["AnyAgent", dict[str, Any]]:
    """Return the agent that a command's arguments describe, and its `actions` and `sandbox`."""
    agent = _agent(arguments["agent"], arguments["agent_command"], model_options(arguments))
    return agent, {"actions": arguments["actions"] or "default", "sandbox": _sandbox(arguments)}


def _sandbox(arguments: Mapping[str, Any]) -> "Sandbox | str | None":
    kind: str | None = arguments["sandbox"]
    shared = {
        "read_only": arguments["sandbox_read"] or (),
        "variables": arguments["sandbox_env"] or (),
        "network": arguments["sandbox_network"],
    }
    if not any(shared.values()):
        return kind
    if kind != "bubblewrap":
        raise ScrubgymError(
            "--sandbox-read, --sandbox-env and --sandbox-network need --sandbox bubblewrap."
        )
    return scrubgym.Sandbox("bubblewrap", **shared)


def model_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the command's arguments that were given and that match a field of `LLM`."""
    names = (field.name for field in fields(scrubgym.LLM))
    return {name: arguments[name] for name in names if arguments.get(name) is not None}


def _agent(agent: str | None, command: str | None, options: dict[str, Any]) -> "AnyAgent":
    if (agent is None) == (command is None):
        raise ScrubgymError("Give one of --agent and --agent-command.")
    if agent == "llm":
        return scrubgym.LLM(**options)
    if stray := [name for name in options if agent or name != "timeout"]:
        also = " and --agent-command" * (stray[0] == "timeout")
        raise ScrubgymError(f"--{stray[0].replace('_', '-')} is only for --agent llm{also}.")
    return scrubgym.Command(command or "", **options) if agent is None else agent
