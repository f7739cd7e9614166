"""A lenient JSON parser that finds the parse of a broken text with the fewest repairs.

A valid token costs nothing, and each syntax corruption offers its own repairs at a cost of one.
Among parses with equally few repairs, the one that disagrees least with the schema wins. If two are
still tied, the text has no single answer, and the parser raises an error instead of guessing.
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
_BEAM_WIDTH = 2
"""A parse is pruned if it needs over this many more repairs than another to reach an offset."""

_Move = tuple[tuple[str, ...], list[str], int]
"""The kind of any repair, the tokens that were meant, and the offset of the next token."""


@dataclass(frozen=True)
class ParsedText:
    document: JsonValue
    repairs: tuple[str, ...]
    """The kind of each fault that the parser repaired."""


class _Attempt(NamedTuple):
    """The cheapest partial parse found so far that reaches a given offset and state."""

    cost: tuple[int, int] = (0, 0)
    """The number of its repairs, and then of its tokens that disagree with the schema."""
    repairs: tuple[str, ...] = ()
    written: str = ""
    tied: bool = False


def read(text: str, shape: Shape) -> ParsedText:
    """Parse a broken text. Raise UnreadableError if it has no parse, or no single best one."""
    envelopes = []
    for envelope in sorted(EnvelopeCorruption.every(), key=lambda e: -e.layer):
        if (inner := envelope.unwrap(text)) != text:
            text = inner
            envelopes.append(envelope.kind)
    best = _Search(text.strip(), shape).best()
    if best.tied:
        raise UnreadableError("it can be read in two ways that are as good as each other")
    return ParsedText(parse(best.written.encode()), (*envelopes, *best.repairs))


class _Search:
    """A beam search that goes through the text once, keeping every state that is not pruned."""

    def __init__(self, text: str, shape: Shape) -> None:
        self._text = text
        self._attempts: dict[tuple[int, ParserState], _Attempt] = {}
        self._queue: list[tuple[int, tuple[int, int], int, ParserState]] = []
        self._arrivals = count()
        self._offer(0, ParserState(Expects.VALUE, shape), _Attempt())

    def best(self) -> _Attempt:
        position, fewest = 0, 0
        moves: dict[Expects, list[_Move]] = {}  # The states at one offset share them.
        while self._queue:
            at, cost, _, state = heapq.heappop(self._queue)
            if at > position:
                position, fewest, moves = at, cost[0], {}
            attempt = self._attempts[at, state]
            if at == len(self._text) and state.expects is Expects.END:
                return attempt
            within_beam = cost[0] <= fewest + _BEAM_WIDTH or at == len(self._text)
            if within_beam and cost == attempt.cost:
                if state.expects not in moves:
                    moves[state.expects] = list(self._moves(at, state.expects))
                for kind, tokens, end in moves[state.expects]:
                    self._follow(state, attempt, kind, tokens, end)
        raise UnreadableError(f"no known repair gets past {self._text[position:][:30]!r}")

    def _moves(self, at: int, expects: Expects) -> Iterator[_Move]:
        if token := TOKEN.match(self._text, at):
            yield (), [token[0]], self._past_space(token.end())
        for pattern, corruption in _looked_for(expects):
            if match := pattern.match(self._text, at):
                for meant, end in corruption.meant(match):
                    if "".join(tokens := TOKEN.findall(meant)) == meant:
                        yield (corruption.kind,), tokens, self._past_space(end)

    def _past_space(self, at: int) -> int:
        space = _SPACE.match(self._text, at)
        assert space is not None
        return space.end()

    def _follow(
        self,
        state: ParserState,
        attempt: _Attempt,
        kind: tuple[str, ...],
        tokens: list[str],
        end: int,
    ) -> None:
        (_, mismatches), repairs, written, tied = attempt
        for token in tokens:
            if (step := state.after(token)) is None:
                return
            state, mismatches, written = step[0], mismatches + step[1], written + token
        repairs += kind
        self._offer(end, state, _Attempt((len(repairs), mismatches), repairs, written, tied))

    def _offer(self, at: int, state: ParserState, attempt: _Attempt) -> None:
        known = self._attempts.get((at, state))
        if known is None or attempt.cost < known.cost:
            self._attempts[at, state] = attempt
            heapq.heappush(self._queue, (at, attempt.cost, next(self._arrivals), state))
        elif attempt.cost == known.cost and not known.tied:
            tied = attempt.tied or attempt.written != known.written
            self._attempts[at, state] = _Attempt(*known[:-1], tied)


@cache
def _looked_for(expects: Expects) -> list[tuple[re.Pattern[str], SyntaxCorruption]]:
    return [(c.pattern, c) for c in SyntaxCorruption.every() if expects in c.expects]
