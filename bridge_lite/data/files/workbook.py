"""Takes the rows of cells from the sheet of a workbook that holds the trial."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...core.checks import check_limit
from ...core.messages import DataError, listing
from .layout import Rows
from .limits import MAX_CELLS, check_bytes

# A sheet with fewer rows than this cannot hold a trial, so it is no rival to one that can.
MIN_ROWS = 20
MAX_UNPACKED_BYTES, SMALL_BYTES, MAX_CELLS_IF_SMALL = 1_000_000_000, 15_000_000, 5_000_000
STRAY = "Delete any stray cell far from the data, or export only the columns that you need."
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>(?!</)')
_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[ />])([^<>]*)")


def read_workbook(file: Path, sheet: str | int | None, notes: list[str]) -> Rows:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        in_ods = _check_reach(file) if zipfile.is_zipfile(file) else []
        with file.open("rb") as opened, CalamineWorkbook.from_filelike(opened) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
            wanted = names if sheet is None else [_named(sheet, [s.name for s in sheets])]
            loaded = [book.get_sheet_by_name(name, load_merged_cells=not in_ods) for name in wanted]
            place = book.sheet_names.index((chosen := _with_data(loaded)).name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise DataError(
            "It does not open as a workbook. If it is a zip archive, unzip it. If it has a "
            "password or is damaged, save a copy from your spreadsheet program."
        ) from None
    rows = {
        number: [""] * chosen.start[1] + [c.strip() if isinstance(c, str) else c for c in row]
        for number, row in enumerate(chosen.iter_rows() if chosen.start else [], 1)
        if row.count("") < len(row)
    }
    # A cell merged downwards speaks for each of its rows.
    for (top, left), (bottom, _) in in_ods[place] if in_ods else chosen.merged_cell_ranges:
        for number in rows.keys() & range(top + 2, bottom + 2):
            rows[number][left : left + 1] = rows.get(top + 1, rows[number])[left : left + 1]
    if others := [name for name in names if name != chosen.name]:
        notes.append(f"Read the sheet {chosen.name!r}, and not {listing(others)}.")
    return rows


def _check_reach(file: Path) -> list[list[Any]]:
    """Look before loading: a sheet takes memory for every cell up to its farthest one."""
    from openpyxl.utils import column_index_from_string

    with zipfile.ZipFile(file) as archive:
        parts, cells = archive.infolist(), 0
        check_bytes(size := sum(p.file_size for p in parts), MAX_UNPACKED_BYTES, "it unpacks to")
        most = MAX_CELLS if size > SMALL_BYTES else MAX_CELLS_IF_SMALL
        for part in (part for part in parts if re.search(r"worksheets/[^/]+$", part.filename)):
            height = width = 0
            for piece in _pieces(archive, part.filename):
                # A sheet's stated size counts formatted blanks, so only a huge sheet's is believed.
                found = _LAST_CELL.findall(piece) if part.file_size > 20 * MAX_CELLS else []
                found += _FILLED_CELL.findall(piece)
                height = max([height, *(int(row) for _, row in found)])
                width = max([width, *(column_index_from_string(c.decode()) for c in dict(found))])
                check_limit(cells + height * width, most, "cells for its size", STRAY)
            cells += height * width
        return _check_ods(archive, most) if "content.xml" in archive.namelist() else []


def _check_ods(archive: zipfile.ZipFile, most: int) -> list[list[Any]]:
    """The same for OpenDocument. Return each sheet's merged ranges, which calamine omits."""
    merged: list[list[Any]] = []
    cells = height = width = row = rows = column = 0
    for tag, text in (t for p in _pieces(archive, "content.xml") for t in _ODS_TAG.findall(p)):
        counts = {key: int(n) for key, n in re.findall(rb'number-([\w-]+)="(\d+)"', text)}
        if not tag:
            merged.append([])
            cells, height, width, row, rows = cells + height * width, 0, 0, 0, 0
        elif tag == b"-row":
            row, rows, column = row + rows, counts.get(b"rows-repeated", 1), 0
        else:
            if spanned := counts.get(b"rows-spanned"):
                merged[-1].append(((row, column), (row + spanned - 1, column)))
            column += counts.get(b"columns-repeated", 1)
            if b"value-type" in text:
                height, width = row + rows, max(width, column)
                check_limit(cells + height * width, most, "cells for its size", STRAY)
    return merged


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as part:
        while piece := part.read(2**22):
            yield piece + b"".join(iter(lambda: part.read(1).strip(b">"), b"")) + b">"


def _named(sheet: str | int, names: list[str]) -> str:
    wanted = sheet.strip().casefold() if isinstance(sheet, str) else sheet
    for place, name in enumerate(names):
        if wanted in (place, name.strip().casefold()):
            return name
    raise DataError(f"It has no sheet {sheet!r}. Its sheets are {listing(names, 20)}.")


def _with_data(sheets: list[Any]) -> Any:
    """Pass over sheets of notes, but never choose between two that could be the trial."""

    def promise(sheet: Any) -> tuple[bool, bool]:
        is_table = sheet.width > 1 and sheet.height > 1
        return is_table, is_table and sheet.height >= MIN_ROWS

    best = max(map(promise, sheets))
    tops = [sheet.to_python(nrows=1) for sheet in sheets if promise(sheet) == best]
    rivals = [
        s for s in sheets if promise(s) == best or (promise(s)[0] and s.to_python(nrows=1) in tops)
    ]
    if len(rivals) > 1 and any(best):
        found = f"The sheets {listing(sheet.name for sheet in rivals)} each hold a table."
        raise DataError(found, "Choose one with {sheet}.")
    return rivals[0]
