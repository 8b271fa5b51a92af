"""Finds the column names and the participants among a file's rows."""

import re
from collections import Counter, defaultdict
from statistics import median, mode
from typing import Any

import pandas as pd

from ...core.messages import DataError
from ..columns import MISSING_SPELLINGS
from .exports import export_headings, joined_names
from .limits import check_cells
from .numbers import is_number

Row = list[Any]
Rows = dict[int, Row]  # by their numbers in the file

SAMPLE_ROWS, MAX_TOTALS, MIN_SHORT_ROWS = 300, 3, 5
_TOTAL = re.compile(r"(\S+ ){0,2}((sub)?total|sum|mean|average|median)s?( \S+){0,2}:?", re.I)
_STATISTIC = re.compile(r"(m|sd|se|std\.? ?dev\.?|count|n|min|max):?", re.I)  # or someone's name
SAY = "If the file was misread, pass {separator}, or the row of names as {header}."


def find_table(rows: Rows, header: int | None) -> tuple[pd.DataFrame, dict[str, list[int]]]:
    """Return the cells under their names, and the rows set aside, by reason."""
    numbers = [number for number, row in rows.items() if _filled(row)]
    used = [number for number in numbers if number >= (header or 0)]
    if len(used) < 2 or header not in (None, used[0]):
        raise DataError("It has no data under a row of column names.", SAY)
    start, stop = _headings([rows[number] for number in used[:SAMPLE_ROWS]], header is not None)
    headings = [rows[number] for number in used[start:stop]]
    body = {number: rows[number] for number in used[stop:]}
    set_aside = {
        "above the column names": numbers[: numbers.index(used[start])],
        "as further headings": used[start + 1 : stop],
        "as repeats of the names": _take_repeats(body, headings),
    }
    set_aside |= _take_totals(body) if body else {}
    if not body:
        raise DataError("It has column names, but no participants under them.")
    return _frame(*joined_names(headings), body), set_aside


class _Columns:
    """What some rows hold in each column: numbers, answers that recur, or names that do not."""

    def __init__(self, rows: list[Row]) -> None:
        self._seen = defaultdict[int, list[Any]](list)
        for j, cell in (pair for row in rows for pair in _given(row)):
            self._seen[j].append(cell)
        columns = self._seen.items()
        self.numbers = {j for j, cells in columns if 2 * sum(map(is_number, cells)) >= len(cells)}
        self.answers = {j for j, cells in columns if 2 * len({*cells}) <= len(cells)} - self.numbers

    def fits(self, row: Row, least: int = 1) -> list[bool]:
        """For each cell, whether it is a number among numbers, or an answer given so often."""
        return [
            is_number(cell) if j in self.numbers else self._seen[j].count(cell) >= least
            for j, cell in _given(row)
        ]


def _headings(top: list[Row], is_given: bool) -> tuple[int, int]:
    """The table starts at its first row over half full. Its most varied heading has the names."""
    widest = max(map(_filled, top))
    start = stop = 0 if is_given else [2 * _filled(row) > widest for row in top].index(True)
    for place in range(start + 1):
        if count := export_headings(top[place:]):
            return place, place + count
    while (stop := stop + 1) < len(top) - 1:
        # A further heading has words over numbers, or a question, and nothing of a participant's.
        row, below = top[stop], _Columns([row for row in top[stop:] if row != top[stop]])
        has_words = any(j in below.numbers or str(cell).endswith("?") for j, cell in _given(row))
        if (_given(row) and not has_words) or any(below.fits(row)):
            break
    if not is_given:
        start = max(range(start, stop), key=lambda i: len({*top[i]} - {""}))
        if all(_Columns([row for row in top[start:] if row != top[start]]).fits(top[start])):
            raise DataError("It has no row of column names above the data. Add one.", SAY)
    return start, stop


def _take_repeats(body: Rows, headings: list[Row]) -> list[int]:
    """Remove the headings of a second file that was pasted under the first."""
    names = [str(cell).casefold() for cell in headings[0]]
    for number, row in body.items():
        if str(row[0]).casefold() in names and (again := [str(cell).casefold() for cell in row]):
            if again == names:
                body[number] = headings[0]
            elif sorted(again) == sorted(names):
                raise DataError(f"Row {number:,} names the columns again, in another order.")
    return [number for number in [*body] if body[number] in headings and body.pop(number)]


def _take_totals(body: Rows) -> dict[str, list[int]]:
    """Remove totals, and everything from the first total or note after the last participant."""
    sample = [*body.values()][:: 1 + len(body) // SAMPLE_ROWS]
    columns, usual = _Columns(sample), median(map(_filled, sample))
    openings = {n: next(p for p in enumerate(row) if p[1] != "") for n, row in body.items()}
    counts, first = Counter(openings.values()), mode(j for j, _ in openings.values())
    totals, notes, last = [], [], 0
    for number, (j, cell) in openings.items():
        row, is_telling = body[number], j in columns.numbers or j in columns.answers
        is_odd = isinstance(cell, str) and (j in columns.numbers or counts[j, cell] <= MAX_TOTALS)
        if is_odd and _is_total(row, j, columns):
            totals.append(number)
        elif 2 * _filled(row) > usual:
            last = number if j <= first else last
        elif is_odd and (is_telling or cell.count(" ") > 1) and {*columns.fits(row, 2)} == {False}:
            notes.append(number)
    end = min((number for number in totals + notes if number > last), default=max(body) + 1)
    # In mid-table, a full row that begins with "Average" may well be somebody's.
    notes += [n for n in totals if _filled(body[n]) >= usual and first not in columns.numbers]
    if min(notes, default=end) < end:
        raise DataError(
            f"Row {min(notes):,} looks like a heading, a remark or a total, with more rows below. "
            "Delete it, and those too unless they are participants. If it is one itself, reword it."
        )
    return {
        "as totals": [n for n in totals if n < end and body.pop(n)],
        "as totals or notes below the data": [n for n in [*body] if n >= end and body.pop(n)],
    }


def _is_total(row: Row, j: int, columns: _Columns) -> bool:
    """Whether a row begins with "Mean" or the like, where that cannot be somebody's answer."""
    if not _TOTAL.fullmatch(row[j]):
        return j in columns.numbers and bool(_STATISTIC.fullmatch(row[j]))
    is_no_answer = j in columns.numbers or (" " not in row[j] and j not in columns.answers)
    return is_no_answer or all(is_number(cell) for _, cell in _given(row[j + 1 :]))


def _frame(names: list[str], labels: dict[str, str], body: Rows) -> pd.DataFrame:
    rows = [*body.values()]
    if len(names) == 1 and any(mark in names[0] for mark in ",;\t|"):
        raise DataError("Each row is all in one cell. Split them with Text to Columns.", SAY)
    # R's write.table gives the row names, which all differ, no heading.
    if {*map(len, rows)} == {len(names) + 1} and any(row[-1] != "" for row in rows):
        names = ["", *names] if len({row[0] for row in rows}) == len(rows) else names
    width, short = len(names), [number for number, row in body.items() if any(names[len(row) :])]
    # Some programs end every row at its last value. Otherwise a short row has lost a cell.
    if len(short) >= MIN_SHORT_ROWS and all(row[-1] != "" for row in rows):
        short = []
    if wrong := short + [number for number, row in body.items() if _filled(row[width:])]:
        found = f"Row {wrong[0]:,} has {len(body[wrong[0]])} cells, but there are {width} names."
        raise DataError(f"{found} A cell may be lost, or lack its quotation marks.", SAY)
    check_cells(len(rows) * width)
    padded = [row if len(row) == width else (row + [""] * width)[:width] for row in rows]
    cells = pd.DataFrame(padded, index=[*body], dtype=object)
    in_use = [name != "" or bool((cells[j] != "").any()) for j, name in enumerate(names)]
    cells.columns = [name or f"column {j}" for j, name in enumerate(names, 1)]
    cells.attrs["labels"] = labels
    return cells.loc[:, in_use]


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _given(row: Row) -> list[tuple[int, Any]]:
    return [(j, c) for j, c in enumerate(row) if str(c).casefold() not in MISSING_SPELLINGS]
