"""The parts of an .xlsx package, read as a stream so that only its filled cells cost anything.

openpyxl's streaming reader fills every gap, and reports neither merged cells nor formulas that
have no value. Tags are matched in any namespace, since Strict files have their own.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_TRUE = ("1", "true")


class StoredCell(NamedTuple):
    row: int
    column: int
    type: str
    """`s` for any text, and otherwise the format's own letter, such as `n` for a number."""
    value: str
    number_format: str
    uncalculated: bool
    """Whether it has a formula that no spreadsheet has worked out."""


class Merge(NamedTuple):
    """The first column of a range of merged cells."""

    column: int
    rows: range


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._paths = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        path = next((to for _, kind, to in self._links("") if kind == "officeDocument"), "workbook")
        self._book, self._parts = self._tree(path), list(self._links(path))
        self.counts_from_1904 = self._setting("workbookPr", "date1904")
        self._recalculates = self._setting("calcPr", "fullCalcOnLoad")

    @cached_property
    def sheets(self) -> dict[str, str]:
        """The path of each visible worksheet, by its name."""
        paths = {id_: path for id_, kind, path in self._parts if kind == "worksheet"}
        return {
            _unescaped(sheet.attrib["name"]): paths[id_]
            for sheet in self._book.iterfind("{*}sheets/{*}sheet")
            for key, id_ in sheet.items()
            if key.endswith("}id") and id_ in paths and sheet.get("state", "visible") == "visible"
        }

    def contents(self, sheet: str) -> Iterator[StoredCell | Merge]:
        """Yield the cells that have a value or a formula, and then the merged ranges."""
        from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

        row = 0
        for tag, element in self._elements(self.sheets[sheet], "row", "mergeCell"):
            if tag == "mergeCell":
                left, top, _, bottom = range_boundaries(element.attrib["ref"])
                if left and top and bottom:
                    yield Merge(left, range(top, bottom + 1))
                continue
            row, column = int(float(element.get("r", row + 1))), 0
            for cell in element:
                place = cell.get("r")
                column = coordinate_to_tuple(place)[1] if place else column + 1
                if len(cell) and (found := self._cell(row, column, cell)):
                    yield found

    def _cell(self, row: int, column: int, cell: Element) -> StoredCell | None:
        namespace, kind = cell.tag[:-1], cell.get("t", "n")
        value = cell.findtext(f"{namespace}v") or ""
        # A library that cannot calculate saves nothing, or 0 and a request to calculate.
        unsaved = (not value and kind != "str") or (value == "0" and self._recalculates)
        uncalculated = unsaved and cell.find(f"{namespace}f") is not None
        if kind == "s":
            value = value and self._strings[int(value)]
        elif kind == "inlineStr":
            kind, value = "s", "".join(map(_text, cell.iterfind(f"{namespace}is")))
        elif kind == "str":
            kind, value = "s", _unescaped(value)
        if not (value or uncalculated):
            return None
        number_format = self._formats.get(cell.get("s", "0"), "General")
        return StoredCell(row, column, kind, value, number_format, uncalculated)

    @cached_property
    def _strings(self) -> list[str]:
        paths = [path for _, kind, path in self._parts if kind == "sharedStrings"]
        return [_text(item) for path in paths for _, item in self._elements(path, "si")]

    @cached_property
    def _formats(self) -> dict[str, str]:
        """The number format of each style."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        paths = [p for _, kind, p in self._parts if kind == "styles" and p.lower() in self._paths]
        if not paths:
            return {}
        styles = self._tree(paths[0])
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        for own in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[own.attrib["numFmtId"]] = own.attrib["formatCode"]
        return {
            str(at): codes.get(style.get("numFmtId", "0"), "General")
            for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }

    def _setting(self, tag: str, name: str) -> bool:
        return any(found.get(name) in _TRUE for found in self._book.iterfind(f"{{*}}{tag}"))

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        """Yield the id, kind and path of each part that this one refers to."""
        folder, name = posixpath.split(part)
        for link in self._tree(posixpath.join(folder, "_rels", f"{name}.rels")):
            path = posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"]))
            yield link.attrib["Id"], posixpath.basename(link.attrib["Type"]), path.lstrip("/")

    def _tree(self, path: str) -> Element:
        return fromstring(self._archive.read(self._paths[path.lower()]))

    def _elements(self, path: str, *tags: str) -> Iterator[tuple[str, Element]]:
        with self._archive.open(self._paths[path.lower()]) as file:
            for _, element in iterparse(file):
                if (tag := element.tag.rpartition("}")[2]) in tags:
                    yield tag, element
                    element.clear()


def _text(item: Element) -> str:
    """Join the runs of a rich text, leaving out its phonetic guide."""
    runs = (part.findtext("{*}t") if part.tag.endswith("}r") else None for part in item)
    plain = (part.text for part in item if part.tag.endswith("}t"))
    return _unescaped("".join(filter(None, (*plain, *runs))))


def _unescaped(text: str) -> str:
    """Read `_x000D_` and its like, each of which is one UTF-16 code unit."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16")
