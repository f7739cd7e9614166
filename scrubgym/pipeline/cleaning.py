"""One unscored episode on a user's own dirty table, and the log of what it changed."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scrubgym.core.agent import Agent
from scrubgym.core.bundle import STEP_BUDGETS, Task
from scrubgym.core.serial import to_json
from scrubgym.corpus.manifest import StoredFile
from scrubgym.drafting.dirty import DirtyTable
from scrubgym.drafting.evidence.vetting import accepted
from scrubgym.errors import ScrubgymError, UnreadableError
from scrubgym.seeds.sources import short
from scrubgym.tables.brief import write_brief
from scrubgym.tables.checking import Checker
from scrubgym.tables.files.outputs import read_output
from scrubgym.tables.table import Indices, Table
from scrubgym.tables.task import INPUT, context_files

ChangedBy = Literal["rules", "evidence", "agent"]

_STEPS_FOR_EACH_COLUMN = 4


class LoggedChange(StoredFile):
    line: int
    column: str
    old: str | None
    new: str | None
    by: ChangedBy
    """`rules` if the cell was only normalized from the format that the rules declare for it, and
    `evidence` if other cells of the table show the value.
    """
    evidence: str | None = None


class Dropped(StoredFile):
    line: int
    cells: dict[str, str | None]


class BrokenRule(StoredFile):
    rule: str
    lines: tuple[int, ...]


class CleaningLog(StoredFile):
    """The changes made to a table. Line numbers refer to the source file."""

    format: Literal[1] = 1
    agent: str
    brief: str
    rows: int
    changes: tuple[LoggedChange, ...]
    dropped: tuple[Dropped, ...]
    still_broken: tuple[BrokenRule, ...]
    reading: tuple[str, ...] = ()
    """How the file was read, such as the lines above the header that are not in the copy."""


@dataclass(frozen=True)
class Cleaned:
    csv: bytes
    log: CleaningLog


def clean_table(dirty: DirtyTable, agent: Agent, env: str) -> Cleaned:
    """Give the table to an agent of the family `env`, which must take a table task's files.

    Columns that the rules do not name are copied, and the agent never sees them.
    """
    given, task = Table.numbered(dirty.plain.columns), _task(dirty, env)
    handed_in = _checked(agent, agent.solve(task), given)
    rows = handed_in.ids - 1
    before = dirty.stored.take(rows)
    after = before.with_cells({n: accepted(dirty, n, rows, handed_in[n]) for n in given.columns})
    gone = dirty.stored.take(np.setdiff1d(np.arange(len(given)), rows))
    log = CleaningLog(
        agent=agent.name,
        brief=task.brief,
        rows=len(given),
        reading=dirty.reading,
        changes=tuple(sorted(_changes(dirty, rows, after), key=lambda c: c.line)),
        dropped=tuple(
            Dropped(line=line, cells=dict(zip(gone.columns, cells, strict=True)))
            for line, cells in zip(gone.ids.tolist(), gone.tuples(), strict=True)
        ),
        still_broken=tuple(
            BrokenRule(rule=short(breach.rule), lines=after.ids[breach.rows].tolist())
            for breach in Checker(dirty.rules, dirty.context).breaches(after)
        ),
    )
    return Cleaned(_with_header(after, dirty.header), log)


def _with_header(table: Table, header: Sequence[str] | None) -> bytes:
    """Return the table as CSV under the file's own header, whose names may be untidy or repeat."""
    first = io.StringIO()
    # With this line end, the writer quotes a name that has either of its characters.
    csv.writer(first, lineterminator="\r\n").writerows([header] if header else [])
    body = table.to_csv(ids=False).partition(b"\n")[2]
    return first.getvalue().removesuffix("\r\n").encode() + b"\n" * bool(header) + body


def _task(dirty: DirtyTable, env: str) -> Task:
    rules = dirty.rules
    files = {INPUT: Table.numbered(dirty.plain.columns).to_csv(), **context_files(dirty.context)}
    return Task(
        id=rules.table,
        env=env,
        name=rules.table,
        difficulty="hard",
        split="clean",
        brief=write_brief(rules, dirty.context),
        rules=to_json(rules, brief=True),
        files=files,
        max_steps=max(STEP_BUDGETS["hard"], _STEPS_FOR_EACH_COLUMN * len(rules.columns)),
        certified=False,
    )


def _checked(agent: Agent, output: bytes | None, given: Table) -> Table:
    """Return the output in the input's row order. Raises if it cannot be aligned with the input."""
    try:
        if output is None:
            raise UnreadableError("it handed in nothing")
        table = read_output(output, len(given))
        if changed := table.columns.keys() ^ given.columns.keys():
            raise UnreadableError(f"it dropped or added the column {min(changed)!r}")
        if len(np.intersect1d(table.ids, given.ids)) < len(table):
            raise UnreadableError("it added rows, or changed `_row`")
    except UnreadableError as error:
        raise ScrubgymError(f"The work of {agent.name} is not written, because {error}.") from None
    return table.take(np.argsort(table.ids))


def _changes(dirty: DirtyTable, rows: Indices, after: Table) -> Iterator[LoggedChange]:
    """Yield every cell that differs. `rows` has the position in the source of each row left."""
    for name in after.columns:
        for place in np.flatnonzero(dirty.stored[name][rows] != after[name]).tolist():
            row, new = int(rows[place]), after[name][place]
            by: ChangedBy = "rules" if new == dirty.plain[name][row] else "agent"
            proposal = dirty.proposals.get((name, row)) if by == "rules" else None
            yield LoggedChange(
                line=int(after.ids[place]),
                column=name,
                old=dirty.stored[name][row],
                new=new,
                by="evidence" if proposal else by,
                evidence=proposal.evidence if proposal else None,
            )
