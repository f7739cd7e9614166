"""The public surface as lines of text. `python -m tests.surface` prints it for a release.

Each line is one promise. Adding a name, an option or a field only adds lines, while removing,
moving or newly requiring one takes a line away.
"""

import dataclasses
import enum
import inspect
from importlib import import_module
from importlib.metadata import distribution

import typer
from fastapi.testclient import TestClient
from pydantic import BaseModel

import scrubgym

MODULES = (
    "scrubgym",
    "scrubgym.plugins",
    "scrubgym.trainers.trl",
    "scrubgym.trainers.inspect_ai",
)
ENVS = ("tabular", "sqlite", "json")


def surface():
    return sorted({*names(), *environments(), *commands(), *routes(), *entry_points()})


def names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))


def described(name, item):
    yield name
    if inspect.isclass(item):
        yield from members(name, item)
    if inspect.isfunction(item) or dataclasses.is_dataclass(item):
        yield from parameters(name, item)
    if inspect.isfunction(item) and is_record(returned := item.__annotations__.get("return")):
        yield from (f"{name}().{field}" for field in fields(returned))


def is_record(kind):
    return inspect.isclass(kind) and (dataclasses.is_dataclass(kind) or issubclass(kind, BaseModel))


def fields(kind):
    declared = kind.model_fields if issubclass(kind, BaseModel) else kind.__dataclass_fields__
    properties = [name for name, item in inspect.getmembers(kind) if isinstance(item, property)]
    return [name for name in (*declared, *properties) if not name.startswith(("_", "model_"))]


def members(name, kind):
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member}" for member in kind.__members__)
        return
    if is_record(kind):
        yield from (f"{name}.{field}" for field in fields(kind))
    for base in (base for base in kind.__mro__ if base.__module__.startswith("scrubgym")):
        for member in (member for member in vars(base) if not member.startswith(("_", "model_"))):
            yield f"{name}.{member}"
            if inspect.isfunction(method := getattr(kind, member)):
                yield from parameters(f"{name}.{member}", method)


def parameters(name, function):
    declared = inspect.signature(function).parameters.values()
    for position, parameter in enumerate(declared):
        # No caller can depend on where `**options` stands among the keywords.
        by_name = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        place = "keyword" if by_name else f"position {position}"
        yield f"{name}({parameter.name}) {place}"
        if isinstance(parameter.default, str | int | float | tuple | None):
            yield f"{name}({parameter.name}) defaults to {parameter.default!r}"
    required = [
        parameter.name
        for parameter in declared
        if parameter.default is parameter.empty
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]
    yield f"{name} requires {required}"


def environments():
    for name in ENVS:
        env = scrubgym.make(name)
        observation = env.reset(seed=0)
        yield from members(f"{name} environment", type(env))
        yield from (f"{name} observation.{field}" for field in fields(type(observation)))
        yield from (f"{name} state.{field}" for field in fields(type(env.state)))
        yield from (f"{name} action.{field}" for field in fields(env.action_type))


def commands():
    from scrubgym.cli.commands import app

    for name, command in typer.main.get_command(app).commands.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        yield f"scrubgym {name} requires {[p.name for p in command.params if p.required]}"
        yield from (f"scrubgym {name} argument {n}: {p.name}" for n, p in enumerate(arguments))
        for option in (p for p in command.params if p not in arguments):
            yield from (f"scrubgym {name} {flag}" for flag in option.opts + option.secondary_opts)


def routes():
    from scrubgym.server import app

    with TestClient(app) as client:
        for prefix in ("", *(f"/{name}" for name in ENVS)):
            for path, methods in client.get(f"{prefix}/openapi.json").json()["paths"].items():
                yield from (f"{method.upper()} {prefix}{path}" for method in methods)
            for path in (f"{prefix}/ws", f"{prefix}/mcp"):
                with client.websocket_connect(path):
                    yield f"WebSocket {path}"
            if client.get(f"{prefix}/web").is_success:
                yield f"GET {prefix}/web"


def entry_points():
    for entry in distribution("scrubgym").entry_points:
        entry.load()
        yield f"entry point {entry.group}: {entry.name}"


if __name__ == "__main__":
    print("\n".join(surface()))
