"""Exports a corpus in other forms."""

from pathlib import Path

from scrubgym.corpus.corpus import PUBLIC, Corpus
from scrubgym.corpus.folders import staged, write_whole
from scrubgym.corpus.manifest import MANIFEST


def export_public(corpus: Corpus, out: Path) -> None:
    """Copy the manifest and the public half to `out`, which must be new or empty."""
    with staged(out, ours=lambda _: ()) as folder:
        write_whole(folder / MANIFEST, (corpus.path / MANIFEST).read_bytes())
        for shard in corpus.manifest.shards:
            name = f"{PUBLIC}/{shard.name}"
            write_whole(folder / name, corpus.read(name))
