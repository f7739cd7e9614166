"""A corpus on disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scrubgym.core.bundle import Bundle, Task, TaskHeader
from scrubgym.corpus import shards
from scrubgym.corpus.folders import is_inside
from scrubgym.corpus.manifest import MANIFEST, Manifest, Shard, checksum, read_stored
from scrubgym.errors import ScrubgymError

PUBLIC, PRIVATE = "public", "private"


@dataclass(frozen=True)
class Corpus:
    """A corpus folder. Every shard is verified against its checksum when it is read."""

    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: str | Path) -> "Corpus":
        folder = Path(path).resolve()
        if not (folder / MANIFEST).is_file():
            raise ScrubgymError(
                f"{path} is not a corpus: it has no {MANIFEST}. `scrubgym build` makes one."
            )
        return cls(folder, read_stored(Manifest, folder / MANIFEST))

    @property
    def has_private(self) -> bool:
        return (self.path / PRIVATE).is_dir()

    def require_private(self, purpose: str) -> None:
        if not self.has_private:
            raise ScrubgymError(f"{self.path} has no {PRIVATE}/ folder, which {purpose} needs.")

    def task_headers(self, shard: Shard) -> list[TaskHeader]:
        return shards.read_headers(self.read(f"{PUBLIC}/{shard.name}"))

    def tasks(self, shard: Shard) -> list[Task]:
        """Return the public halves of a shard's tasks. This never opens `private/`."""
        return shards.read_public(self.read(f"{PUBLIC}/{shard.name}"))

    def bundles(self, shard: Shard) -> list[Bundle]:
        if not self.has_private:
            return [Bundle(task, None) for task in self.tasks(shard)]
        halves = shards.read_private(self.read(f"{PRIVATE}/{shard.name}"))
        return [Bundle(*pair) for pair in zip(self.tasks(shard), halves, strict=True)]

    def __iter__(self) -> Iterator[Bundle]:
        for shard in self.manifest.shards:
            yield from self.bundles(shard)

    def verify(self) -> int:
        """Check every file, and return how many there are. A public copy needs no `private/`."""
        names = [n for n in self.manifest.checksums if self.has_private or n.startswith(PUBLIC)]
        problems = []
        for name in names:
            try:
                self.read(name)
            except ScrubgymError as error:
                problems.append(str(error))
        if problems:
            raise ScrubgymError("\n".join(problems))
        return len(names)

    def read(self, name: str) -> bytes:
        """Read a file by its path within the corpus, and verify its checksum."""
        path = self.path / name
        if not is_inside(name):
            raise ScrubgymError(f"The manifest of {self.path} names {name}, which is outside it.")
        try:
            data = path.read_bytes()
        except OSError as error:
            raise ScrubgymError(f"Cannot read {path}: {error.strerror}.") from None
        if checksum(data) != self.manifest.checksums.get(name):
            raise ScrubgymError(f"{path} is damaged: its checksum is not the manifest's.")
        return data
