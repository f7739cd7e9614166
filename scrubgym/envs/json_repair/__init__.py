"""The family in which an agent repairs broken JSON."""

from scrubgym.generation.family import Family

FAMILY = Family(
    __name__,
    title="JSON",
    description="Repair broken JSON so that it meets its schema. Graded against a hidden answer.",
    output_suffix=".json",
    answer_name="answer.json",
    position=3,
)
