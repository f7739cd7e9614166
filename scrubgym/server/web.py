"""The page at `/web`. It plays through the flat routes, and a few of its own."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from scrubgym.server.encoding import Json, body_of, response
from scrubgym.server.flat import reply, start
from scrubgym.server.service import Service
from scrubgym.server.sessions import ServedEpisode
from scrubgym.server.views import review_of

_FOLDER = Path(__file__).with_name("page")
_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'"}


def web_routes(service: Service) -> APIRouter:
    router, files = APIRouter(include_in_schema=False), StaticFiles(directory=_FOLDER)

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

    @router.get("/web/view")
    async def view(session_id: str) -> Response:
        session = service.sessions.find(service.env, session_id)
        reviewed = session.transport == "page" and not service.settings.sealed

        def look(episode: ServedEpisode) -> Json:
            bundle, output = episode.bundles[-1], episode.environment.output()
            over = episode.environment.state.done and len(episode.bundles) == 1
            return {
                "sheets": service.family.view.tables(bundle.task, output),
                "guides": service.family.view.guides,
                "example": service.environment.action_type.example,
                "review": review_of(bundle, output) if reviewed and over else None,
            }

        return response(await service.read(session, look, slow=True))

    @router.get("/web/family.js")
    async def script() -> Response:
        path = service.family.view.script or _FOLDER / "controls.js"
        return FileResponse(path, media_type="text/javascript")

    @router.get("/web/{name}")
    async def asset(name: str, request: Request) -> Response:
        return await files.get_response(name, request.scope)

    return router
