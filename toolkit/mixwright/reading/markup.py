"""What a workbook says about its cells besides their values, which the reader of values leaves out."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

_BUILT_IN_PERCENT = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')  # In 0"%" the sign is a caption, and scales nothing.
_REFERENCE = re.compile(r"([A-Z]+)([0-9]+)")


@dataclass(frozen=True)
class Markup:
    """Rows, columns and (row, column), counted from 0. `uncomputed` are formulas with no stored value."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    percentages: set[tuple[int, int]] = field(default_factory=set)
    uncomputed: set[tuple[int, int]] = field(default_factory=set)


def markup_of(archive: ZipFile, sheet: str, height: int, width: int) -> Markup | None:
    """None for a binary workbook. `height` and `width` bound the ranges, which may span the whole sheet."""
    if "content.xml" in archive.namelist():
        with archive.open("content.xml") as part:
            return _open_document(part, sheet, height, width)
    (book_path,) = (path for kind, path in _related(archive, "").values() if kind == "officeDocument")
    if not book_path.endswith(".xml"):
        return None
    book, parts = fromstring(archive.read(book_path)), _related(archive, book_path)
    entry = {each.get("name"): each for each in book.iterfind("{*}sheets/*")}[sheet]
    styles = [fromstring(archive.read(path)) for kind, path in parts.values() if kind == "styles"]
    # A program that cannot calculate stores 0 for each formula, and asks Excel to do it on opening.
    deferred = any(_is_on(each.get("fullCalcOnLoad")) for each in book.iterfind("{*}calcPr"))
    with archive.open(parts[_attributes(entry)["id"]][1]) as part:
        return _excel(part, _percent_styles(styles[0]) if styles else set(), deferred, width)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


def _is_on(flag: str | None) -> bool:
    return flag in ("1", "true")


def _related(archive: ZipFile, path: str) -> dict[str, tuple[str, str]]:
    """The kind and the path of each part that the part at `path` refers to, by id."""
    folder, name = posixpath.split(path)
    stored = {each.lower().replace("\\", "/"): each for each in archive.namelist()}

    def found(target: str) -> str:
        whole = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
        return stored.get(whole.lower(), whole)

    links = (link.attrib for link in fromstring(archive.read(found(f"_rels/{name}.rels"))))
    return {link["Id"]: (posixpath.basename(link["Type"]), found(link["Target"])) for link in links}


def _percent_styles(styles: Element) -> set[str]:
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    formats = _BUILT_IN_PERCENT | {key for key, code in codes.items() if "%" in _LITERAL.sub("", code)}
    listed = enumerate(styles.iterfind("{*}cellXfs/*"))
    return {str(position) for position, style in listed if style.get("numFmtId") in formats}


def _excel(part: IO[bytes], percent_styles: set[str], deferred: bool, width: int) -> Markup:
    found, row = Markup(), -1
    for _, element in iterparse(part):
        tag = _local(element.tag)
        if tag == "col" and _is_hidden(element, "width"):
            first, last = int(element.attrib["min"]), int(element.attrib["max"])
            found.hidden_columns.update(range(first - 1, min(last, width)))
        elif tag == "row":
            row, column = int(element.get("r", row + 2)) - 1, -1
            if _is_hidden(element, "ht"):
                found.hidden_rows.add(row)
            for cell in element:
                column = _column(cell, column + 1)
                if cell.get("s", "0") in percent_styles:
                    found.percentages.add((row, column))
                if _is_uncomputed(cell, deferred):
                    found.uncomputed.add((row, column))
            element.clear()
    return found


def _is_hidden(line: Element, size: str) -> bool:
    return _is_on(line.get("hidden")) or float(line.get(size, 1)) == 0


def _column(cell: Element, following: int) -> int:
    """A cell need not say where it is, if it follows the one before."""
    if not (reference := _REFERENCE.fullmatch(cell.get("r", ""))):
        return following
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(reference[1]))) - 1


def _is_uncomputed(cell: Element, deferred: bool) -> bool:
    if not len(cell) or _local(cell[0].tag) != "f":
        return False
    value = cell.findtext("{*}v")
    if cell.get("t") in ("str", "inlineStr"):  # Empty text is what =IF(A1="", "", …) gives.
        return len(cell) == 1
    return not value or (deferred and value == "0")


def _open_document(part: IO[bytes], sheet: str, height: int, width: int) -> Markup:
    found, row, column, inside = Markup(), 0, 0, False
    for event, element in iterparse(part, ("start", "end")):
        tag = _local(element.tag)
        if event == "start":
            inside = _attributes(element).get("name") == sheet if tag == "table" else inside
        elif inside and tag == "table-column":
            own = _attributes(element)
            first, column = column, column + int(own.get("number-columns-repeated", 1))
            if own.get("visibility", "visible") != "visible":
                found.hidden_columns.update(range(first, min(column, width)))
        elif inside and tag == "table-row":
            own = _attributes(element)
            first, row = row, row + int(own.get("number-rows-repeated", 1))
            if own.get("visibility", "visible") != "visible":
                found.hidden_rows.update(range(first, min(row, height)))
            _mark_cells(found, element, range(first, min(row, height)), width)
            element.clear()
    return found


def _mark_cells(found: Markup, cells: Element, rows: range, width: int) -> None:
    column = 0
    for own in map(_attributes, cells):
        first, column = column, column + int(own.get("number-columns-repeated", 1))
        if own.get("value-type") == "percentage":
            found.percentages.update((i, j) for i in rows for j in range(first, min(column, width)))
