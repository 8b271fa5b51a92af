"""Splits a text file into rows of cells."""

import csv
import io
import re
from pathlib import Path

from ...core.messages import DataError
from .layout import Rows
from .limits import MAX_BYTES, check_cells

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
SEPARATORS = "\t;|, "  # in order of preference, since the last two also turn up inside cells
SAMPLE_CHARACTERS, SAMPLE_LINES = 2_000_000, 40
NOT_TABLES = ("<!", "<?", "<html", "<table", "{", "[{", "%PDF", "HEADER RECORD*")
# Quoted cells, apostrophes and spaces that only align say nothing of the separator.
_NOISE = re.compile(r"""(?<![^\t;|, \r\n])"(?:[^"]++|"")*+"?|["']|^ +| +(?= )""", re.M)


def read_delimited(file: Path, separator: str | None, encoding: str | None) -> tuple[Rows, str]:
    """Return the rows, and the separator."""
    from charset_normalizer import from_path

    readings = from_path(file, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=9)
    # Almost any bytes are valid in Windows-1252, and almost none in UTF-8 by chance.
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if decoded is None or "\0" in (text := str(decoded).lstrip("\ufeff")):
        advice = "Save it as CSV in UTF-8, or name its encoding with {encoding}."
        raise DataError(f"It is no known format, nor text in {encoding or 'Unicode'}.", advice)
    if text.lstrip().startswith(NOT_TABLES) or "SPSS PORT FILE" in text[:300]:
        raise DataError("It is a web page, a document or another format. Save it as CSV.")
    separator = separator or _sniffed(text)
    check_cells(text.count(separator) + max(text.count("\n"), text.count("\r")))
    csv.field_size_limit(MAX_BYTES)
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = {}, 0
    try:
        for number, row in enumerate(reader, 1):
            rows[number], line = [cell.strip() for cell in row], reader.line_num
    except csv.Error as error:
        found = f"A quotation mark on or after line {line + 1:,} is out of place ({error})."
        raise DataError(found, "Remove it or, if the file was misread, pass {separator}.") from None
    return rows, separator


def _sniffed(text: str) -> str:
    lines = _NOISE.sub("x", text[:SAMPLE_CHARACTERS]).splitlines()[:SAMPLE_LINES]
    lines = [line for line in lines if re.search(r".[\t;|,].", line)] or lines
    # The sniffer wants 19 lines in 20 to agree, which headings and notes must not prevent.
    lines += lines[len(lines) // 2 :][:1] * 20 * len(lines)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff("\n".join(lines), SEPARATORS).delimiter
    except csv.Error:  # as for a single column
        return ","
