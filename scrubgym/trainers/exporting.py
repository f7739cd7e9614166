"""A corpus as Hugging Face datasets: its tasks, or worked episodes of them."""

import json
import logging
from collections import Counter
from functools import partial
from pathlib import Path, PurePosixPath

from scrubgym.core.environment import ActionSet
from scrubgym.corpus.corpus import PRIVATE, PUBLIC, Corpus
from scrubgym.corpus.folders import staged, write_whole
from scrubgym.corpus.manifest import MANIFEST, Shard
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import family_of
from scrubgym.pipeline.workers import Workers
from scrubgym.sandbox.code import check_sandbox
from scrubgym.trainers.cards import CARD, Configs, card, split_names
from scrubgym.trainers.transcripts import STYLES, features, worked_episode

_log = logging.getLogger(__name__)


def export_hf(corpus: Corpus, out: Path, *, answers: bool = False) -> None:
    """Copy the corpus to `out`, which must be new or empty, and add a dataset card.

    The private half, with its random seed, is copied only if `answers` is true.
    """
    halves = {"tasks": PUBLIC}
    manifest = corpus.manifest
    names = [f"{PUBLIC}/{shard.name}" for shard in manifest.shards]
    if answers:
        corpus.require_private("--answers")
        halves["answers"], names = PRIVATE, list(manifest.checksums)
    configs = {
        config: _by_split({shard: f"{half}/{shard.name}" for shard in manifest.shards})
        for config, half in halves.items()
    }
    with staged(out, ours=lambda _: ()) as folder:
        write_whole(folder / MANIFEST, (corpus.path / MANIFEST).read_bytes())
        for name in names:
            write_whole(folder / name, corpus.read(name))
        facts = {"counts": manifest.counts, "answers": answers}
        write_whole(folder / CARD, card("hf.md", manifest, configs, {}, **facts))


def export_sft(corpus: Corpus, out: Path, *, actions: ActionSet = "default") -> None:
    """Write the reference solver's episodes as chat transcripts. `out` must be new or empty."""
    manifest = corpus.manifest
    split_names({shard.split for shard in manifest.shards})  # Check the names before the slow work.
    by_code = any(family_of(task.env).plays_by_code(actions) for task in manifest.tasks)
    if actions == "code":
        corpus.require_private("checking episodes in code")
    if by_code := by_code and corpus.has_private:
        check_sandbox()
    with staged(out, ours=lambda _: ()) as folder:
        work = partial(_write_shard, corpus, folder, actions)
        done = Workers().map(work, manifest.shards, "Solving", folders=[corpus.path, folder])
        written = {
            shard: names for shard, names in zip(manifest.shards, done, strict=True) if names
        }
        if not written:
            raise ScrubgymError(f"The reference solver solves no task of {corpus.path}.")
        counts: dict[str, Counter[str]] = {}
        for shard, names in written.items():
            for name in names:
                counts.setdefault(name, Counter())[shard.split] += 1
        total = sum(map(len, done))
        configs: Configs = {
            s: _by_split({shard: _file(s, shard) for shard in written}) for s in STYLES
        }
        header = {"dataset_info": [{"config_name": s, "features": features(s)} for s in STYLES]}
        facts = {"counts": counts, "written": total, "left_out": manifest.size - total}
        facts["by_code"] = by_code
        write_whole(folder / CARD, card("sft.md", manifest, configs, header, **facts))
    if total < manifest.size:
        _log.warning(
            "Left out %d of %d tasks, which have no worked episode that is known to solve them.",
            manifest.size - total,
            manifest.size,
        )


def _write_shard(corpus: Corpus, folder: Path, actions: ActionSet, shard: Shard) -> list[str]:
    """Write one shard's transcripts, and return the task name of each."""
    episodes = [found for each in corpus.bundles(shard) if (found := worked_episode(each, actions))]
    for style in STYLES if episodes else ():
        lines = (json.dumps(episode.row(style), ensure_ascii=False) + "\n" for episode in episodes)
        write_whole(folder / _file(style, shard), "".join(lines).encode())
    return [episode.task.name for episode in episodes]


def _file(style: str, shard: Shard) -> str:
    return f"{style}/{PurePosixPath(shard.name).with_suffix('.jsonl')}"


def _by_split(files: dict[Shard, str]) -> dict[str, list[str]]:
    splits: dict[str, list[str]] = {}
    for shard, name in files.items():
        splits.setdefault(shard.split, []).append(name)
    return splits
