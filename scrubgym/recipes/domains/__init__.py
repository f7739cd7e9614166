"""The built-in domains, one dataset per file. Tasks are made from each dataset's last table."""

from functools import cache
from pathlib import Path

from scrubgym.recipes.dataset import Dataset
from scrubgym.recipes.document import Document

FOLDER = Path(__file__).parent


@cache
def domain_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.glob("*.yaml")))


@cache
def load_domain(name: str) -> Dataset:
    return Document.read(FOLDER / f"{name}.yaml").validated(Dataset)
