"""How a file was saved. The command line imports this, so it needs no other library."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, get_args

from scrubgym.errors import ScrubgymError, UnreadableError, suggest

Format = Literal["csv", "jsonl", "parquet", "xlsx", "sqlite"]
Quoting = Literal["double", "backslash", "none"]

DELIMITER_NAMES = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}

_HEADER_ROW = re.compile(r"0|([1-9][0-9]{0,6})(?:-([1-9][0-9]{0,6}))?")
_MAX_HEADER_ROWS = 10
_FLAG = re.compile(r"--(encoding|delimiter|quoting|header-row)( none| [0-9-]+)?")
_APPLICABLE: Mapping[Format, tuple[str, ...]] = {
    "csv": ("encoding", "delimiter", "quoting", "header_row"),
    "jsonl": ("encoding",),
    "xlsx": ("header_row",),
}


class AmbiguousError(UnreadableError):
    """A file fails as it was read, but an option may help. An agent's output takes no options."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.advice = advice


@dataclass(frozen=True)
class FileOptions:
    """The choices that reading a file takes. A reader makes each one that is None."""

    encoding: str | None = None
    delimiter: str | None = None
    """One character, or a name from `DELIMITER_NAMES`."""
    quoting: Quoting | None = None
    header_row: str | None = None
    """The header's line, as `4`; its first and last, as `1-2`; or `0` if there is no header."""

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise ScrubgymError(
                    f"There is no encoding {self.encoding!r}. Try utf-8, cp1252 or cp1250."
                ) from None
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n\\'):
            raise ScrubgymError(
                f"The delimiter cannot be {self.delimiter!r}. Give one character, or `tab`."
            )
        if self.quoting not in (None, *get_args(Quoting)):
            hint = suggest(self.quoting, get_args(Quoting))
            raise ScrubgymError(f"The quoting cannot be {self.quoting!r}. {hint}")
        if self.header_row not in (None, "0") and not (
            _HEADER_ROW.fullmatch(self.header_row or "")
            and 0 < len(self.header_lines or ()) <= _MAX_HEADER_ROWS
        ):
            raise ScrubgymError(
                f"The header row cannot be {self.header_row!r}. Give its line, such as 4; up to "
                f"{_MAX_HEADER_ROWS} lines, such as 1-2; or 0 if there is no header."
            )

    @property
    def separator(self) -> str | None:
        """The delimiter as a character. A shell passes `\\t` as two, so that is a tab too."""
        if self.delimiter is None:
            return None
        return DELIMITER_NAMES.get(self.delimiter, self.delimiter.replace(r"\t", "\t"))

    @property
    def header_lines(self) -> range | None:
        """The lines of the header, which are none if the file has no header."""
        if self.header_row is None:
            return None
        first, _, last = self.header_row.partition("-")
        return range(max(1, int(first)), int(last or first) + 1)

    @property
    def keys(self) -> dict[str, Any]:
        """The options that are set, as a recipe's keys."""
        return {key: value for key, value in asdict(self).items() if value is not None}

    def over(self, defaults: "FileOptions") -> "FileOptions":
        return replace(defaults, **self.keys)

    def for_format(self, form: Format) -> "FileOptions":
        """Return only the options that mean something in a file of this format."""
        return FileOptions(**{k: v for k, v in self.keys.items() if k in _APPLICABLE.get(form, ())})


DETECT = FileOptions()
"""No option is given, so the reader makes every choice."""


def file_options(
    encoding: str | None,
    delimiter: str | None,
    quoting: Quoting | None,
    header_row: int | str | None,
) -> FileOptions:
    """Take the options as a caller gives them, with the header's line as a number or as text."""
    return FileOptions(
        encoding, delimiter, quoting, None if header_row is None else str(header_row)
    )


def in_recipe_terms(message: str) -> str:
    """Name each option in a reader's message by its key, since `build` has no such flags."""
    return _FLAG.sub(
        lambda flag: f"`{flag[1].replace('-', '_')}{f':{flag[2]}' if flag[2] else ''}`", message
    )
