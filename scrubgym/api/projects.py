"""A benchmark project and its Dagster UI."""

from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike

if TYPE_CHECKING:
    from scrubgym.definitions.jobs import Definitions


def init(folder: PathLike) -> Path:
    """Write a benchmark project: a recipe, its settings, and a Dagster workspace and instance."""
    from scrubgym.pipeline.project import init_project

    init_project(Path(folder))
    return Path(folder)


def ui(project: PathLike | None = None, *, host: str = "127.0.0.1", port: int = 3000) -> None:
    """Run Dagster's webserver and daemon on a project, or the current one, until stopped."""
    from scrubgym.definitions.instance import serve_ui
    from scrubgym.pipeline.project import Project

    serve_ui(Project.current() if project is None else Project.open(project), host, port)


def dagster_definitions(project: PathLike) -> "Definitions":
    """A project's assets, checks, jobs, schedule and sensors, for `Definitions.merge`."""
    from scrubgym.definitions.jobs import definitions
    from scrubgym.pipeline.project import Project

    return definitions(Project.open(project))
