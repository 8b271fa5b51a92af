"""Takes the rows of cells from the sheet of a workbook that holds the trial."""

from __future__ import annotations

import warnings
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.messages import DataError, LimitError, listing
from .limits import MAX_BYTES, MAX_CELLS, check_bytes, check_cells

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# A sheet with fewer rows than this cannot hold a trial, so it is no rival to one that can.
MIN_ROWS = 20


def read_workbook(file: Path, sheet: str | int | None) -> tuple[list[list[Any]], list[str]]:
    """Return the rows, and a note if a sheet was chosen among several."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_reach(file)
        with file.open("rb") as opened, CalamineWorkbook.from_filelike(opened) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
            wanted = names if sheet is None else [_named(sheet, [s.name for s in sheets])]
            chosen = _with_data(
                [book.get_sheet_by_name(name, load_merged_cells=True) for name in wanted]
            )
    except (CalamineError, zipfile.BadZipFile, KeyError, SyntaxError):
        raise DataError(
            "It does not open as a workbook. If it is a zip archive, unzip it. If it has a "
            "password or is damaged, save a copy from your spreadsheet program."
        ) from None
    last_row, last_column = chosen.end or (0, 0)
    check_cells((last_row + 1) * (last_column + 1))
    rows = [
        [cell.strip() if isinstance(cell, str) else cell for cell in row]
        for row in chosen.to_python(skip_empty_area=False)
    ]
    # A cell merged downwards speaks for each of its rows.
    for (top, left), (bottom, _) in chosen.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    others = [name for name in names if name != chosen.name]
    return rows, [f"Read the sheet {chosen.name!r}, and not {listing(others)}."] if others else []


def _check_reach(file: Path) -> None:
    """Look before loading: a small workbook can unpack to more than memory holds."""
    import openpyxl

    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        check_bytes(sum(m.file_size for m in archive.infolist()), 5 * MAX_BYTES, "it unpacks to")
        if "xl/workbook.xml" not in archive.namelist():
            return
    with file.open("rb") as opened, warnings.catch_warnings(action="ignore"):
        for sheet in openpyxl.load_workbook(opened, read_only=True).worksheets:
            if (sheet.max_row or 0) * (sheet.max_column or 0) > 5 * MAX_CELLS:
                raise LimitError(
                    f"The limit is {MAX_CELLS:,} cells, but the sheet {sheet.title!r} spans "
                    f"{sheet.calculate_dimension()}. Delete any stray cell far from the data."
                )


def _named(sheet: str | int, names: list[str]) -> str:
    for name in names:
        if isinstance(sheet, str) and name.strip().casefold() == sheet.strip().casefold():
            return name
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    raise DataError(f"It has no sheet {sheet!r}. Its sheets are {listing(names, 20)}.")


def _with_data(sheets: list[CalamineSheet]) -> CalamineSheet:
    """Pass over sheets of notes, but never choose between two that could be the trial."""

    def promise(sheet: CalamineSheet) -> tuple[bool, bool]:
        is_table = sheet.width > 1 and sheet.height > 1
        return is_table, is_table and sheet.height >= MIN_ROWS

    best = max(map(promise, sheets))
    tops = [sheet.to_python(nrows=1) for sheet in sheets if promise(sheet) == best]
    rivals = [
        s for s in sheets if promise(s) == best or (promise(s)[0] and s.to_python(nrows=1) in tops)
    ]
    if len(rivals) > 1 and any(best):
        raise DataError(
            f"The sheets {listing(sheet.name for sheet in rivals)} each hold a table. Choose one "
            "with sheet=."
        )
    return rivals[0]
