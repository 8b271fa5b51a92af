"""Tells a participant's row from a title, a heading or a summary.

A participant's cell *fits* its column: it is a number among numbers, or an answer that others gave
too. Titles, names, question texts and units do not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from .numbers import is_number

Row = Sequence[Any]

SAMPLE_ROWS, MAX_SUMMARIES = 300, 3
_SUMMARY = re.compile(r"(\S+ ){0,2}((sub)?total|sum|mean|average|median)s?( \S+){0,2}:?", re.I)
# These could also be somebody's name or initials.
_SHORT_SUMMARY = re.compile(r"(m|sd|se|std\.? ?dev\.?|count|n|min|max):?", re.I)


def filled(row: Row) -> int:
    return len(row) - row.count("")


class Columns:
    """What each column holds, judged from a sample of rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._openings = Counter(_first(row)[1] for row in rows)
        rows = rows[:SAMPLE_ROWS]
        self._seen = [
            Counter(row[j] for row in rows if j < len(row) and row[j] != "")
            for j in range(max(map(len, rows)))
        ]
        self._least = max(2, min(3, len(rows) // 3))
        self._numeric = [
            2 * sum(n for cell, n in seen.items() if is_number(cell)) >= seen.total() > 0
            for seen in self._seen
        ]
        self._telling = [
            2 * sum(n for cell, n in seen.items() if self._fits(j, cell)) >= seen.total() > 0
            for j, seen in enumerate(self._seen)
        ]
        fullest = max(seen.total() for seen in self._seen)
        self._usual = [2 * seen.total() > fullest for seen in self._seen]

    def _fits(self, j: int, cell: Any) -> bool:
        return is_number(cell) if self._numeric[j] else self._seen[j][cell] >= self._least

    def fits(self, row: Row) -> list[bool]:
        """For each filled cell in a column that can tell, whether it fits."""
        cells = enumerate(zip(row, self._telling, strict=False))
        return [self._fits(j, cell) for j, (cell, telling) in cells if telling and cell != ""]

    def fullness(self, row: Row) -> float:
        """The share of the usually filled columns that this row fills."""
        cells = [cell for cell, usual in zip(row, self._usual, strict=False) if usual]
        return filled(cells) / sum(self._usual)

    def is_participant(self, row: Row) -> bool:
        fits = self.fits(row)
        return self.fullness(row) > 0.5 and 2 * sum(fits) > len(fits)

    def is_heading(self, row: Row) -> bool:
        """Words over numbers, or questions, and nothing that a participant would have."""
        over_numbers = any(n and c != "" for c, n in zip(row, self._numeric, strict=False))
        has_question = any(str(cell).endswith("?") for cell in row)
        is_qualtrics = any(str(cell).startswith('{"ImportId"') for cell in row)
        return is_qualtrics or ((over_numbers or has_question) and not any(self.fits(row)))

    def has_id(self, row: Row) -> bool:
        """Whether a participant's row begins as the others do, which a summary's does not."""
        j = self._usual.index(True)
        starts_well = j < len(row) and row[j] != "" and not self.is_summary(row)
        return (
            starts_well
            and self.is_participant(row)
            and (self._fits(j, row[j]) or not self._telling[j])
        )

    def is_summary(self, row: Row) -> bool:
        """A row that begins with "Mean" or the like, where that cannot be somebody's answer."""
        j, first = _first(row)
        if not isinstance(first, str) or j >= len(self._seen):
            return False
        found = _SUMMARY.fullmatch(first)
        if not (found or _SHORT_SUMMARY.fullmatch(first)):
            return False
        if self._numeric[j]:
            return True
        if self._fits(j, first) or self._openings[first] > MAX_SUMMARIES:
            return False
        kinds = zip(self._usual, self._numeric, [*row, *[""] * len(self._seen)], strict=False)
        answers = [c for k, (usual, numeric, c) in enumerate(kinds) if usual > numeric and k != j]
        is_plain = not answers or (" " not in first and not self._telling[j])
        return "" in answers or (bool(found) and is_plain)

    def is_remark(self, row: Row) -> bool:
        """One cell of words. In a column of names, it takes several words to be sure."""
        if filled(row) > 1:
            return False
        j, first = _first(row)
        if j >= len(self._seen) or not isinstance(first, str):
            return isinstance(first, str)
        if sum(self._usual) == 1 or self._openings[first] > MAX_SUMMARIES:
            return False
        return self._numeric[j] or first.count(" ") > 1


def _first(row: Row) -> tuple[int, Any]:
    return next((j, cell) for j, cell in enumerate(row) if cell != "")
