"""The sheets that exist, and a new one for the lab to fill in, which a study then reads as it is."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from ..figures.style import Plot
from ..reading.cells import escape_cell, folded, shown
from ..reading.table import read_frame
from ..study.assembly import captioned
from ..study.dataset import Dataset
from ..study.spec import Spec
from ..studyfile.loading import spec_from_file
from ..studyfile.rows import chosen_rows, data_files, dataset_of, matching, prepared, selected
from ..studyfile.validation import normalised, validated
from ..tables.table import Table
from ..text import columns_of

SUFFIXES = (".xlsx", ".csv")
ROW_INCHES = 15 / 72  # Of a spreadsheet's row.

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | None


def study_and_runs(source: Source, keys: dict[str, Any]) -> tuple[Spec, Dataset | None]:
    """The study, and the runs that exist. Only their settings are read, so they may be in progress."""
    files: dict[str, Path] = {}
    if source is None or isinstance(source, pd.DataFrame):
        spec = captioned(validated(normalised(keys)), {})
        if spec.data:
            raise MixwrightError("data is a key of study files. Give the runs that exist as a data frame.")
    else:
        spec, patterns = spec_from_file(source, **keys)
        folder = Path(source).parent
        found = [each for each in patterns if any(path.exists() for path in matching(each, folder))]
        files = data_files(found, folder) if found else {}
    settings = spec.model_copy(update={"responses": {}, "descriptors": {}})
    if isinstance(source, pd.DataFrame):
        table = prepared(read_frame(source, spec.decimal, spec.missing), settings)
        earlier = selected(settings, table, {"": table.columns})
    elif files:
        earlier = dataset_of(settings, files)
    else:
        return spec, None
    whole = earlier.spec.model_copy(update={"responses": spec.responses})
    return spec, replace(
        earlier, spec=whole, frame=earlier.frame.assign(**dict.fromkeys(spec.responses, np.nan))
    )


def lab_sheet(
    spec: Spec, settings: pd.DataFrame, blocks: Iterable[int] | None = None, earlier: Dataset | None = None
) -> pd.DataFrame:
    """An id, the block, the `settings`, and an empty column for each thing that is to be measured.

    `blocks` count from 0, and by default the runs are one block. Ids and blocks go on from `earlier` rows.
    Each run is a sample of its own, so a group column that has no other role repeats the id.
    """
    first = len(earlier.frame) + earlier.unselected + 1 if earlier else 1
    ids = np.arange(first, first + len(settings))
    taken = {folded(name) for name in (*spec.factors, *spec.responses, *spec.descriptors, spec.block or "")}
    names = chain(["Run", "Run id"], (f"Run id {k}" for k in count(2)))
    columns: dict[str, Any] = {next(name for name in names if folded(name) not in taken): ids}
    if spec.block:
        codes = np.zeros(len(settings), dtype=int) if blocks is None else np.array(list(blocks))
        used = {shown(label) for label in earlier.frame[spec.block].dropna()} if earlier else set()
        unused = (label for label in count(len(used) + 1) if str(label) not in used)
        columns[spec.block] = np.array(list(islice(unused, codes.max() + 1)))[codes]
    columns |= {name: ids for name in spec.group if folded(name) not in taken | set(map(folded, columns))}
    columns |= {str(name): column.array for name, column in settings.items()}
    return pd.DataFrame(columns | dict.fromkeys([*spec.responses, *spec.descriptors], np.nan))


def require_selected(spec: Spec, runs: pd.DataFrame) -> None:
    """A run that `where` leaves out would be made for nothing."""
    if not all_selected(spec, runs):
        raise MixwrightError(
            f"The study uses only rows that meet {quoted(spec.where)}, which not every planned run is sure "
            "to. Make what it names a factor, with a fixed value or bounds to match, or plan with where = []."
        )


def all_selected(spec: Spec, runs: pd.DataFrame) -> bool:
    with suppress(MixwrightError):
        return not spec.where or len(chosen_rows(spec, read_frame(runs))[1]) == len(runs)
    return False


def check_destination(path: Path, spec: Spec) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise unknown("suffix for a lab's sheet", path.suffix, SUFFIXES)
    if path.exists():
        raise MixwrightError(f'"{path}" exists, and may hold results. Choose another name for the new sheet.')
    if spec.sheet and path.suffix.lower() == ".csv":
        raise MixwrightError(f'The study reads the sheet "{spec.sheet}", so write an .xlsx file.')


def write_sheet(
    frame: pd.DataFrame, path: Path, spec: Spec, about: Sequence[str | Table | Plot] = ()
) -> Path:
    """Writes a new file, in the way that the study reads. A workbook shows `about` on a second sheet."""
    check_destination(path, spec)
    content = _csv(frame, spec) if path.suffix.lower() == ".csv" else _workbook(frame, spec, about)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise MixwrightError(f'Cannot write "{path}": {error.strerror}.') from None
    return path


def next_step(study: Path, sheet: Path | None) -> str:
    """What is left for the user to do, once the sheet is written or if none was."""
    if sheet is None:
        return "To write these runs as a sheet for the lab, add --out with a new .xlsx or .csv file."
    read = (path for pattern in spec_from_file(study)[1] for path in matching(pattern, study.parent))
    if sheet.resolve() in map(Path.resolve, read):
        return f"Wrote {sheet}. The study reads it as you fill it in."
    return f"Wrote {sheet}. Add it to the list of files under data in {study.name}, and fill it in."


def _cells(frame: pd.DataFrame) -> list[list[str | float]]:
    rows = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    return [list(map(str, frame.columns)), *rows]


def _csv(frame: pd.DataFrame, spec: Spec) -> bytes:
    mark, content = spec.decimal or ".", io.StringIO()
    csv.writer(content, delimiter=";" if mark == "," else ",", lineterminator="\n").writerows(
        [escape_cell(cell) if isinstance(cell, str) else f"{cell:.15g}".replace(".", mark) for cell in row]
        for row in _cells(frame)
    )
    text = content.getvalue()
    try:
        # Excel reads UTF-8 only after a byte-order mark.
        return text.encode(spec.encoding or ("utf-8" if text.isascii() else "utf-8-sig"))
    except (LookupError, UnicodeError) as error:
        raise MixwrightError(f'Cannot write with encoding = "{spec.encoding}": {error}.') from None


def _workbook(frame: pd.DataFrame, spec: Spec, about: Sequence[str | Table | Plot]) -> bytes:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxInputError

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        try:
            _runs(book, book.add_worksheet(spec.sheet or "Runs"), frame)
            if about:
                _about(book, book.add_worksheet("About these runs"), about)
        except XlsxInputError as error:
            raise MixwrightError(f'A workbook cannot have sheet = "{spec.sheet}". {error}') from None
    return content.getvalue()


def _text(sheet: Any, line: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take this for its own markup.
        sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:], style)
    elif text:
        sheet.write_string(line, column, text, style)
    else:
        sheet.write_blank(line, column, None, style)


def _runs(book: Any, sheet: Any, frame: pd.DataFrame) -> None:
    header = book.add_format({"bold": True, "bottom": 1, "align": "center"})
    given = book.add_format({"align": "center"})
    wanted = book.add_format({"bg_color": "#FFF8DC", "border": 1, "border_color": "#BFBFBF"})
    rows = _cells(frame)
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            if isinstance(cell, str):
                _text(sheet, line, column, cell, header if line == 0 else given if cell else wanted)
            else:
                sheet.write_number(line, column, cell, given)
    for column, cells in enumerate(zip(*rows, strict=True)):
        sheet.set_column(column, column, max(8, *(columns_of(str(cell)) for cell in cells)) + 2)
    sheet.freeze_panes(1, 1)
    sheet.repeat_rows(0)
    sheet.fit_to_pages(1, 0)


def _about(book: Any, sheet: Any, about: Sequence[str | Table | Plot]) -> None:
    """One column of text, which a reader never takes for the table of runs."""
    prose = book.add_format({"text_wrap": True, "valign": "top"})
    aligned = book.add_format({"font_name": "Courier New", "font_size": 9})
    sheet.set_column(0, 0, 120)
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    line = 0
    for part in about:
        if isinstance(part, Table):
            texts = repr(part).splitlines()
        else:
            texts = [part.caption if isinstance(part, Plot) else part]
        for text in texts:
            _text(sheet, line, 0, text, aligned if isinstance(part, Table) else prose)
            line += 1
        if isinstance(part, Plot):
            images = part.images("png")
            sheet.insert_image(line, 0, f"{part.name}.png", {"image_data": io.BytesIO(images.files["png"])})
            line += math.ceil(images.height / ROW_INCHES)
        line += 1
