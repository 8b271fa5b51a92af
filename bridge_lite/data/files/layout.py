"""Finds the header and the participants among a file's rows."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...core.messages import DataError
from .limits import check_cells
from .numbers import is_number
from .rows import SAMPLE_ROWS, Columns, Row, filled

Numbered = Sequence[tuple[int, Row]]

MAX_FOOTER = 40
# How Qualtrics marks the responses that a survey's author gave while trying it out.
PREVIEWS = {"Status": "Survey Preview", "DistributionChannel": "preview"}


def find_table(rows: Sequence[Row], given: int | None) -> tuple[pd.DataFrame, list[str]]:
    """Return the participants' cells under their names, and notes on what was set aside."""
    numbered = [(number, row) for number, row in enumerate(rows, 1) if filled(row)]
    if len(numbered) < 2:
        raise DataError("It needs a row of column names and rows of data, but it has no data.")
    columns = Columns([row for _, row in numbered])
    place = _header_place(numbered[:SAMPLE_ROWS], columns)
    if given:
        place = sum(number < given for number, _ in numbered[:-1])
    header, body = numbered[place][1], numbered[place + 1 :]
    start = 0
    while start < len(body) - 1 and columns.is_heading(body[start][1]):
        start += 1
    stop = _footer_place(body, start, columns)

    kinds = _sorted_out(header, body[start:stop], columns)
    kept = kinds.pop("", [])
    if not kept:
        raise DataError("It has column names, but no rows of data under them.")
    _check_short_rows(header, kept)
    set_aside = {
        "above the column names": numbered[:place],
        "as further headings": body[:start],
        **kinds,
        "as totals or notes below the data": body[stop:],
    }
    notes = [f"Set aside {_rows(found)} {why}." for why, found in set_aside.items() if found]
    return _frame(_with_items(header, body[0][1]) if start else header, kept), notes


def _footer_place(body: Numbered, start: int, columns: Columns) -> int:
    stop = len(body)
    for i in range(max(start + 1, stop - MAX_FOOTER), stop):
        row, after_blank = body[i][1], body[i][0] > body[i - 1][0] + 1
        is_aside = filled(row) == 1 and not any(columns.is_participant(r) for _, r in body[i:])
        opens_footer = columns.is_summary(row) or (is_aside and not any(columns.fits(row)))
        # A summary between two groups of participants is not the end.
        if after_blank and opens_footer and not any(columns.has_id(r) for _, r in body[i:]):
            return i
    while stop > start + 1 and (
        columns.is_summary(body[stop - 1][1]) or columns.is_remark(body[stop - 1][1])
    ):
        stop -= 1
    return stop


def _sorted_out(header: Row, body: Numbered, columns: Columns) -> dict[str, list[tuple[int, Row]]]:
    """Group the rows by the reason to set them aside, which for a participant is empty."""
    names = [str(cell).casefold() for cell in header]
    words = {name for name in names if name[:1].isalpha()}
    previews = [(j, PREVIEWS[name]) for j, name in enumerate(header) if name in PREVIEWS]
    kinds = defaultdict(list)
    for number, row in body:
        if str(row[0]).casefold() in names and words <= {str(c).casefold() for c in row} and words:
            if [str(cell).casefold() for cell in row] != names:
                raise DataError(
                    f"Row {number:,} names the columns again, in another order. Put both parts' "
                    "columns in the same order."
                )
            kinds["as repeats of the names"].append((number, row))
        elif columns.is_summary(row):
            kinds["as totals"].append((number, row))
        elif columns.is_remark(row):
            raise DataError(
                f"Row {number:,} holds only a heading or a remark, with more rows below. If those "
                "are participants to analyse, delete the heading. If not, delete them too."
            )
        elif any(row[j : j + 1] == [mark] for j, mark in previews):
            kinds["as survey previews"].append((number, row))
        else:
            kinds[""].append((number, row))
    return kinds


def _with_items(header: Row, below: Row) -> Row:
    """Where one question spans several columns, the items under it are their names."""
    names = list(header)
    for j in range(1, min(len(header), len(below))):
        if header[j] == "" and below[j] != "" and below[j - 1] != "":
            names[j - 1 : j + 1] = below[j - 1 : j + 1]
    return names


def _header_place(numbered: Numbered, columns: Columns) -> int:
    rows = [row for _, row in numbered]
    first = next((i for i, row in enumerate(rows) if columns.is_participant(row)), len(rows))
    above = [i for i in range(first) if columns.fullness(rows[i]) > 0.5]
    if not above:
        # The names may be numbers themselves, such as weeks, beside a few that are words.
        if first == len(rows) or all(columns.fits(rows[first])):
            raise DataError("It has no row of column names above the data. Add one.")
        return first

    def merit(i: int) -> tuple[bool, int, int]:
        are_words = not any(columns.fits(rows[i])[1:]) or not any(map(is_number, rows[i]))
        # Blank rows part a title from the table, so the later block wins a tie.
        blanks_above = numbered[i][0] - i if first < len(rows) else 0
        return are_words, len({*rows[i]} - {""}), blanks_above

    return max(above, key=merit)


def _check_short_rows(header: Row, numbered: Numbered) -> None:
    """Some programs end each row at its last value. In other files, a short row has lost a cell."""
    short = [(number, row) for number, row in numbered if filled(header[len(row) :])]
    if short and (short[0] == numbered[-1] or any(row[-1] == "" for _, row in numbered)):
        number, row = short[0]
        raise DataError(
            f"Row {number:,} has {len(row)} cells, but there are {len(header)} column names. The "
            "file may be cut short. If it is whole, add a separator for each blank cell."
        )


def _frame(header: Row, numbered: Numbered) -> pd.DataFrame:
    rows, width = [row for _, row in numbered], len(header)
    if too_long := [pair for pair in numbered if filled(pair[1][width:])]:
        # R's write.table gives the row names no heading.
        is_named = all(len(row) == width + 1 for row in rows)
        if not (is_named and [row[0] for row in rows] == [str(i + 1) for i in range(len(rows))]):
            number, row = too_long[0]
            raise DataError(
                f"Row {number:,} has {len(row)} cells, but there are {width} column names. A value "
                "with the separator in it needs quotation marks, and every column needs a name."
            )
        header, width = ["", *header], width + 1
    check_cells(len(rows) * width)
    cells = pd.DataFrame([[*row[:width], *[""] * (width - len(row))] for row in rows], dtype=object)
    if width == 1 and any(mark in str(header[0]) for mark in ",;\t"):
        raise DataError(
            "Each row is all in one cell. In a spreadsheet, split them with Text to Columns."
        )
    names = [_name(cell) or f"column {j}" for j, cell in enumerate(header, 1)]
    in_use = [cell != "" or bool((cells[j] != "").any()) for j, cell in enumerate(header)]
    return cells.set_axis(names, axis=1).loc[:, in_use]


def _name(cell: Any) -> str:
    text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _rows(numbered: Numbered) -> str:
    numbers = [f"{number:,}" for number, _ in numbered]
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(numbers[:5])}{more}"
