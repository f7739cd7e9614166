"""The family in which an agent works on a database, in SQL."""

from scrubgym.generation.family import Family

FAMILY = Family(
    __name__,
    title="SQLite",
    description="Clean, normalize or reconcile a database in SQL. Graded against a hidden answer.",
    output_suffix=".sqlite",
    answer_name="answer.sqlite",
    position=2,
)
