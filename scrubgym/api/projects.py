"""A benchmark project and its Dagster UI."""

from pathlib import Path
from typing import TYPE_CHECKING

from scrubgym.api.arguments import PathLike

if TYPE_CHECKING:
    from scrubgym.definitions.jobs import Definitions


def init(folder: PathLike) -> Path:
    """Create a benchmark project in `folder`, and return the folder.

    A project has a recipe, its settings, and a Dagster workspace and instance. If any of those
    files exists, nothing is written and ScrubgymError is raised.
    """
    from scrubgym.pipeline.project import init_project

    init_project(Path(folder))
    return Path(folder)


def ui(project: PathLike | None = None, *, host: str = "127.0.0.1", port: int = 3000) -> None:
    """Run Dagster's webserver and daemon at `host` and `port` until interrupted.

    `project` is a folder made by `init`, by default the current project. This needs the `ui` extra.
    """
    from scrubgym.definitions.instance import serve_ui
    from scrubgym.pipeline.project import Project

    serve_ui(Project.current() if project is None else Project.open(project), host, port)


def dagster_definitions(project: PathLike) -> "Definitions":
    """Return the Dagster assets, checks, jobs, schedule and sensors of the folder `project`.

    Pass the result to `Definitions.merge` to add them to your own Dagster deployment.
    """
    from scrubgym.definitions.jobs import definitions
    from scrubgym.pipeline.project import Project

    return definitions(Project.open(project))
