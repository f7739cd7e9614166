"""The family in which an agent cleans a table with a set of operations."""

from scrubgym.generation.family import Family

FAMILY = Family(
    __name__,
    title="Tables",
    description="Clean a damaged table with a set of operations. Graded against a hidden answer.",
    output_suffix=".csv",
    answer_name="answer.csv",
    position=1,
)
