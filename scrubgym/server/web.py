"""The page at `/web`, and the routes through which it plays."""

from functools import partial
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from pydantic_core import to_json

from scrubgym.generation.code.actions import CodeAction
from scrubgym.server.code_view import CodeView
from scrubgym.server.encoding import Json, an_object, body_of, response
from scrubgym.server.errors import WrongState
from scrubgym.server.flat import reply, start
from scrubgym.server.service import Service
from scrubgym.server.sessions import ServedEpisode, Session
from scrubgym.server.views import view_of

_FOLDER = Path(__file__).with_name("page")
_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'"}


def web_routes(service: Service) -> APIRouter:
    router, files = APIRouter(include_in_schema=False), StaticFiles(directory=_FOLDER)
    shown = service.family.view
    if service.environment.action_type is CodeAction:
        shown = CodeView(shown)

    @router.get("/")
    async def front() -> Response:
        return RedirectResponse("web")

    @router.get("/web")
    async def page(request: Request) -> Response:
        found = await files.get_response("index.html", request.scope)
        found.headers.update(_HEADERS)
        return found

    @router.post("/web/reset")
    async def reset(request: Request) -> Response:
        """Start an episode.

        Unlike `/reset`, this does not change the latest session, which `curl` may use.
        """
        return reply(service, *await start(service, "page", await body_of(request)))

    @router.post("/web/step")
    async def step(request: Request) -> Response:
        """Take an `action`, unless it was meant for another step or its form is wrongly filled."""
        body = await body_of(request)
        session = _page_session(service, body)
        action = an_object(body.get("action"), "`action`")

        def check(episode: ServedEpisode) -> None:
            if body.get("step_count") != episode.step_count:
                raise WrongState("The episode has moved on, perhaps in another tab.")
            task, output = episode.bundles[-1].task, episode.environment.output()
            shown.check(task, output, action)

        await service.read(session, check, slow=True)
        if (await service.step(session, action, len(to_json(action)))).done:
            service.sessions.retire(session)
        return response({})

    @router.post("/web/close")
    async def close(request: Request) -> Response:
        service.sessions.close(_page_session(service, await body_of(request)))
        return response({})

    @router.get("/web/view")
    async def view(session_id: str) -> Response:
        """Everything that the page shows of an episode."""
        session = service.sessions.find(service.env, session_id)
        reviewed = session.transport == "page" and not service.settings.sealed
        look = partial(view_of, shown, reviewed=reviewed)
        return response(await service.read(session, look, slow=True))

    @router.get("/web/family.js")
    async def script() -> Response:
        path = shown.script or _FOLDER / "controls.js"
        return FileResponse(path, media_type="text/javascript")

    @router.get("/web/{name}")
    async def asset(name: str, request: Request) -> Response:
        return await files.get_response(name, request.scope)

    return router


def _page_session(service: Service, body: Json) -> Session:
    session = service.sessions.find(service.env, body.get("session_id"))
    if session.transport != "page":
        raise WrongState("That session was not started on the page.")
    return session
