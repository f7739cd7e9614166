"""Scores one output inside a Harbor verifier's container: verifier TESTS OUTPUT LOGS"""

import sys
from pathlib import Path

from scrubgym.core.bundle import Bundle
from scrubgym.corpus.shards import read_private, read_public
from scrubgym.pipeline.scoring import score_bundle

PUBLIC, PRIVATE = "public.parquet", "private.parquet"


def verify(tests: Path, output: Path, logs: Path) -> None:
    """Write the score for Harbor, and the whole result for a person.

    If grading fails there is no reward, so Harbor reports an error and not a score of 0.
    """
    (task,) = read_public((tests / PUBLIC).read_bytes())
    (private,) = read_private((tests / PRIVATE).read_bytes())
    # A link could lead to the answer.
    result = score_bundle(Bundle(task, private), None if output.is_symlink() else output)
    (logs / "result.json").write_text(result.model_dump_json(indent=2), "utf-8")
    (logs / "reward.txt").write_text(f"{result.score}\n", "utf-8")


if __name__ == "__main__":
    verify(*map(Path, sys.argv[1:]))
