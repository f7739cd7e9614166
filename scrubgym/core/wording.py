"""Choosing among wordings of one sentence, so that the briefs of one task name vary."""

from collections.abc import Iterable, Sequence

from scrubgym.core.streams import Stream

Wordings = Sequence[str]
"""Ways to say one thing. They must all state the same facts."""


def worded(sentences: Iterable[Wordings], rng: Stream | None) -> list[str]:
    """Draw a wording of each sentence. Without `rng`, take the first."""
    return [rng.choice(wordings) if rng else wordings[0] for wordings in sentences]
