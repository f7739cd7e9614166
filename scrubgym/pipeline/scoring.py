"""Grading one output in this process, quickly enough to be a trainer's reward function."""

from functools import lru_cache
from pathlib import Path

from scrubgym.core.bundle import Bundle
from scrubgym.core.results import Result
from scrubgym.corpus.cache import BundleCache
from scrubgym.corpus.corpus import PRIVATE, Corpus
from scrubgym.corpus.manifest import MANIFEST
from scrubgym.corpus.outputs import check_size, read_output
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.expectations.direct import Validation, validate_directly
from scrubgym.pipeline.grading import Suites, grade_outputs, validate_in_batches


def score_output(folder: Path, task_id: str, output: bytes | Path | None) -> Result:
    """Return the result that `evaluate` would give this task for this output."""
    corpus, bundles = _opened(folder.resolve(), _stamp(folder))
    corpus.require_private("scoring")
    if (place := bundles.places.get(task_id)) is None:
        hint = suggest(task_id, bundles.places)
        raise ScrubgymError(f"{folder} has no task with the id {task_id!r}. {hint}")
    anchor = next(shard.anchor for shard in corpus.manifest.shards if shard.name == place.shard)
    return score_bundle(bundles.bundle(place), output).model_copy(update={"anchor": anchor})


def score_bundle(bundle: Bundle, output: bytes | Path | None) -> Result:
    """Grade one output of a task that has its private half."""

    def read(_: Bundle) -> bytes | None:
        if isinstance(output, Path):
            return read_output(output, bundle.task)
        check_size(len(output or b""), bundle.task)
        return output

    return grade_outputs([bundle], read, validate=_validate)[0]


def _validate(tasks: Suites) -> list[Validation]:
    return [validate_directly(*task) or validate_in_batches([task])[0] for task in tasks]


def _stamp(folder: Path) -> tuple[int, int, bool] | None:
    """What changes when a corpus is built again in the same place, or gains its private half."""
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return None  # Opening the corpus says what is wrong.
    return status.st_ino, status.st_mtime_ns, (folder / PRIVATE).is_dir()


@lru_cache(maxsize=4)
def _opened(folder: Path, _: object) -> tuple[Corpus, BundleCache]:
    corpus = Corpus.open(folder)
    return corpus, BundleCache(corpus, None)
