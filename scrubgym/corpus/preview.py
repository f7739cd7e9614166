"""Samples of a corpus's faults, for its maintainer."""

import csv
import io
from collections.abc import Iterator
from itertools import groupby

from scrubgym.core.bundle import Bundle
from scrubgym.corpus.corpus import Corpus
from scrubgym.tables.task import ANSWER, INPUT

FAULT_COLUMNS = ("task", "corruption", "at", "place", "dirty", "clean")
_MAX_CHARS = 200


def fault_preview(corpus: Corpus) -> Iterator[dict[str, str]]:
    """Yield one fault of each kind, with dirty and clean values, from each name's first task."""
    for bundle in _firsts(corpus):
        faults = bundle.private.ledger.faults() if bundle.private else ()
        for _, (fault, *_) in groupby(faults, lambda fault: fault.kind):
            texts = (fault.dirty, fault.clean) if fault.at else ("(an added row)", None)
            shown = ["null" if text is None else repr(text[:_MAX_CHARS]) for text in texts]
            row = (bundle.task.id, fault.kind, fault.at or "", str(fault.place), *shown)
            yield dict(zip(FAULT_COLUMNS, row, strict=True))


def row_preview(corpus: Corpus, rows: int = 5) -> list[dict[str, str]]:
    """Return dirty rows of the first table task, each followed by the same row of its answer."""
    for bundle in _firsts(corpus):
        if bundle.private and INPUT in bundle.task.files:
            given, answer = (
                {row["_row"]: row for row in csv.DictReader(io.StringIO(data.decode(), newline=""))}
                for data in (bundle.task.files[INPUT], bundle.private.files[ANSWER])
            )
            damaged = {str(fault.place): None for fault in bundle.private.ledger.faults()}
            return [
                {"": side, **{name: table[row].get(name, "")[:_MAX_CHARS] for name in given[row]}}
                for row in [row for row in damaged if row in answer][:rows]
                for side, table in (("dirty", given), ("clean", answer))
            ]
    return []


def _firsts(corpus: Corpus) -> list[Bundle]:
    bundles = [b for shard in corpus.manifest.shards[:1] for b in corpus.bundles(shard)]
    return list({bundle.task.name: bundle for bundle in reversed(bundles)}.values())[::-1]
