"""Unpacks a corpus into a folder for each task, for people and for agents that work on files."""

import json
from collections.abc import Iterator
from pathlib import Path

from scrubgym.core.bundle import Bundle
from scrubgym.core.families import family_info
from scrubgym.core.serial import to_json
from scrubgym.core.task_folder import pretty_json, public_files
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import is_inside, staged
from scrubgym.errors import ScrubgymError


def unpack_corpus(corpus: Corpus, out: Path, *, answers: bool) -> None:
    """Write a folder for each task under `out`, which must be new or empty.

    People work in an unpacked folder, so it is never replaced.
    """
    if answers:
        corpus.require_private("--answers")
    with staged(out, ours=lambda _: ()) as folder:
        for shard in corpus.manifest.shards:
            public = (Bundle(task, None) for task in corpus.tasks(shard))
            for bundle in corpus.bundles(shard) if answers else public:
                for name, data in files_of(bundle):
                    if not is_inside(relative := f"{bundle.task.id}/{name}"):
                        raise ScrubgymError(
                            f"{shard.name} names {relative}, which is outside {out}."
                        )
                    (folder / relative).parent.mkdir(parents=True, exist_ok=True)
                    (folder / relative).write_bytes(data)


def files_of(bundle: Bundle) -> Iterator[tuple[str, bytes]]:
    task, private = bundle.task, bundle.private
    yield from public_files(task).items()
    if private:
        yield from private.files.items()
        yield "ledger.json", pretty_json({"format": 1, **json.loads(to_json(private.ledger))})
        suite = {"name": task.id, "expectations": [vars(rule) for rule in private.suite]}
        yield "grader_suite.json", pretty_json(suite)
        if plain := family_info(task.env).plain_suite(task, private):
            yield "suite.json", pretty_json({"name": task.id, **plain})
