"""A benchmark's folder: its settings, and where its releases, inbox and Dagster instance are."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field

from scrubgym.corpus.folders import write_whole
from scrubgym.errors import ScrubgymError
from scrubgym.recipes.document import Document
from scrubgym.recipes.recipe import built_in_names
from scrubgym.recipes.spec import Name, Spec

SETTINGS = "scrubgym.yaml"
_SCAFFOLD = Path(__file__).parent / "scaffold"
INSTANCE_SETTINGS = _SCAFFOLD / "instance" / "dagster.yaml"

_NULLABLE = BeforeValidator(lambda value: None if value in ("", "null") else value)


class ProjectSettings(Spec):
    project: Annotated[Literal[1], BeforeValidator(int)]
    recipe: str = "starter"
    count: Annotated[int | None, _NULLABLE, Field(ge=1)] = None
    cron: Annotated[str | None, _NULLABLE] = None
    anchors: float = Field(0, ge=0, lt=1)
    baselines: tuple[Name, ...] = ()
    workers: Annotated[int | None, _NULLABLE, Field(ge=1)] = None
    cluster: Annotated[str | None, _NULLABLE] = None


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: ProjectSettings
    own: bool = True
    """False for the per-user default project, which has no settings file."""

    @classmethod
    def open(cls, folder: str | Path) -> "Project":
        if not (path := Path(folder).resolve() / SETTINGS).is_file():
            raise ScrubgymError(f"{folder} has no {SETTINGS}. `scrubgym init` makes a project.")
        return cls(path.parent, Document.read(path).validated(ProjectSettings))

    @classmethod
    def current(cls) -> "Project":
        """Return the project that contains the working folder, or else the per-user default
        project.
        """
        here = Path.cwd()
        for folder in (here, *here.parents):
            if (folder / SETTINGS).is_file():
                return cls.open(folder)
        return cls(
            _chosen_home() or user_data_path("scrubgym"), ProjectSettings(project=1), own=False
        )

    @property
    def recipe(self) -> str:
        name, path = self.settings.recipe, self.folder / self.settings.recipe
        return name if name in built_in_names() and not path.is_file() else str(path)

    @property
    def releases(self) -> Path:
        return self.folder / "releases"

    @property
    def inbox(self) -> Path:
        return self.folder / "inbox"

    @property
    def home(self) -> Path:
        """The Dagster instance's folder."""
        return _chosen_home() or (self.folder / "instance" if self.own else self.folder)


def init_project(folder: Path) -> None:
    files = {
        folder / path.relative_to(_SCAFFOLD).as_posix().removesuffix(".in"): path.read_bytes()
        for path in sorted(_SCAFFOLD.rglob("*"))
        if path.is_file()
    }
    if taken := [path for path in files if path.exists()]:
        raise ScrubgymError(f"{taken[0]} exists, so nothing was written. Give a new folder.")
    for path, data in files.items():
        write_whole(path, data)
    (folder / "inbox").mkdir(exist_ok=True)


def _chosen_home() -> Path | None:
    chosen = os.environ.get("DAGSTER_HOME")
    return Path(chosen).expanduser().resolve() if chosen else None
