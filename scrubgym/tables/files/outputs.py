"""Reading the CSV file that an agent hands in. Its size is limited by the task's own."""

import re
from collections import Counter

from scrubgym.core.limits import MAX_ROWS
from scrubgym.errors import UnreadableError
from scrubgym.tables import numbers
from scrubgym.tables.files.decoding import decode, line_at
from scrubgym.tables.files.delimited import sheet_in
from scrubgym.tables.files.grids import GridLimits
from scrubgym.tables.files.options import FileOptions
from scrubgym.tables.table import ROW, Table
from scrubgym.tables.text import tidy

_MAX_COLUMNS = 2000
"""This is above a table's limit, since a one-hot encoding adds a column for each label."""
_TIMES_THE_INPUT, _SPARE_ROWS = 4, 1000
_HEADER = re.compile(rf'(?<![^,;\t|\r\n])[ "\xa0]*+({ROW})[ "\xa0]*+(?![^,;\t|\r\n])')
_MAX_ROW_ID = 10**18
_PLAIN_ID = re.compile("[1-9][0-9]{0,17}")
_FENCE = "```"
_NO_IDS = f"its header has no {ROW} column, which an output must keep"


def read_output(data: bytes, input_rows: int = MAX_ROWS) -> Table:
    """Parse an output. The header is the first line with `_row`, which may be in a code fence.

    A `_row` that is not a whole number becomes 0, so the row counts as surplus.
    """
    text = decode(data).text
    if (found := _HEADER.search(text)) is None:
        raise UnreadableError(_NO_IDS if text.strip() else "it is empty")
    start = found.start(1)
    if _FENCE in text[:start] and (end := text.rfind(f"\n{_FENCE}", start)) >= 0:
        text = text[: end + 1]
    limits = GridLimits(_TIMES_THE_INPUT * input_rows + _SPARE_ROWS, _MAX_COLUMNS, pads=False)
    sheet = sheet_in(text, FileOptions(header_row=str(line_at(text, start))), limits)

    header = list(map(tidy, sheet.header))
    if ROW not in header:
        raise UnreadableError(_NO_IDS)
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise UnreadableError(f"the header has the column {twice[0][:60]!r} twice")
    at = header.index(ROW)
    for row in sheet.rows:
        row[at] = _row_id(row[at].strip())
    return Table.from_rows(header, sheet.rows)


def _row_id(text: str) -> str:
    if _PLAIN_ID.fullmatch(text):
        return text
    number = numbers.exact(text)
    is_id = number is not None and 0 <= number < _MAX_ROW_ID and number == int(number)
    return str(int(number)) if number and is_id else "0"
