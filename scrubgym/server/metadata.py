"""The routes that say what is being served."""

from importlib.metadata import version
from typing import get_args

from fastapi import APIRouter, Response

from scrubgym.core.environment import State
from scrubgym.server.encoding import Json, response
from scrubgym.server.service import Service


def about_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["about"])
    action = service.environment.action_type.model_json_schema()

    @router.get("/health")
    async def health() -> Response:
        """Needs no token."""
        sessions = service.sessions
        return response(
            {"status": "healthy", "sessions": len(sessions), "max_sessions": sessions.max_sessions}
        )

    @router.get("/metadata")
    async def metadata() -> Response:
        """Which environment this is, and which others the server has."""
        return response(
            {
                "name": f"scrubgym-{service.env}",
                "description": service.family.description,
                "version": version("scrubgym"),
                "env": service.env,
                "envs": list(service.provider.sources),
                "sealed": service.settings.sealed,
                "benchmark": service.settings.benchmark,
                "reward": service.settings.reward,
                "actions": service.settings.actions if service.family.has_environment else "code",
            }
        )

    @router.get("/schema")
    async def schema() -> Response:
        """The JSON Schemas of an action, an observation and the state."""
        observation, state = _observation_schema(service), State.model_json_schema()
        return response({"action": action, "observation": observation, "state": state})

    @router.get("/tasks")
    async def tasks() -> Response:
        """The names that `reset` takes, and an action's schema. Aliases follow the tasks."""
        listed: list[Json] = [
            {
                "task_id": task.name,
                "name": task.name,
                "aliases": task.aliases,
                "difficulty": task.difficulty,
                "level": task.level,
                "top_level": service.top_level(task.name),
                "description": task.description,
            }
            for task in service.tasks
        ]
        aliases = [
            entry | {"task_id": alias, "alias_of": task.name}
            for task, entry in zip(service.tasks, listed, strict=True)
            for alias in task.aliases
        ]
        return response({"tasks": [*listed, *aliases], "action_schema": action})

    return router


def _observation_schema(service: Service) -> Json:
    _, observation = get_args(getattr(service.environment, "__orig_bases__")[0])  # noqa: B009
    schema: Json = observation.model_json_schema(mode="serialization")
    schema["properties"]["text"] = {"type": "string", "description": "What a model reads."}
    schema["required"].append("text")
    return schema
