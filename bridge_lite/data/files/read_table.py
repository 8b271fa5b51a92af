"""The public call: from a file to a data frame."""

import codecs
import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.checks import check_count, check_option, require
from ...core.messages import ArgumentError, DataError, InputError
from ..settings import Declared
from .delimited import read_delimited
from .labelled import read_labelled
from .layout import find_table
from .limits import MAX_CELLS, check_bytes
from .numbers import with_numbers, without_units
from .recoding import recoded
from .workbook import read_workbook

# A file's first bytes say what it is. Its name often does not.
SIGNATURES = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "sav": (b"$FL2", b"$FL3"),
    "dta": (b"<stata_dta>", *(bytes([v, order, 1]) for v in range(104, 116) for order in (1, 2))),
}


def read_table(
    path: str | os.PathLike[str],
    *,
    missing: Declared = None,
    scales: Mapping[Hashable, Sequence[Any]] | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a trial from CSV or other delimited text, a workbook, SPSS or Stata.

    Titles, blank rows, further header rows and closing totals are set aside, and
    ``data.attrs["notes"]`` says which. The word ``None`` stays an answer. Labelled values come as
    their labels, and the analyses accept their codes too.

    Parameters
    ----------
    path
        The file. It is never changed.
    missing
        Values that mean no answer: a list for all columns, or a dict of lists by column.
    scales
        For each column of words to score, its answers from lowest to highest. They become 1, 2, 3
        and so on, or 0 and 1 if there are two.
    sheet
        A workbook's sheet, by name or by position from 0. Needed if several hold data.
    separator
        The character between the cells of a text file, such as ``";"`` or ``"tab"``.
    header
        The row of column names, counted from 1, as a spreadsheet numbers it.
    decimal
        ``"."`` or ``","``. Needed if nothing in the file settles what ``1,234`` means.
    encoding
        Needed for text that is not Unicode or Western European, such as ``"cp1251"``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import bridge_lite as bl
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "trial.csv")
    ...     _ = file.write_text("Week 12\\n\\narm;score\\ndrug;4,5\\nplacebo;-99\\ndrug;3,25\\n")
    ...     bl.read_table(file, missing=[-99])["score"].tolist()
    [4.5, nan, 3.25]
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"Pass the path of a file, not a {type(path).__name__}.")
    if decimal is not None:
        check_option("decimal", decimal, ".,")
    if separator is not None:
        separator = "\t" if separator in ("tab", "\\t") else separator
        holds = isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n'
        require(holds, "separator", "be one character, such as ';', or 'tab'", separator)
    if header is not None:
        check_count("header", header, 1, MAX_CELLS)
    file = Path(path).expanduser()
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ArgumentError(
            f"There is no encoding {encoding!r}. Try one such as 'cp1251'."
        ) from None
    try:
        data = _read(file, sheet, separator, header, decimal, encoding)
    except OSError as error:
        raise DataError(f"Cannot read {os.fspath(path)}: {error.strerror or error}.") from None
    except InputError as error:
        raise error.after(f"Cannot read {file.name}.") from None
    return recoded(data, missing, scales)


def _read(
    file: Path,
    sheet: str | int | None,
    separator: str | None,
    header: int | None,
    decimal: str | None,
    encoding: str | None,
) -> pd.DataFrame:
    if file.exists() and not file.is_file():
        raise DataError("It is a folder or a stream. Name a saved file.")
    check_bytes(file.stat().st_size)
    with file.open("rb") as opened:
        start = opened.read(16)
    kind = next((kind for kind, signs in SIGNATURES.items() if start.startswith(signs)), "text")
    if sheet is not None and kind != "workbook":
        raise ArgumentError("It is not a workbook, so it has no sheets.", "Leave out {sheet}.")
    if kind in ("sav", "dta"):
        return read_labelled(file, kind, encoding)
    if kind == "workbook":
        (rows, notes), separator = read_workbook(file, sheet), ""
    else:
        (rows, separator), notes = read_delimited(file, separator, encoding), []
    cells, set_aside = find_table(rows, header)
    cells, units = without_units(cells)
    data = with_numbers(cells, decimal, separator)
    data.attrs["notes"] = [*notes, *set_aside, *units]
    return data
