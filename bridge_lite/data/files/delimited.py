"""Splits a text file into rows of cells."""

import csv
import io
import itertools
from collections import Counter
from pathlib import Path

from ...core.messages import DataError
from .limits import check_cells

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# The comma is last, since it also turns up inside numbers.
SEPARATORS = "\t;|, "
SAMPLE_LINES = 200
NOT_TABLES = ("<!", "<?", "<html", "<table", "{", "[{", "%PDF", "HEADER RECORD*")


def read_delimited(
    file: Path, separator: str | None, encoding: str | None
) -> tuple[list[list[str]], str]:
    """Return the rows, and the separator."""
    from charset_normalizer import from_path

    readings = from_path(file, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=9)
    # Almost any bytes are valid in Windows-1252, and almost none in UTF-8 by chance.
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if decoded is None or "\0" in (text := str(decoded).lstrip("\ufeff")):
        raise DataError(
            f"It is not a workbook, an SPSS or Stata file, or text in "
            f"{encoding or 'a usual encoding'}. Save it as CSV in UTF-8, or name its encoding with "
            f"encoding=."
        )
    if text.lstrip().startswith(NOT_TABLES) or "SPSS PORT FILE" in text[:300]:
        raise DataError("It is a web page, a document or another format. Save it as CSV.")
    sample = [*itertools.islice(_lines(text), SAMPLE_LINES)]
    rows: list[list[str]] = []
    line = 0
    try:
        separator = separator or max(SEPARATORS, key=lambda candidate: _evenness(sample, candidate))
        check_cells(text.count(separator))
        reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
        for row in reader:
            if reader.line_num > line + 1 and _swallows_rows(row, separator):
                raise csv.Error("it takes in whole rows")
            rows.append([cell.strip() for cell in row])
            line = reader.line_num
    except csv.Error as error:
        raise DataError(
            f"A quotation mark on or after line {line + 1:,} is out of place ({error}). Remove it, "
            "or save the file again from a spreadsheet."
        ) from None
    return rows, separator


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Two ditto marks look like one quotation, with the rows between them inside it."""
    inside = [line for cell in row for line in cell.split("\n")[1:]]
    widths = [line.count(separator) + 1 for line in inside]
    is_bare = any(cell.startswith((separator, "\n")) for cell in row)
    return max(widths, default=0) > 1 and (is_bare or (len(row) > 2 and widths.count(len(row)) > 1))


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline=None)


def _evenness(lines: list[str], separator: str) -> float:
    """The right separator splits the most lines, and into the same number of cells."""
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    # Spaces turn up in any text, so they win only where nothing else comes close.
    return (widths.total() + max(widths.values(), default=0)) / (3 if separator == " " else 1)
