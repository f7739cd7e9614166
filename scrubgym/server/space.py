"""Exporting the server as a folder that `openenv push` turns into a Hugging Face Space."""

import json
import re
import shutil
import sys
from importlib.metadata import distribution, version
from pathlib import Path
from string import Template

from scrubgym.core.families import ENTRY_POINTS
from scrubgym.corpus.folders import staged
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import family_of

_TEMPLATES = Path(__file__).with_name("space_files")
_PACKAGE = Path(__file__).parent.parent
_REQUIREMENT = re.compile(r"([\w.-]+)(\[.*?\])?")


def export_space(env: str, out: Path) -> None:
    """Write the folder.

    It holds a copy of this package, so the Space runs the code that exported it.
    """
    family, installed = family_of(env), distribution("scrubgym")
    built_in = installed.entry_points.select(group=ENTRY_POINTS)
    if env not in built_in.names:
        raise ScrubgymError(f"A Space holds scrubgym alone, and {env} is from {family.package}.")
    needed = [line for line in installed.requires or () if "extra ==" not in line]
    values = {
        "env": env,
        "description": family.description,
        "families": "\n".join(f'{entry.name} = "{entry.value}"' for entry in built_in),
        "version": installed.version,
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "dependencies": json.dumps(list(map(_pinned, needed)), indent=4),
    }
    with staged(out, ours=lambda _: ()) as folder:
        for template in _TEMPLATES.glob("*.in"):
            text = Template(template.read_text("utf-8")).substitute(values)
            (folder / template.stem).write_text(text, "utf-8", newline="\n")
        (folder / "LICENSE").write_text(installed.read_text("licenses/LICENSE") or "", "utf-8")
        unwanted = shutil.ignore_patterns("__pycache__", ".*.staging")
        shutil.copytree(_PACKAGE, folder / "scrubgym", ignore=unwanted)


def _pinned(requirement: str) -> str:
    """Pin requirements to the installed versions, since Faker's and NumPy's affect a seed's
    task.
    """
    match = _REQUIREMENT.match(requirement)
    assert match
    return f"{match[0]}=={version(match[1]).partition('+')[0]}"
