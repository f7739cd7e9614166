"""Seeds that are a user's own documents, with the user's own schema."""

import codecs
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from scrubgym.documents.schemas import Schema
from scrubgym.documents.strict import OUTPUT_LIMITS, Limits, parse
from scrubgym.documents.values import canonical, leaves
from scrubgym.envs.json_repair.task import JsonSeed
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.seeds.sources import Portion

# These are well below an output's limits, which a seed must meet in any layout or envelope.
EXAMPLE_LIMITS = Limits(kilobytes=64, depth=32, values=2000)
_MIN_LEAVES = 2


@dataclass(frozen=True)
class Examples:
    seeds: Sequence[JsonSeed]
    """The distinct examples, ordered by a hash of their content."""

    def within(self, portion: Portion) -> list[JsonSeed]:
        """Return the examples that one split may use. No example is in two splits."""
        places = [(rank + 0.5) / len(self.seeds) for rank in range(len(self.seeds))]
        inside = [portion.start <= place < portion.end for place in places]
        if not any(inside):
            raise ScrubgymError(
                f"A split gets none of the {len(self.seeds)} distinct examples, and no example "
                "may be in two. Give more examples, or leave out `splits`."
            )
        return [seed for seed, kept in zip(self.seeds, inside, strict=True) if kept]


def load_examples(schema: Path, examples: Sequence[Path]) -> Examples:
    """Load and validate the examples, which are cached until a file changes."""
    with _reading(schema):
        schema_version = (schema, schema.stat().st_mtime_ns)
    versions = []
    for path in examples:
        with _reading(path):
            versions.append((path, path.stat().st_mtime_ns))
    return _load(schema_version, tuple(versions))


def load_answer(path: Path, schema: Path | None) -> JsonSeed:
    """Load the correct document of a pair. With no schema, any document is valid."""
    if schema:
        return load_examples(schema, [path]).seeds[0]
    with _reading(path):
        document = parse(_as_utf8(_bytes_of(path, EXAMPLE_LIMITS)), EXAMPLE_LIMITS)
    return JsonSeed(document, Schema(b"{}"))


def read_broken(path: Path) -> str:
    """Read a fixed broken input. A byte order mark is one of its faults, so it is kept."""
    with _reading(path):
        return _bytes_of(path, EXAMPLE_LIMITS).decode().rstrip("\r\n")


@lru_cache(maxsize=16)
def _load(schema_file: tuple[Path, int], files: tuple[tuple[Path, int], ...]) -> Examples:
    with _reading(schema_file[0]):
        schema = Schema(_as_utf8(_bytes_of(schema_file[0], OUTPUT_LIMITS)))
        schema.check()
    seeds: dict[bytes, JsonSeed] = {}
    for path, _ in files:
        with _reading(path):
            document = parse(_as_utf8(_bytes_of(path, EXAMPLE_LIMITS)), EXAMPLE_LIMITS)
        if violations := schema.violations(document):
            raise ScrubgymError(
                f"{path} does not satisfy {schema_file[0].name} at {violations[0]}."
            )
        if len(leaves(document)) < _MIN_LEAVES:
            raise ScrubgymError(f"{path} is too small: an example needs {_MIN_LEAVES} values.")
        digest = hashlib.sha256(canonical(document).encode()).digest()
        seeds.setdefault(digest, JsonSeed(document, schema))
    return Examples([seeds[digest] for digest in sorted(seeds)])


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ScrubgymError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ScrubgymError(f"Cannot read {path}: save it as UTF-8.") from None
    except UnreadableError as error:
        raise ScrubgymError(f"Cannot read {path}: {error}.") from None


def _bytes_of(path: Path, limits: Limits) -> bytes:
    if path.stat().st_size > limits.size:
        raise UnreadableError(f"it is larger than the limit of {limits.kilobytes:,} KB")
    return path.read_bytes()


def _as_utf8(data: bytes) -> bytes:
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if marked else "utf-8-sig").encode()
