"""What the page shows once an episode is over: the output compared with the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scrubgym.core.bundle import Bundle
from scrubgym.core.views import MAX_SHOWN_ROWS, TableView
from scrubgym.errors import UnreadableError
from scrubgym.generation.family import family_of

_MAX_CHARS = 200


@dataclass(frozen=True)
class WrongUnit:
    """A unit that was wrong in the input, or is wrong in the output."""

    part: str
    place: str
    was: str | None
    got: str | None
    want: str | None
    right: bool


@dataclass(frozen=True)
class Review:
    differences: Sequence[WrongUnit]
    """The first few units, with those that are still wrong first."""
    mended: int
    wrong: int
    unreadable: str | None
    answer: Sequence[TableView] | str


def review_of(bundle: Bundle, output: bytes) -> Review | None:
    if bundle.private is None:
        return None
    family = family_of(bundle.task.env)
    try:
        differences, unreadable = sorted(_differences(bundle, output), key=lambda d: d.right), None
    except UnreadableError as error:
        differences, unreadable = [], str(error)
    answer = family.view.answer(bundle.private.files[family.answer_name])
    mended = sum(difference.right for difference in differences)
    return Review(
        differences[:MAX_SHOWN_ROWS], mended, len(differences) - mended, unreadable, answer
    )


def _differences(bundle: Bundle, output: bytes) -> Iterator[WrongUnit]:
    """List the differences in the first trial only, since any other trial uses hidden data."""
    assert bundle.private
    alignment = family_of(bundle.task.env).align(bundle.task, bundle.private, output)
    for units in alignment.trials[0]:
        for place, *texts in zip(units.places, units.was, units.got, units.want, strict=True):
            if len(set(texts)) > 1:
                was, got, want = (text and text[:_MAX_CHARS] for text in texts)
                yield WrongUnit(units.name, str(place), was, got, want, texts[1] == texts[2])
