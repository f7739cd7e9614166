"""Reading CSV files that someone else saved: a user's table, or an agent's output.

Differences in encoding and layout are tolerated, but no value is trimmed, parsed or guessed to be
null.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from scrubgym.errors import UnreadableError
from scrubgym.tables.files.decoding import decode, unfenced
from scrubgym.tables.files.grids import TABLE_LIMITS, GridLimits, RawTable, collected, divided
from scrubgym.tables.files.headers import SAMPLE_ROWS, Row
from scrubgym.tables.files.options import (
    DELIMITER_NAMES,
    DETECT,
    AmbiguousError,
    FileOptions,
    Quoting,
)
from scrubgym.tables.table import csv_reader

# A tie goes to the earlier one, since a comma is the likeliest to be part of a value.
_DELIMITERS = "\t;|,"
_NAMES = {character: name for name, character in DELIMITER_NAMES.items()}
_SAMPLE_CHARACTERS = 1 << 16
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]')
_LINE_END = re.compile(r"\r\n?|\n")
_BACKSLASHES = "a backslash is read as escaping a quote or a delimiter; --quoting overrules that"


def read_sheet(data: bytes, options: FileOptions = DETECT) -> RawTable:
    decoded = decode(data, options.encoding)
    sheet = sheet_in(unfenced(decoded.text), options, TABLE_LIMITS)
    chosen = sheet.options.over(FileOptions(encoding=decoded.detected))
    return replace(sheet, options=chosen, notes=(*decoded.notes, *sheet.notes))


def sheet_in(text: str, options: FileOptions, limits: GridLimits) -> RawTable:
    hint, header = _EXCEL_HINT.match(text), options.header_lines
    skipped = header[0] - 1 if header else int(bool(hint))
    if skipped:
        *above, text = _LINE_END.split(text, skipped)
        if len(above) < skipped:
            raise UnreadableError(f"it has no line {skipped + 1} to be the header")
    delimiter = options.separator or (hint[1] if hint else _delimiter(text))
    notes = []
    if options.delimiter is None and delimiter in _DELIMITERS and delimiter != ",":
        name = _NAMES[delimiter]
        options = replace(options, delimiter=name)
        notes.append(f"it is split at each {name}; --delimiter overrules that")
    sheet = _Splitter(text, skipped, delimiter, options, limits).read()
    return replace(sheet, notes=(*notes, *sheet.notes))


def _delimiter(text: str) -> str:
    """Return the delimiter that gives the most rows one width, or a comma if none splits them."""

    def rows_alike(delimiter: str) -> int:
        widths = Counter(map(len, _first_rows(text, delimiter)))
        count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
        return count if width > 1 else 0

    present = [delimiter for delimiter in _DELIMITERS if delimiter in text]
    if present in ([], [","]):
        return ","
    counts = {delimiter: rows_alike(delimiter) for delimiter in present}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else ","


def _first_rows(text: str, delimiter: str) -> Iterable[list[str]]:
    """Return a sample of the rows, without the last if it may have been cut."""
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
    rows = (row for row in csv_reader(lines, delimiter=delimiter) if "".join(row).strip())
    if len(text) <= _SAMPLE_CHARACTERS:
        return islice(rows, SAMPLE_ROWS)
    sample = list(islice(rows, SAMPLE_ROWS))
    return sample[: max(1, len(sample) - 1)]


@dataclass(frozen=True)
class _Splitter:
    text: str
    skipped: int
    """The number of lines that came before `text`."""
    delimiter: str
    options: FileOptions
    limits: GridLimits

    def read(self) -> RawTable:
        """Read with doubled quotes, as RFC 4180 has them, unless only another quoting fits."""
        if self.options.quoting:
            return self._table(self.options.quoting)
        try:
            sheet = self._table("double")
        except UnreadableError as error:
            escapes = '\\"' in self.text or f"\\{self.delimiter}" in self.text
            other = self._tried("backslash", _BACKSLASHES) if escapes else None
            if other := other or self._unquoted(f"as quoted text, {str(error).split(';')[0]}"):
                return other
            raise
        if (span := self._swallowed(sheet)) is None:
            return sheet
        cause = f"a quote would fold lines {span[0]} to {span[-1]} into one row"
        note = (
            f"quotes fold lines {span[0]} to {span[-1]} into one row, though each could be a row "
            "of its own; --quoting none reads a quote as part of its value"
        )
        return self._unquoted(cause) or replace(sheet, notes=(*sheet.notes, note))

    def _unquoted(self, cause: str) -> RawTable | None:
        """Many programs write tab-separated text with no quoting at all."""
        if self.delimiter != "\t" or self.text.startswith('"') or '"' not in self.text:
            return None
        note = f"a quote is read as part of its value, since {cause}; --quoting overrules that"
        return self._tried("none", note)

    def _tried(self, quoting: Quoting, note: str) -> RawTable | None:
        try:
            sheet = self._table(quoting)
        except UnreadableError:
            return None
        options = replace(sheet.options, quoting=quoting)
        return replace(sheet, options=options, notes=(note, *sheet.notes))

    def _swallowed(self, sheet: RawTable) -> range | None:
        """Return the lines of the first row that holds enough delimiters for a row on each."""
        between = len(sheet.header) - 1
        if not between or '"' not in self.text:
            return None
        for last, cells in zip(sheet.lines, sheet.rows, strict=True):
            text = "\0".join(cells)
            if "\n" in text or "\r" in text:
                lines = _LINE_END.split(text.replace("\0", self.delimiter))
                if all(line.count(self.delimiter) == between for line in filter(None, lines)):
                    return range(last - len(lines) + 1, last + 1)
        return None

    def _table(self, quoting: Quoting) -> RawTable:
        return divided(collected(self._rows(quoting), self.limits), self.options, self.limits)

    def _rows(self, quoting: Quoting) -> Iterator[Row]:
        text = self.text
        if quoting == "backslash":
            # The csv module would also drop the backslashes of a path, so those are doubled.
            escape = re.compile(rf'(\\[\\"\r\n{re.escape(self.delimiter)}])|\\')
            text = escape.sub(lambda found: found[1] or "\\\\", text)
        first = islice((row for row in _first_rows(text, self.delimiter) if len(row) > 1), 1)
        reader = csv_reader(
            io.StringIO(text, newline=""),
            delimiter=self.delimiter,
            skipinitialspace=any(all(name.startswith(" ") for name in row[1:]) for row in first),
            escapechar="\\" if quoting == "backslash" else None,
            quoting=csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL,
            strict=True,
        )
        last = self.skipped
        try:
            for cells in reader:
                start, last = last + 1, self.skipped + reader.line_num
                if cells:
                    yield Row(start, last, cells)
        except csv.Error as error:
            raise AmbiguousError(
                f"line {last + 1} is not CSV: {error}; a quote may be unclosed, or not doubled",
                "--quoting none reads a quote as part of its value",
            ) from None
