"""The command `clean`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scrubgym
from scrubgym.api.cleaning import log_path
from scrubgym.cli.drafting import Dates, Decimal, Delimiter, Encoding, HeaderRow, Quotes

_MAX_RULES_SHOWN = 10


def clean(
    file: Annotated[Path, Argument(metavar="FILE", help="A dirty table. It is never changed.")],
    agent: Annotated[
        str, Option(metavar="NAME", help="A built-in one, `llm` or `module:callable`.")
    ],
    out: Annotated[Path, Option(help="The cleaned copy to write, as CSV.")],
    recipe: Annotated[
        Path | None, Option(help="Take the rules from this, instead of drafting them.")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="Which table or sheet, if there are several.")
    ] = None,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    quoting: Quotes = None,
    header_row: HeaderRow = None,
    force: Annotated[bool, Option("--force", help="Replace the copy and its log.")] = False,
) -> None:
    """Have an agent clean a copy of a table, and log every change."""
    log = scrubgym.clean(
        file,
        agent,
        out,
        recipe=recipe,
        table=table,
        dates=dates,
        decimal=decimal,
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
        header_row=header_row,
        force=force,
    )
    print(
        f"Cells changed: {len(log.changes):,}. Rows dropped: {len(log.dropped):,} of {log.rows:,}."
    )
    for broken in log.still_broken[:_MAX_RULES_SHOWN]:
        rows = len(broken.lines)
        print(f"Still broken in {rows:,} row{'s' * (rows > 1)}: {broken.rule}.")
    if (more := len(log.still_broken) - _MAX_RULES_SHOWN) > 0:
        print(f"... and {more} more rules.")
    print(f"Wrote {out}. Nothing has scored it, so read {log_path(out)} before you use it.")
