"""A whole family in its own package: some words of a list are in capitals, and should not be."""

from scrubgym.plugins import Family

FAMILY = Family(
    __name__,
    title="Word lists",
    description="Put a list of words back into lower case.",
    output_suffix=".txt",
    answer_name="answer.txt",
)
