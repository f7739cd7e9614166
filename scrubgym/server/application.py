"""The ASGI app, which serves each environment under its name and one of them also at the root."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import family_of
from scrubgym.sandbox.code import check_sandbox
from scrubgym.server.flat import flat_routes
from scrubgym.server.mcp import mcp_routes
from scrubgym.server.metadata import about_routes
from scrubgym.server.middleware import Guard
from scrubgym.server.provider import TaskProvider
from scrubgym.server.service import Service
from scrubgym.server.sessions import Sessions
from scrubgym.server.settings import ServerSettings
from scrubgym.server.sockets import socket_routes
from scrubgym.server.web import web_routes

_ROUTES = (flat_routes, about_routes, socket_routes, mcp_routes, web_routes)


def create_app(settings: ServerSettings, sessions: Sessions | None = None) -> FastAPI:
    provider = TaskProvider(settings)
    root = settings.env or next(iter(provider.sources))
    family_of(root)
    if root not in provider.sources:
        raise ScrubgymError(f"There is no {root} task here, only {', '.join(provider.sources)}.")
    if settings.actions == "code":
        check_sandbox(settings.sandbox)
    if sessions is None:
        sessions = Sessions(settings.max_sessions, settings.idle_timeout)
    services = {env: Service(env, settings, provider, sessions) for env in provider.sources}

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if settings.corpus is None:
            provider.draw_pool.warm()
        yield
        sessions.stop_episodes()
        provider.draw_pool.stop()

    app = _app_of(services[root], lifespan=lifespan)
    for env, service in services.items():
        app.mount(f"/{env}", _app_of(service))
    return app


def _app_of(service: Service, **options: Any) -> FastAPI:
    """Build one environment's app.

    A router would not do, since OpenEnv looks for `/openapi.json` under each prefix.
    """
    app = FastAPI(
        title=f"scrubgym-{service.env}",
        description=service.family.description,
        version=version("scrubgym"),
        **options,
    )
    app.add_middleware(
        Guard, token=service.settings.token, allowed_origins=service.settings.origins
    )
    for routes in _ROUTES:
        app.include_router(routes(service))
    return app
