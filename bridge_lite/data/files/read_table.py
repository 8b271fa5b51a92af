"""The public call: from a file to a data frame."""

import os
import re
from collections.abc import Hashable, Mapping, Sequence
from encodings import search_function
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.checks import check_count, require
from ...core.messages import ArgumentError, DataError, InputError, listing
from ..settings import Declared
from .delimited import read_delimited
from .exports import is_trial_run, one_row_each
from .labelled import read_labelled
from .layout import find_table
from .limits import MAX_CELLS, check_bytes
from .numbers import with_numbers
from .recoding import recoded
from .workbook import read_workbook

# A file's first bytes say what it is. Its name often does not.
SIGNATURES = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "sav": (b"$FL2", b"$FL3"),
    "dta": (b"<stata_dta>", *(bytes([v, order, 1]) for v in range(104, 116) for order in (1, 2))),
}
OPTIONS = {"workbook": ("sheet", "header"), "text": ("separator", "header")}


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
    their labels, and the analyses accept their codes too. ``attrs["labels"]`` has the questions.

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
        ``"."`` or ``","``. Needed if the file leaves in doubt what ``1,234`` means.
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
    require(isinstance(path, str | os.PathLike), "path", "name a file", type(path).__name__)
    separator = "\t" if separator in ("tab", "\\t") else separator
    is_mark = separator is None or re.fullmatch(r'[^\w"\r\n]', str(separator))
    require(is_mark, "separator", "be one mark, such as ';', or 'tab'", separator)
    require(decimal in (None, ".", ","), "decimal", "be '.' or ','", decimal)
    codec = search_function(str(encoding or "utf-8").lower())
    require(codec, "encoding", "be a known one, such as 'cp1251'", encoding)
    check_count("header", 1 if header is None else header, 1, MAX_CELLS)
    file, notes = Path(path).expanduser(), list[str]()
    try:
        kind = _kind(file, sheet=sheet, separator=separator, header=header)
        if kind in ("sav", "dta"):
            data = _kept(read_labelled(file, kind, encoding, notes), {}, notes)
        else:
            if kind == "text":
                rows, separator = read_delimited(file, separator, encoding)
            else:
                rows = read_workbook(file, sheet, notes)
            cells = _kept(*find_table(rows, header), notes)
            attrs, cells.attrs = cells.attrs, {}  # which pandas would copy for every column
            data = with_numbers(one_row_each(cells, notes), decimal, separator, notes)
            data.attrs = attrs
    except OSError as error:
        raise DataError(f"Cannot read {os.fspath(path)}: {error.strerror or error}.") from None
    except InputError as error:
        raise error.after(f"Cannot read {file.name}.") from None
    data.attrs["notes"] = notes
    return recoded(data.reset_index(drop=True), missing, scales)


def _kind(file: Path, **options: Any) -> str:
    if file.exists() and not file.is_file():
        raise DataError("It is a folder or a stream. Name a saved file.")
    check_bytes(file.stat().st_size)
    with file.open("rb") as opened:
        start = opened.read(16)
    kind = next((kind for kind, signs in SIGNATURES.items() if start.startswith(signs)), "text")
    for option, given in options.items():
        if given is not None and option not in OPTIONS.get(kind, ()):
            raise ArgumentError(f"This kind of file has no {option}s.", f"Leave out {{{option}}}.")
    return kind


def _kept(data: pd.DataFrame, aside: dict[str, list[int]], notes: list[str]) -> pd.DataFrame:
    """Leave out a survey's trial runs, and note them with the other rows that were set aside."""
    trial_runs = is_trial_run(data, data.attrs["labels"])
    aside["as survey previews, tests or spam"] = data.index[trial_runs].tolist()
    for why, rows in aside.items():
        count = "row" if len(rows) == 1 else "rows" if len(rows) <= 5 else f"{len(rows):,} rows:"
        notes += [f"Set aside {count} {listing(rows, 5)} {why}."] if rows else []
    return data[~trial_runs]
