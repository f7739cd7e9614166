"""The tools `act` and `new_task`, as MCP calls them and as OpenEnv's tool actions do."""

from pydantic_core import to_json

from scrubgym.errors import suggest
from scrubgym.server.encoding import Json, an_object
from scrubgym.server.errors import RequestError
from scrubgym.server.service import Service
from scrubgym.server.sessions import Session


class UnknownTool(RequestError):
    pass


def listed(service: Service, session: Session | None) -> list[Json]:
    act = {
        "name": "act",
        "description": "Take one action in the current task, as its brief describes.",
        "inputSchema": service.environment.action_type.model_json_schema(),
    }
    new_task = {
        "name": "new_task",
        "description": "Start a task, and read its brief. "
        f"The names are: {', '.join(task.name for task in service.tasks)}.",
        "inputSchema": service.reset_schema(),
    }
    return [act, new_task] if _may_start(session) else [act]


def _may_start(session: Session | None) -> bool:
    """Whether `new_task` is allowed.

    If a trainer resets over `/ws`, its agent must not swap the task for an easier one.
    """
    return session is None or not session.reset_by_trainer


async def call(service: Service, session: Session, name: object, given: object) -> Json:
    """Return an MCP tool result. A refused action is a result too, which the model reads."""
    arguments = an_object(given, "`arguments`")
    names = ["act", "new_task"] if _may_start(session) else ["act"]
    if name not in names:
        raise UnknownTool(f"There is no tool {name!r:.60}. {suggest(name, names)}")
    try:
        observation = await (
            service.step(session, arguments, len(to_json(arguments)))
            if name == "act"
            else service.reset(session, arguments)
        )
    except RequestError as refusal:
        text, meta, failed = str(refusal), {"step_count": refusal.step_count}, True
    else:
        # The model reads `content`. `_meta` is for the program around it.
        meta = observation.model_dump(include={"step_count", "reward", "done", "score"})
        text, failed = observation.text(), False
    return {"content": [{"type": "text", "text": text}], "isError": failed, "_meta": meta}


def is_tool_step(action: Json) -> bool:
    """Whether a step is OpenEnv's `ListToolsAction` or `CallToolAction`."""
    return action.get("type") in ("list_tools", "call_tool")


async def step(service: Service, session: Session, action: Json) -> Json:
    """Return the step result that OpenEnv expects. Listing the tools uses up no step."""
    if action["type"] == "list_tools":
        tools = [
            {"name": t["name"], "description": t["description"], "input_schema": t["inputSchema"]}
            for t in listed(service, session)
        ]
        return {"observation": {"tools": tools}, "reward": None, "done": False}
    name, result, error = action.get("tool_name"), None, None
    try:
        result = await call(service, session, name, action.get("arguments"))
        if result["isError"]:
            error = {"error_type": "invalid_args", "message": result["content"][0]["text"]}
    except UnknownTool as refusal:
        error = {"error_type": "tool_not_found", "message": str(refusal)}
    meta = result["_meta"] if result else {}
    observation = {"tool_name": str(name), "result": result, "error": error}
    return {
        "observation": observation,
        "reward": meta.get("reward"),
        "done": meta.get("done", False),
    }
