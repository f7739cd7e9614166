"""A lenient reader: the reading of a broken text that takes the fewest repairs.

Strict JSON moves it on for nothing, and each syntax corruption offers its own repairs at a cost of
one. Between readings with equally few, the one that surprises the schema least wins. If two are
still level, the text has no single answer, and the reader says so rather than guess.
"""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import NamedTuple

from scrubgym.corruptions.documents.base import EnvelopeCorruption, SyntaxCorruption
from scrubgym.corruptions.documents.grammar import TOKEN, Expects, ParserState
from scrubgym.documents.shapes import Shape
from scrubgym.documents.strict import parse
from scrubgym.documents.values import JsonValue
from scrubgym.errors import UnreadableError

_SPACE = re.compile(r"[ \t\r\n]*")
_MAX_BEHIND = 2
"""A reading is given up once it has taken this many more repairs than another to get as far."""


@dataclass(frozen=True)
class ParsedText:
    document: JsonValue
    repairs: tuple[str, ...]
    """The kind of each fault that it saw through."""


class _Attempt(NamedTuple):
    """The best way yet found to reach some position in some state."""

    repairs: tuple[str, ...] = ()
    surprises: int = 0
    written: str = ""
    rivalled: bool = False

    @property
    def cost(self) -> tuple[int, int]:
        return len(self.repairs), self.surprises


def read(text: str, shape: Shape) -> ParsedText:
    """Raises UnreadableError where there is no reading, or no single best one."""
    envelopes = []
    for envelope in sorted(EnvelopeCorruption.every(), key=lambda e: -e.layer):
        if (inner := envelope.unwrap(text)) != text:
            text = inner
            envelopes.append(envelope.kind)
    best = _Search(text.strip(), shape).best()
    if best.rivalled:
        raise UnreadableError("it can be read in two ways that are as good as each other")
    return ParsedText(parse(best.written.encode()), (*envelopes, *best.repairs))


class _Search:
    """Goes through the text once, carrying every state that is still in the running."""

    def __init__(self, text: str, shape: Shape) -> None:
        self._text = text
        self._attempts: dict[tuple[int, ParserState], _Attempt] = {}
        self._queue: list[tuple[int, tuple[int, int], int, ParserState]] = []
        self._arrivals = count()
        self._offer(0, ParserState(Expects.VALUE, shape), _Attempt())

    def best(self) -> _Attempt:
        position, fewest = 0, 0
        while self._queue:
            at, cost, _, state = heapq.heappop(self._queue)
            if at > position:
                position, fewest = at, cost[0]
            attempt = self._attempts[at, state]
            if at == len(self._text) and state.expects is Expects.END:
                return attempt
            in_the_running = cost[0] <= fewest + _MAX_BEHIND or at == len(self._text)
            if in_the_running and cost == attempt.cost:
                for kind, tokens, end in self._moves(at, state):
                    self._follow(state, attempt, kind, tokens, end)
        raise UnreadableError(f"no known repair gets past {self._text[position:][:30]!r}")

    def _moves(
        self, at: int, state: ParserState
    ) -> Iterator[tuple[tuple[str, ...], list[str], int]]:
        if token := TOKEN.match(self._text, at):
            yield (), [token[0]], token.end()
        for pattern, corruption in _looked_for(state.expects):
            if match := pattern.match(self._text, at):
                for meant, end in corruption.meant(match):
                    if "".join(tokens := TOKEN.findall(meant)) == meant:
                        yield (corruption.kind,), tokens, end

    def _follow(
        self,
        state: ParserState,
        attempt: _Attempt,
        kind: tuple[str, ...],
        tokens: list[str],
        end: int,
    ) -> None:
        repairs, surprises, written, rivalled = attempt
        for token in tokens:
            if (step := state.after(token)) is None:
                return
            state, surprises, written = step[0], surprises + step[1], written + token
        space = _SPACE.match(self._text, end)
        assert space is not None
        self._offer(space.end(), state, _Attempt(repairs + kind, surprises, written, rivalled))

    def _offer(self, at: int, state: ParserState, attempt: _Attempt) -> None:
        known = self._attempts.get((at, state))
        if known is None or attempt.cost < known.cost:
            self._attempts[at, state] = attempt
            heapq.heappush(self._queue, (at, attempt.cost, next(self._arrivals), state))
        elif attempt.cost == known.cost and (attempt.rivalled or attempt.written != known.written):
            self._attempts[at, state] = known._replace(rivalled=True)


@cache
def _looked_for(expects: Expects) -> list[tuple[re.Pattern[str], SyntaxCorruption]]:
    return [(c.pattern, c) for c in SyntaxCorruption.every() if expects in c.expects]
