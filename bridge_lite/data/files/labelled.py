"""Reads SPSS and Stata files, whose numbers may stand for labels."""

from collections import Counter
from functools import partial
from pathlib import Path

import pandas as pd

from ...core.messages import DataError
from ..codes import non_answers
from ..columns import key_of
from .limits import MAX_CELLS, check_cells


def read_labelled(file: Path, kind: str, encoding: str | None, notes: list[str]) -> pd.DataFrame:
    """Values that the file declares missing are missing. ``attrs["codes"]`` keeps the codes."""
    import pyreadstat

    read = partial(getattr(pyreadstat, f"read_{kind}"), str(file), encoding=encoding)
    try:
        _, about = read(metadataonly=True)
        check_cells((about.number_rows or 0) * about.number_columns)
        # Not every file states its number of rows.
        read = partial(read, row_limit=1 + MAX_CELLS // max(about.number_columns, 1))
        try:
            data, about = read()
        except (OverflowError, ValueError):
            data, about = read(disable_datetime_conversion=True)
            notes.append("A date in the file is impossible, so its dates stay as stored numbers.")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        advice = "Save it again, or name the encoding with {encoding}."
        raise DataError(f"It is damaged, or in another encoding ({error}).", advice) from None
    check_cells(data.size)
    codes, doubtful = {}, {}
    for name in data:
        values = data[name].mask(data[name].isin([""])).infer_objects()
        if given := about.variable_value_labels.get(name):
            uses, held = Counter(map(key_of, given.values())), {*values.dropna()}
            labels = {c: s if uses[key_of(s)] == 1 else f"{s} ({c})" for c, s in given.items()}
            odd = {code: labels[code] for code in non_answers(labels, held)}
            # A scale with only its ends labelled stays as numbers, but a non-answer never does.
            labels = labels if held <= labels.keys() else odd
            values = values.map(lambda value, labels=labels: labels.get(value, value))
            codes[name] = {label: code for code, label in labels.items()}
            doubtful[name] = [*odd.values()]
        data[name] = values
    labels = {name: text for name, text in about.column_names_to_labels.items() if text}
    data.attrs |= {"labels": labels, "codes": codes, "non_answers": doubtful}
    return data.set_axis(range(1, len(data) + 1))
