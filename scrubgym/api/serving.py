"""Serving the environments over HTTP and WebSockets."""

from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike

if TYPE_CHECKING:
    from scrubgym.core.environment import ActionSet, RewardKind
    from scrubgym.sandbox.code import SandboxKind


def serve(
    env: str | None = None,
    *,
    recipe: PathLike | None = None,
    corpus: PathLike | None = None,
    split: str | None = None,
    host: str = "127.0.0.1",
    port: int = 7860,
    sealed: bool | None = None,
    reward: "RewardKind | None" = None,
    token: str | None = None,
    require_session: bool | None = None,
    max_sessions: int | None = None,
    idle_timeout: float | None = None,
    ping_timeout: float | None = None,
    workers: int | None = None,
    benchmark: bool | None = None,
    hide_breaches: bool | None = None,
    allow_origins: str | None = None,
    actions: "ActionSet | None" = None,
    sandbox: "SandboxKind | None" = None,
    processes: int | None = None,
) -> None:
    """Serve every environment that has tasks at `host` and `port`, until interrupted.

    `env` is also served at the root. `recipe`, `corpus`, `split`, `sealed` and `reward` work as in
    `make`. `token` is a bearer token that clients must send. `require_session` refuses a request
    that names no session, and `max_sessions` limits how many are open. A session ends after
    `idle_timeout` seconds without a request, or when its socket has not responded for
    `ping_timeout` seconds. `processes` is the number of processes that serve the port, and
    `workers` of those that generate tasks. With `actions="code"` every environment is played by
    code, in a sandbox of the kind `sandbox`.

    `benchmark` implies `sealed` and `require_session`. It also refuses every reset option that
    changes a task, and serves no task twice. `hide_breaches` is as for `make`. `allow_origins`
    lists, with commas, the other sites whose pages may use MCP and the sockets.

    An argument left as None is read from its environment variable, such as SCRUBGYM_MAX_SESSIONS.
    """
    from scrubgym.server.listening import listen
    from scrubgym.server.settings import ServerSettings

    settings = ServerSettings.of(
        env=env,
        recipe=None if recipe is None else str(recipe),
        corpus=None if corpus is None else str(corpus),
        split=split,
        sealed=sealed,
        reward=reward,
        token=token,
        require_session=require_session,
        max_sessions=max_sessions,
        idle_timeout=idle_timeout,
        ping_timeout=ping_timeout,
        workers=workers,
        benchmark=benchmark,
        hide_breaches=hide_breaches,
        allow_origins=allow_origins,
        actions=actions,
        sandbox=sandbox,
        processes=processes,
    )
    listen(settings, host, port)
