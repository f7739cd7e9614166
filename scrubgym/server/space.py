"""Exporting the server as a folder that `openenv push` turns into a Hugging Face Space."""

import json
import shutil
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from scrubgym.core.families import ENTRY_POINTS
from scrubgym.core.installation import PACKAGE, PYTHON, pinned_requirements
from scrubgym.corpus.folders import staged
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import family_of

_TEMPLATES = Path(__file__).with_name("space_files")


def export_space(env: str, out: Path) -> None:
    """Write the folder.

    It holds a copy of this package, so the Space runs the code that exported it.
    """
    family, installed = family_of(env), distribution("scrubgym")
    built_in = installed.entry_points.select(group=ENTRY_POINTS)
    if env not in built_in.names:
        raise ScrubgymError(f"A Space holds scrubgym alone, and {env} is from {family.package}.")
    values = {
        "env": env,
        "description": family.description,
        "families": "\n".join(f'{entry.name} = "{entry.value}"' for entry in built_in),
        "version": installed.version,
        "python": PYTHON,
        "dependencies": json.dumps(pinned_requirements(), indent=4),
    }
    with staged(out, ours=lambda _: ()) as folder:
        for template in _TEMPLATES.glob("*.in"):
            text = Template(template.read_text("utf-8")).substitute(values)
            (folder / template.stem).write_text(text, "utf-8", newline="\n")
        (folder / "LICENSE").write_text(installed.read_text("licenses/LICENSE") or "", "utf-8")
        unwanted = shutil.ignore_patterns("__pycache__", ".*.staging")
        shutil.copytree(PACKAGE, folder / "scrubgym", ignore=unwanted)
