"""The model of `manifest.json`, which lists a corpus's contents.

It is public, and holds no dates or paths.
"""

import hashlib
import json
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from scrubgym.core.bundle import Difficulty
from scrubgym.errors import ScrubgymError, explain

MANIFEST = "manifest.json"
FORMAT = 1


class StoredFile(BaseModel):
    model_config = ConfigDict(frozen=True)


class TaskName(StoredFile):
    name: str
    env: str
    difficulty: Difficulty
    level: int | None = None
    aliases: tuple[str, ...] = ()
    description: str = ""
    certified: bool = True
    """This is False for real errors, which the reference solver has not been shown to repair."""


class Shard(StoredFile):
    """A pair of files of this name, in `public/` and `private/`, whose rows correspond."""

    name: str
    split: str
    tasks: int
    anchor: bool = False
    """Whether its tasks carry over from release to release."""


class Usage(StoredFile):
    tasks: int
    """The number of tasks that have this corruption."""
    faults: int
    redraws: int
    """The number of draws discarded because the reference solver did not repair its faults."""


class Manifest(StoredFile):
    format: Literal[1] = 1
    name: str
    release: str | None = None
    """The name of the release, if the corpus is one. A release is never replaced."""
    anchors_from: str | None = None
    """The earlier release from which the anchor shards were copied."""
    recipe_fingerprint: str
    secret_hash: str
    guessable: bool
    """Whether the random seed was chosen by hand, so that guessing it gives away the answers."""
    libraries: dict[str, str]
    tasks: tuple[TaskName, ...]
    counts: dict[str, dict[str, int]]
    """The number of tasks, by task name and then by split."""
    corruptions: dict[str, Usage]
    shards: tuple[Shard, ...]
    checksums: dict[str, str]
    """The SHA-256 of each file, by its path within the corpus."""

    @property
    def size(self) -> int:
        return sum(shard.tasks for shard in self.shards)

    @property
    def uncertified(self) -> int:
        names = (task.name for task in self.tasks if not task.certified)
        return sum(sum(self.counts[name].values()) for name in names)

    @property
    def fingerprint(self) -> str:
        return checksum(json.dumps(self.checksums, sort_keys=True).encode())


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def secret_hash(random_seed: int) -> str:
    """Hash the seed with a prefix, since its bare hash is the key of every task's random stream."""
    return checksum(f"scrubgym secret {random_seed}".encode())


M = TypeVar("M", bound=BaseModel)


def read_stored(model: type[M], path: Path) -> M:
    """Read one of our JSON files, with a plain message if it is damaged or from a newer release."""
    try:
        data = json.loads(path.read_bytes())
        if (version := data["format"]) > FORMAT:
            raise ScrubgymError(
                f"{path} has format version {version}, and this scrubgym reads up to {FORMAT}. "
                "Upgrade scrubgym."
            )
        return model.model_validate(data)
    except ValidationError as error:
        raise ScrubgymError(f"{path} is damaged: {explain(error, model.model_fields)}") from None
    except (ValueError, KeyError, TypeError):
        raise ScrubgymError(f"{path} is damaged, or scrubgym did not write it.") from None
