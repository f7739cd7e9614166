"""Each agent's worst tasks, fetched again from the corpus and from its outputs."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from scrubgym.core.bundle import Bundle, Private, Task
from scrubgym.core.results import Result
from scrubgym.core.transcripts import Transcript
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import checksum, read_stored
from scrubgym.corpus.outputs import Outputs, transcript_name
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.expectations.alignment import Alignment
from scrubgym.generation.family import family_of
from scrubgym.report.scorecard import Crash, Scorecard, badness

_MAX_IN_ALL = 90
_AGAIN = "Grade the outputs again to see it."


@dataclass(frozen=True)
class FailedTask:
    agent: str
    self_reported: bool
    result: Result
    task: Task
    private: Private
    output: bytes | None = None
    """The output, only if its bytes are still exactly those that were graded."""
    alignment: Alignment | None = None
    withheld: str | None = None
    """Why the output that was graded is not shown."""
    crash: Crash | None = None
    """Why there is no output. This task then stands for all that failed in the same way."""
    transcript: Transcript | None = None
    """The record of the episode, only if it is that of the output that was graded."""
    transcript_withheld: str | None = None


def worst_tasks(corpus: Corpus, cards: Sequence[Scorecard]) -> list[FailedTask]:
    """Load each agent's crashes, and then its worst tasks. With many agents, each gets fewer."""
    each = max(1, _MAX_IN_ALL // max(1, len(cards)))
    picks: list[tuple[Scorecard, Result]] = []
    for card in cards:
        worst = sorted(card.worst[:each], key=badness, reverse=True)
        picks += [(card, result) for result in (*(c.first for c in card.crashes[:each]), *worst)]
    bundles = {b.task.id: b for b in _bundles(corpus, {result.id for _, result in picks})}
    return [
        _with_transcript(_failure(card, result, bundles[result.id]), card.outputs)
        for card, result in picks
    ]


def _bundles(corpus: Corpus, ids: Collection[str]) -> Iterator[Bundle]:
    left = set(ids)
    for shard in corpus.manifest.shards:
        if left and (here := left & {header.id for header in corpus.task_headers(shard)}):
            left -= here
            yield from (bundle for bundle in corpus.bundles(shard) if bundle.task.id in here)


def _failure(card: Scorecard, result: Result, bundle: Bundle) -> FailedTask:
    task, private = bundle.task, bundle.private
    assert private is not None
    about = card.agent, card.self_reported, result, task, private
    if crash := next((crash for crash in card.crashes if crash.first is result), None):
        return FailedTask(*about, crash=crash)
    if result.checksum is None and result.status != "graded":
        return FailedTask(*about)  # The output is missing, or was rejected without being read.
    try:
        output = _as_graded(card.outputs, task, result)
        if result.status == "unreadable":
            return FailedTask(*about, output)
        return FailedTask(*about, output, family_of(task.env).align(task, private, output))
    except UnreadableError as error:
        return FailedTask(*about, withheld=f"The output is not shown: {error}. {_AGAIN}")


def _with_transcript(failure: FailedTask, outputs: Outputs) -> FailedTask:
    """A submission's folder is untrusted, so nothing but its outputs is ever read."""
    result = failure.result
    path = outputs.path / transcript_name(result.id, result.repeat)
    if outputs.submitted or not (result.steps or path.is_file()):
        return failure
    try:
        transcript = read_stored(Transcript, path)
    except (OSError, ScrubgymError):
        return replace(failure, transcript_withheld="The transcript is gone, or cannot be read.")
    unread = result.status == "unreadable" and result.checksum is None
    same_steps = result.steps in (None, transcript.step_counts)
    if same_steps and (unread or transcript.output == result.checksum):
        return replace(failure, transcript=transcript)
    other = "The transcript is not shown, since it is not that of the output that was graded."
    return replace(failure, transcript_withheld=other)


def _as_graded(outputs: Outputs, task: Task, result: Result) -> bytes:
    if (output := outputs.read(task, result.repeat)) is None:
        raise UnreadableError("it was moved or deleted after it was graded")
    if result.checksum is None:
        raise UnreadableError("its result has no checksum to tell it by")
    if checksum(output) != result.checksum:
        raise UnreadableError("it was changed after it was graded")
    return output
