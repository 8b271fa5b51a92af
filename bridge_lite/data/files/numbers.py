"""Turns cells into numbers, column by column."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ...core.messages import DataError
from ..columns import MISSING_SPELLINGS

_SPACES = " '’\u00a0\u202f\u2009"
_OTHER = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(\d+(\{mark}\d*)?|\{mark}\d+"
        rf"|[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{2,3}})*[{other}{_SPACES}]\d{{3}}(\{mark}\d+)?)"
        r"([eE][-+]?\d+)?"
    )
    for mark, other in _OTHER.items()
}
_PLAIN = {
    mark: str.maketrans({"−": "-", mark: "."} | dict.fromkeys(other + _SPACES))
    for mark, other in _OTHER.items()
}
# Leading zeros and long runs of digits are identifiers, which a number would not keep whole.
_IDENTIFIER = re.compile(r"0\d+|\d{16,}")
# The different options that someone ticked, as survey tools list them.
_TICKS = re.compile(r"(?!.*\b(\d+)\b.*\b\1\b)[12]?[1-9](,([12]?[1-9]|[12]0))+")
UNITS = "%$£€"
SAMPLE_VALUES = 500


def is_number(cell: Any) -> bool:
    """Whether a cell is a number in any notation. A workbook's dates count too."""
    return not isinstance(cell, str) or bool(_marks(cell.strip(UNITS).strip()))


def with_numbers(
    cells: pd.DataFrame, decimal: str | None, separator: str | None, notes: list[str]
) -> pd.DataFrame:
    columns, shown = [], set()
    for name, values in cells.items():
        rows, distinct = pd.factorize(values.to_numpy())
        distinct = _without_unit(name, distinct.tolist(), notes)
        sample = [c for c in distinct[:SAMPLE_VALUES] if str(c).casefold() not in MISSING_SPELLINGS]
        sample = sample if 2 * sum(map(is_number, sample)) >= len(sample) else []
        texts = {c: _marks(c) for c in sample if isinstance(c, str) and ("." in c or "," in c)}
        # To show the file's mark takes half of a column's values, and not a stray cell or ticks.
        sure = Counter(marks for text, marks in texts.items() if not _TICKS.fullmatch(text))
        shown |= {mark for mark in ".," if 2 * sure[mark] >= len(sample) > 0}
        columns.append((name, rows, distinct, texts))
    typed = (
        _typed(distinct, decimal or _decimal_mark(name, texts, shown, separator)).take(rows)
        for name, rows, distinct, texts in columns
    )
    return pd.concat((c.set_axis(cells.index) for c in typed), axis=1, keys=cells.columns)


def _without_unit(name: str, distinct: list[Any], notes: list[str]) -> list[Any]:
    first = next(filter(is_number, distinct[:SAMPLE_VALUES]), "")
    for unit in (unit for unit in UNITS if unit in str(first)):
        if all(unit in str(cell) for cell in distinct if is_number(cell)):
            notes.append(f"The numbers in {name!r} are in {unit}.")
            return [str(cell).replace(unit, "").strip() for cell in distinct]
    return distinct


def _marks(text: str) -> str:
    """The decimal marks under which this is a number."""
    return "".join(mark for mark, number in _NUMBER.items() if number.fullmatch(text))


def _decimal_mark(name: str, texts: dict[str, str], shown: set[str], separator: str | None) -> str:
    """A column's own values say which mark is decimal. Only if they cannot does the dialect."""
    doubt = next((text for text, marks in texts.items() if len(marks) == 2), "")
    held = "." if "." in doubt else ","
    # Beside 5.920, a stray 4,5 does not make the point a mark of thousands. 1.204,5 does.
    votes = [mark for text, mark in texts.items() if mark in _OTHER and (held in text or not doubt)]
    if texts and all(map(_TICKS.fullmatch, texts)) and (separator != ";" or "" in texts.values()):
        if shown == {"."} or "" in texts.values():
            return "."
        doubt, readings = next(iter(texts)), "a number or two ticked options"
    elif votes or not doubt:
        return max(".,", key=votes.count)
    else:
        readings = " or ".join(f"{float(doubt.translate(_PLAIN[mark])):g}" for mark in ".,")
    if separator == "," and (held == "." or shown == {"."}):
        return "."
    if shown == {held}:
        return held
    advice = "Say whether the decimal mark is '.' or ',' with {decimal}."
    raise DataError(f"Column {name!r} holds {doubt}, which could mean {readings}.", advice)


def _typed(distinct: list[Any], mark: str) -> pd.Series:
    """Convert a column's distinct cells. Text among numbers stays, for the gate to name."""
    number, plain = _NUMBER[mark].fullmatch, _PLAIN[mark]
    values = [
        float(cell.translate(plain)) if isinstance(cell, str) and number(cell) else cell
        for cell in distinct
    ]
    words, blanks = [cell for cell in values if isinstance(cell, str)], {""}
    if any(_marks(word) or _TICKS.fullmatch(word) for word in words) or _are_identifiers(distinct):
        values = distinct
    elif len(words) < len(values):  # among words alone, "NA" or "-" may be an answer
        blanks |= {word for word in words if word.casefold() in MISSING_SPELLINGS}
    column = pd.Series([np.nan if v in blanks else v for v in values], dtype=object).infer_objects()
    is_whole = column.dtype == float and ((column % 1 == 0) & (column.abs() < 2**53)).all()
    return column.astype(int) if is_whole else column


def _are_identifiers(distinct: list[Any]) -> bool:
    """As 007 is, and 1.10 beside 1.1, unless a value such as 1.05 shows them to be decimals."""
    texts = [cell for cell in distinct if isinstance(cell, str)]
    if any(map(_IDENTIFIER.fullmatch, texts)):
        return True
    shortened = (text.rstrip("0") for text in texts if re.fullmatch(r"\d+\.\d*[1-9]0+", text))
    return not any(re.search(r"\.0\d", text) for text in texts) and bool({*shortened} & {*texts})
