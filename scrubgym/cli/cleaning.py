"""The command `clean`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scrubgym
from scrubgym.api.cleaning import log_path, script_path, transcript_path
from scrubgym.cli import running
from scrubgym.cli.drafting import Dates, Decimal, Delimiter, Encoding, HeaderRow, Quotes
from scrubgym.cli.options import Actions, SandboxName

_MAX_RULES_SHOWN = 10


def clean(
    file: Annotated[Path, Argument(metavar="FILE", help="A dirty table. It is never changed.")],
    out: Annotated[Path, Option(help="The cleaned copy to write, as CSV.")],
    agent: Annotated[
        str | None, Option(metavar="NAME", help="A built-in one, `llm` or `module:callable`.")
    ] = None,
    recipe: Annotated[
        Path | None, Option(help="Take the rules from this, instead of drafting them.")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="Which table or sheet, if there are several.")
    ] = None,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    quoting: Quotes = None,
    header_row: HeaderRow = None,
    force: Annotated[bool, Option("--force", help="Replace the copy and its records.")] = False,
    agent_command: running.AgentCommand = None,
    name: Annotated[str | None, Option(help="What the log calls the agent.")] = None,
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
    """Have an agent clean a copy of a table, and log every change."""
    chosen, code_options = running.agent_options(locals())
    log = scrubgym.clean(
        file,
        chosen,
        out,
        recipe=recipe,
        table=table,
        dates=dates,
        decimal=decimal,
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
        header_row=header_row,
        force=force,
        name=name,
        **code_options,
    )
    print(
        f"Cells changed: {len(log.changes):,}. Rows dropped: {len(log.dropped):,} of {log.rows:,}."
    )
    for broken in log.still_broken[:_MAX_RULES_SHOWN]:
        rows = len(broken.lines)
        print(f"Still broken in {rows:,} row{'s' * (rows > 1)}: {broken.rule}.")
    if (more := len(log.still_broken) - _MAX_RULES_SHOWN) > 0:
        print(f"... and {more} more rules.")
    if transcript_path(out).exists():
        script = f", and the code in {script_path(out) / 'clean.sh'}" * (actions == "code")
        print(f"The transcript is in {transcript_path(out)}{script}.")
    print(f"Wrote {out}. Nothing has scored it, so read {log_path(out)} before you use it.")
