"""Turns cells into numbers, under the one decimal mark that the file uses."""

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
# The options that someone ticked, as survey tools list them.
_TICKS = re.compile(r"[12]?\d(,[12]?\d)+")
UNITS = "%$£€"
SAMPLE_VALUES = 500


def is_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(_marks(cell.strip(UNITS).strip()))
    return isinstance(cell, int | float)


def without_units(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Drop a percent or currency sign that every number in a column has, and say so."""
    notes = []
    for position, (name, values) in enumerate(cells.items()):
        first = next((v for v in values[:SAMPLE_VALUES] if is_number(v)), "")
        for unit in (unit for unit in UNITS if unit in str(first)):
            bare = {v: str(v).replace(unit, "").strip() for v in values.unique()}
            if all(unit in str(v) for v in bare if is_number(v)):
                cells.isetitem(position, values.map(bare).astype(object))
                notes.append(f"The numbers in {name!r} are in {unit}.")
    return cells, notes


def with_numbers(cells: pd.DataFrame, decimal: str | None, separator: str) -> pd.DataFrame:
    columns = [pd.factorize(values.to_numpy()) for _, values in cells.items()]
    mark = decimal or _decimal_mark(cells, separator)
    typed = (_typed(distinct, mark).take(rows).reset_index(drop=True) for rows, distinct in columns)
    return pd.concat(typed, axis=1).set_axis(cells.columns, axis=1)


def _marks(text: str) -> str:
    """The decimal marks under which this is a number."""
    return "".join(mark for mark, number in _NUMBER.items() if number.fullmatch(text))


def _could_be_ticks(text: str) -> bool:
    options = text.split(",")
    return bool(_TICKS.fullmatch(text)) and len({*options} - {"0"}) == len(options)


def _decimal_mark(cells: pd.DataFrame, separator: str) -> str:
    votes, hinted, doubtful, ticked = Counter[str](), set(), {}, {}
    for name, values in cells.items():
        texts = (v for v in values.unique() if isinstance(v, str) and ("." in v or "," in v))
        marks = {text: _marks(text) for text, _ in zip(texts, range(SAMPLE_VALUES), strict=False)}
        if sum(map(bool, marks.values())) < 0.8 * len(marks):
            continue
        # Semicolons are the separator where commas are decimal.
        if marks and separator != ";" and all(map(_could_be_ticks, marks)):
            if all(marks.values()):
                ticked[name] = next(iter(marks))
            continue
        votes.update(found for found in marks.values() if len(found) == 1)
        either = [t for t, found in marks.items() if len(found) == 2]
        if either and ("," in either[0] or separator != ","):
            doubtful[name] = either[0]
            # 774 beside 1.507 looks like thousands, whatever the other columns do.
            if len(either) == len(marks) and values.astype(str).str.fullmatch(r"\d{3}").any():
                hinted.add("," if "." in either[0] else ".")
    if ticked and not votes:
        name, text = next(iter(ticked.items()))
        raise DataError(
            f"Column {name!r} holds {text}, which could be a number or two ticked options. For a "
            "number, pass decimal=','. For options, pass decimal='.'."
        )
    if not doubtful or (len(votes) == 1 and hinted <= votes.keys()):
        return max(".,", key=votes.__getitem__)
    name, text = next(iter(doubtful.items()))
    as_point, as_comma = (float(text.translate(_PLAIN[mark])) for mark in ".,")
    raise DataError(
        f"Column {name!r} holds {text}, which could mean {as_point:g} or {as_comma:g}. Say which "
        "mark is the decimal one, with decimal='.' or decimal=','."
    )


def _typed(distinct: Any, mark: str) -> pd.Series:
    """Convert a column's distinct cells. Text among numbers stays, for the gate to name."""
    number, plain = _NUMBER[mark].fullmatch, _PLAIN[mark]
    values = [
        float(cell.translate(plain)) if isinstance(cell, str) and number(cell) else cell
        for cell in distinct
    ]
    words = [cell for cell in values if isinstance(cell, str)]
    if any(_marks(word) or _could_be_ticks(word) for word in words) or any(
        isinstance(cell, str) and _IDENTIFIER.fullmatch(cell) for cell in distinct
    ):
        values = list(distinct)
    else:
        # Among words, "NA" or "-" may be an answer.
        blank = MISSING_SPELLINGS if len(words) < len(values) else {""}
        values = ["" if isinstance(v, str) and v.casefold() in blank else v for v in values]
    column = pd.Series([np.nan if value == "" else value for value in values], dtype=object)
    column = column.infer_objects()
    is_whole = column.dtype == float and ((column % 1 == 0) & (column.abs() < 2**53)).all()
    return column.astype(int) if is_whole else column
