"""The routes that play an episode over plain HTTP. They answer OpenEnv's requests too."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic_core import to_json

from scrubgym.core.environment import Observation
from scrubgym.server import tools
from scrubgym.server.encoding import Json, an_object, body_of, fields_of, response, takes
from scrubgym.server.errors import RequestError, WrongState
from scrubgym.server.provider import BASELINE_SEEDS
from scrubgym.server.service import Service
from scrubgym.server.sessions import ServedEpisode, Session, Transport


def flat_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["episodes"])
    action_type = service.environment.action_type
    action_schema = action_type.model_json_schema()

    @router.post("/reset", openapi_extra=takes(service.reset_schema(), {"difficulty": "easy"}))
    async def reset(request: Request) -> Response:
        """Start an episode in a new session. The options may also stand in the query."""
        query: Json = {**request.query_params}
        if "kinds" in query:
            query["kinds"] = request.query_params.getlist("kinds")
        session, observation = await start(service, "flat", query | await body_of(request))
        service.sessions.set_latest(session)
        return reply(service, session, observation)

    @router.post("/step", openapi_extra=takes(action_schema, {**action_type.example}))
    async def step(request: Request) -> Response:
        """Take an action, given flat or as `{"action": {...}}`."""
        body = await body_of(request)
        action = an_object(body["action"], "`action`") if "action" in body else body
        session = _session(service, body, action, request.query_params)
        if not tools.is_tool_step(action):
            return await stepped(session, action)
        session.reset_by_trainer = True
        result = await tools.step(service, session, action)
        if result["done"]:
            _retire(service, session)
        return response(result)

    async def stepped(session: Session, action: Json) -> Response:
        observation = await service.step(session, action, len(to_json(action)))
        if observation.done:
            _retire(service, session)
        return reply(service, session, observation)

    if submission := action_type.submission:

        @router.post("/submit")
        async def submit(request: Request) -> Response:
            """Hand in the work as it stands. It is the same as a step that submits."""
            session = _session(service, await body_of(request), request.query_params)
            return await stepped(session, {**submission})

    @router.get("/state")
    async def state(session_id: str | None = None) -> Response:
        """The task, the step count, whether the episode is done, and the rewards so far."""
        session = _session(service, {"session_id": session_id})
        return response({"session_id": session.id, **vars(await service.state(session))})

    @router.post("/grader", openapi_extra=takes({"type": "object"}, {}))
    async def grader(request: Request) -> Response:
        """The episode's score as it stands, from the server's record. Rewards sent are ignored."""
        body = await body_of(request)
        session = _session(service, body, request.query_params, _named_in_steps(body))
        return response({"session_id": session.id, **await service.read(session, _grade)})

    @router.post("/baseline")
    async def baseline() -> Response:
        """Run the `heuristic` agent on a few tasks of each name, and give its mean scores."""
        scores = {
            t.name: await service.provider.baseline(service.env, t.name) for t in service.tasks
        }
        return response(
            {
                "agent": "heuristic",
                "seeds": list(BASELINE_SEEDS),
                "scores": scores,
                "score": sum(scores.values()) / len(scores),
            }
        )

    return router


async def start(
    service: Service, transport: Transport, options: Json
) -> tuple[Session, Observation]:
    """Start an episode.

    A live `session_id` is reused, so that the client does not hold two sessions.
    """
    if session := service.sessions.live(service.env, options.pop("session_id", None)):
        return session, await service.reset(session, options)
    session = service.sessions.open(service.env, transport)
    try:
        return session, await service.reset(session, options)
    except BaseException:
        service.sessions.close(session)
        raise


def reply(service: Service, session: Session, observation: Observation) -> Response:
    """Build the response.

    The observation's fields are repeated at the top level for older clients.
    """
    info: Json = {
        "session_id": session.id,
        "task_id": observation.task_id,
        "step_count": observation.step_count,
        "score": observation.score,
        **observation.extra_info(),
    }
    fields = fields_of(observation)
    return response(b'{%b,"observation":{%b},"info":%b}' % (fields, fields, to_json(info)))


def _retire(service: Service, session: Session) -> None:
    if session.transport in ("flat", "page") and not session.disconnect:
        service.sessions.retire(session)


def _session(service: Service, *places: Any) -> Session:
    """Return the session named by the first of `places` that names one, or else the latest
    session.
    """
    for place in places:
        if (named := place.get("session_id")) not in (None, ""):
            return service.sessions.find(service.env, named)
    if service.settings.require_session:
        raise RequestError("session_id: this server needs the one that /reset gave you.")
    if (latest := service.sessions.latest(service.env)) is None:
        raise WrongState("There is no episode yet. POST /reset first.")
    return service.sessions.find(service.env, latest)


def _named_in_steps(body: Json) -> Json:
    infos = body.get("step_infos")
    named = {
        str(info["session_id"])
        for info in (infos if isinstance(infos, list) else ())
        if isinstance(info, dict) and info.get("session_id")
    }
    if len(named) > 1 and not body.get("session_id"):
        raise RequestError("step_infos: they are of several sessions, and only one can be graded.")
    return {"session_id": named.pop() if named else None}


def _grade(episode: ServedEpisode) -> Json:
    if episode.bundles[0].private is None:
        raise WrongState("This corpus has no private half, so nothing can be scored.")
    if (score := episode.environment.score()) is None:
        raise WrongState("This server is sealed, so an episode has no score until it is done.")
    state = episode.environment.state.model_dump(
        include={"task_id", "task_name", "difficulty", "overrides", "step_count", "done"}
    )
    return {"score": score, **state}
