"""The command `draft`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scrubgym
from scrubgym.drafting.formats import DateOrder, DecimalMark
from scrubgym.tables.files.options import Quoting

Dates = Annotated[DateOrder | None, Option(help="For columns in which every date fits both.")]
Decimal = Annotated[DecimalMark | None, Option(help="For columns in which every number fits both.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Such as utf-8 or cp1252. By default it is detected.")
]
Delimiter = Annotated[
    str | None, Option(metavar="CHARACTER", help="Such as ';' or tab. By default it is detected.")
]
Quotes = Annotated[Quoting | None, Option(help="How a quote is written inside a value.")]
HeaderRow = Annotated[
    str | None, Option(metavar="LINE", help="The header's line, such as 4 or 1-2, or 0 for none.")
]


def _mapping(given: str) -> tuple[str, str]:
    theirs, _, ours = given.partition("=")
    if not (theirs and ours):
        raise scrubgym.ScrubgymError(f"--map takes CONTRACT_NAME=DATA_NAME, unlike {given!r}.")
    return theirs, ours


def draft(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...",
            help="CSV, TSV, xlsx, Parquet, JSON Lines or SQLite; or a JSON Schema and examples.",
        ),
    ],
    out: Annotated[Path, Option(help="The recipe to write.")],
    table: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only this table or sheet. It can be repeated."),
    ] = None,
    pair: Annotated[
        bool, Option("--pair", help="The files are DIRTY and CLEAN: real errors, and the answer.")
    ] = False,
    whole: Annotated[bool, Option("--whole", help="Keep each table as one task.")] = False,
    synthetic: Annotated[
        bool, Option("--synthetic", help="Keep only rules and distributions, and no rows.")
    ] = False,
    warehouse: Annotated[
        bool, Option("--warehouse", help="Make warehouse tasks of a table of dated events.")
    ] = False,
    keep_personal: Annotated[
        bool, Option("--keep-personal", help="Do not replace names, emails and the like.")
    ] = False,
    no_impute: Annotated[
        bool, Option("--no-impute", help="Fill no lost value with a median or a mode.")
    ] = False,
    contract: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Take rules from a GX suite, dbt schema.yml or data package."),
    ] = None,
    mappings: Annotated[
        list[str] | None,
        Option("--map", metavar="THEIRS=OURS", help="The data's name for one in the contract."),
    ] = None,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    quoting: Quotes = None,
    header_row: HeaderRow = None,
    force: Annotated[bool, Option("--force", help="Replace the recipe if it exists.")] = False,
) -> None:
    """Write a recipe that makes tasks from your own data."""
    recipe = scrubgym.draft(
        files,
        out,
        tables=table or (),
        pair=pair,
        whole=whole,
        synthetic=synthetic,
        warehouse=warehouse,
        keep_personal=keep_personal,
        impute=not no_impute,
        contracts=contract or (),
        mapping=dict(map(_mapping, mappings or ())),
        dates=dates,
        decimal=decimal,
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
        header_row=header_row,
        force=force,
    )
    print(f"Wrote {recipe}. Read it, then build it.")
