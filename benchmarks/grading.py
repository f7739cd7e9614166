"""Times grading the heuristic's outputs on easy built-in tables, from files to scores, on
one core.
"""

import scrubgym
from benchmarks.harness import RECIPES, Benchmark, Comparison, Side
from benchmarks.side import Figures, sized, timed
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.outputs import Outputs
from scrubgym.expectations import gx
from scrubgym.expectations.alignment import frame_columns
from scrubgym.generation.family import family_of
from scrubgym.pipeline.grading import evaluate
from scrubgym.pipeline.workers import Workers

TASKS = sized(2000, quick=200)
_SAMPLE = sized(50, quick=10)


def setup() -> Figures:
    scrubgym.build(RECIPES / "easy.yaml", "corpus", seed=1, count=TASKS)
    scrubgym.run("corpus", "heuristic", "outputs")
    return {}


def in_stacks() -> Figures:
    with timed() as figures:
        evaluate(Corpus.open("corpus"), Outputs.open("outputs"), Workers(1))
    return figures


def one_by_one() -> Figures:
    """Time a sample and scale it up, since the time per task does not depend on the number of
    tasks.
    """
    corpus, outputs, validator = Corpus.open("corpus"), Outputs.open("outputs"), gx.Validator()
    sample = corpus.bundles(corpus.manifest.shards[0])[:_SAMPLE]
    with timed() as figures:
        for bundle in sample:
            task, private = bundle.task, bundle.private
            alignment = family_of(task.env).align(task, private, outputs.read(task))
            validator.validate(gx.frame_of(frame_columns(alignment)), private.suite)
    return {"seconds": figures["seconds"] * TASKS / len(sample)}


BENCHMARK = Benchmark(
    [
        Comparison(
            f"grading {TASKS:,} table outputs",
            "one validation for each",
            *(Side("grading", "in_stacks"), Side("grading", "one_by_one"), "as fast", 30),
        )
    ],
    setup=Side("grading", "setup"),
)
