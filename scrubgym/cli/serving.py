"""The command `serve`."""

from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

import scrubgym
from scrubgym.cli.options import Actions, SandboxName


def serve(
    env: Annotated[str | None, Option(help="The family that is also served at the root.")] = None,
    recipe: Annotated[str | None, Option(help="Draw tasks from this recipe.")] = None,
    corpus: Annotated[Path | None, Option(help="Pick tasks from this corpus.")] = None,
    split: Annotated[str | None, Option(help="Keep to one split.")] = None,
    host: str = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes a free one.")] = 7860,
    benchmark: Annotated[
        bool,
        Option("--benchmark", help="Sealed, with sessions, no custom tasks, and no task twice."),
    ] = False,
    hide_breaches: Annotated[
        bool, Option("--hide-breaches", help="Do not show where a table breaks its rules.")
    ] = False,
    allow_origins: Annotated[
        str | None, Option(help="Other sites whose pages may use MCP and sockets, with commas.")
    ] = None,
    sealed: Annotated[
        bool, Option("--sealed", help="No reward until the end, no chosen seed, no answer shown.")
    ] = False,
    reward: Annotated[
        str | None, Option(help="`progress` (the default), `signed` or `rubric`.")
    ] = None,
    token: Annotated[str | None, Option(help="A bearer token that clients must send.")] = None,
    require_session: Annotated[
        bool, Option("--require-session", help="Refuse a request that has no session_id.")
    ] = False,
    max_sessions: Annotated[int | None, Option(help="By default 512.")] = None,
    idle_timeout: Annotated[
        float | None, Option(help="Seconds until an unused session ends. By default 1800.")
    ] = None,
    ping_timeout: Annotated[
        float | None, Option(help="Seconds that a socket may ignore a ping. By default 600.")
    ] = None,
    processes: Annotated[
        int | None, Option(help="Processes that serve the port, each on a core. By default 1.")
    ] = None,
    workers: Annotated[
        int | None, Option(help="Processes that draw tasks. By default one a core, from 2 to 8.")
    ] = None,
    actions: Actions = None,
    sandbox: SandboxName = None,
) -> None:
    """Serve the environments, and a page to play in, until Ctrl-C."""
    scrubgym.serve(
        env,
        recipe=recipe,
        corpus=corpus,
        split=split,
        host=host,
        port=port,
        sealed=sealed or None,
        reward=cast("Any", reward),
        token=token,
        require_session=require_session or None,
        max_sessions=max_sessions,
        idle_timeout=idle_timeout,
        ping_timeout=ping_timeout,
        processes=processes,
        workers=workers,
        benchmark=benchmark or None,
        hide_breaches=hide_breaches or None,
        allow_origins=allow_origins,
        actions=cast("Any", actions),
        sandbox=cast("Any", sandbox),
    )
