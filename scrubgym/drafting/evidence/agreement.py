"""Proposes the agreed value where several rows describe one thing and disagree."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from scrubgym.drafting.evidence.proposal import Proposal, Proposals
from scrubgym.drafting.evidence.subjects import Coded, Subject, coded_columns, subjects_of
from scrubgym.drafting.labels import digits_of, row_explains
from scrubgym.tables.table import Indices, Mask, Table

_MIN_VOTES = 3
_CLEAR_MAJORITY = 0.75
_MIN_SHARE_LONE = 2 / 3
_MAX_SAME_MISSPELLINGS = 3


@dataclass(frozen=True)
class _Vote:
    """The vote among the rows about each thing on one column. Each array has an item a row."""

    column: Coded
    winner: Indices
    votes: Indices
    """How many of the thing's rows hold the winner."""
    own_votes: Indices
    voters: Indices
    """How many of the thing's rows are filled."""
    rows: Indices

    @classmethod
    def held(cls, things: Coded, column: Coded) -> "_Vote":
        known = things.codes >= 0
        voting, width = known & (column.codes >= 0), len(column.values)
        ballots, cast, counts = np.unique(
            things.codes[voting] * width + column.codes[voting],
            return_inverse=True,
            return_counts=True,
        )
        # The extra last item is for the rows that name no thing, whose code is -1.
        size = len(things.values) + 1
        winner, votes, own_votes = np.full(size, -1), np.zeros(size, np.int64), known * 0
        ranked = np.lexsort((-counts, ballots // width))
        leading = ranked[np.unique(ballots[ranked] // width, return_index=True)[1]]
        winner[ballots[leading] // width] = ballots[leading] % width
        votes[ballots[leading] // width] = counts[leading]
        own_votes[voting] = counts[cast]
        voters, rows = (np.bincount(things.codes[m], minlength=size) for m in (voting, known))
        at = things.codes
        return cls(column, winner[at], votes[at], own_votes, voters[at], rows[at])

    @property
    def has_majority(self) -> Mask:
        decided: Mask = (self.votes > 1) & (2 * self.votes > self.voters)
        return decided

    @property
    def agrees(self) -> Mask:
        agrees: Mask = self.has_majority & (self.column.codes == self.winner)
        return agrees

    @property
    def dissents(self) -> Mask:
        dissents: Mask = (self.own_votes > 0) & (self.column.codes != self.winner)
        return dissents

    def outvoted(self, among: Indices) -> Mask:
        """Mark the rows, blank ones included, that differ from a clear majority."""
        clear = (self.votes >= _MIN_VOTES) & (self.votes >= _CLEAR_MAJORITY * among)
        outvoted: Mask = clear & (self.column.codes != self.winner)
        return outvoted

    def misspelt(self) -> Mask:
        """Mark the rare values that resemble the winner, and win for no other thing."""
        codes, values = self.column.codes, self.column.values
        found = self.dissents & self.has_majority & ~np.isin(codes, codes[self.agrees])
        found &= self.own_votes <= np.clip(self.votes // 3, 1, _MAX_SAME_MISSPELLINGS)
        for row in np.flatnonzero(found):
            found[row] = _resembles(values[codes[row]], values[self.winner[row]])
        return found

    def slips(self) -> Mask:
        """Mark the outvoted rows that stand alone, if most of the column's dissent is like that.

        Rows that dissent together show a real change, such as a plane's new owner.
        """
        alone = self.own_votes <= 1
        if (self.dissents & alone).sum() < _MIN_SHARE_LONE * self.dissents.sum():
            return np.zeros_like(alone)
        return self.outvoted(self.rows) & alone


def _resembles(value: str, agreed: str) -> bool:
    """Whether the value may be a misspelling. With a digit of its own, it is another number."""
    digits = digits_of(value)
    return (
        Levenshtein.distance(value, agreed) <= max(min(4, len(agreed) // 2), len(agreed) // 3)
        and LCSseq.similarity(digits, digits_of(agreed)) == len(digits)
        and not (value.lstrip("-").replace(".", "", 1).isdigit())
    )


def agreed_values(table: Table) -> Proposals:
    """Return a proposal for each cell on which every vote that is decided gives one other value."""
    columns = coded_columns(table)
    offers: defaultdict[tuple[str, int], list[Proposal]] = defaultdict(list)
    upheld = {name: np.zeros(len(table), np.bool_) for name in columns}
    for subject in subjects_of(columns):
        described = subject.steady if subject.names_a_thing else subject.determined
        votes = {
            name: _Vote.held(columns[subject.name], columns[name])
            for name in dict.fromkeys([*described, *subject.reported])
        }
        for name in described:
            upheld[name] |= votes[name].agrees
        for name, wrong in _wrong_cells(subject, votes):
            vote = votes[name]
            for row in np.flatnonzero(wrong).tolist():
                evidence = (
                    f"{vote.votes[row]:,} of the {vote.rows[row]:,} rows whose `{subject.name}` "
                    f"is {table[subject.name][row]!r} have this value."
                )
                offers[name, row].append(Proposal(vote.column.values[vote.winner[row]], evidence))
    return {
        (name, row): offered[0]
        for (name, row), offered in offers.items()
        if len({proposal.value for proposal in offered}) == 1
        and not upheld[name][row]
        and not row_explains(table, name, row, offered[0].value)
    }


def _wrong_cells(subject: Subject, votes: dict[str, _Vote]) -> Iterator[tuple[str, Mask]]:
    misspelt = {name: vote.misspelt() for name, vote in votes.items()}
    differences = sum(votes[name].dissents & ~misspelt[name] for name in subject.determined)
    # A row that differs in most respects is about another thing, or has the wrong key.
    stranger = np.asarray(differences) > max(1, len(subject.determined) / 2)
    for name, vote in votes.items():
        wrong = misspelt[name]
        if name in subject.reported:
            wrong = wrong | vote.outvoted(vote.voters)
        elif name in subject.fixed and subject.names_a_thing:
            wrong = wrong | (vote.slips() & ~stranger)
        yield name, wrong
