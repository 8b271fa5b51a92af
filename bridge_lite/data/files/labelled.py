"""Reads SPSS and Stata files, whose numbers may stand for labels."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.messages import DataError
from ..columns import NO_ANSWER, key_of
from .limits import check_cells


def read_labelled(file: Path, kind: str, encoding: str | None) -> pd.DataFrame:
    """Values that the file declares missing are missing. ``attrs["codes"]`` keeps the codes."""
    import pyreadstat

    read = pyreadstat.read_sav if kind == "sav" else pyreadstat.read_dta
    try:
        _, about = read(str(file), metadataonly=True, encoding=encoding)
        check_cells((about.number_rows or 0) * len(about.column_names))
        data, about = read(str(file), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DataError(
            f"It is damaged, or in another encoding ({error}). Save it again, or name the encoding "
            "with encoding=."
        ) from None
    codes = {}
    for name in data:
        values = data[name].mask(data[name].isin([""])).infer_objects()
        if labels := _labels_to_show(values, about.variable_value_labels.get(name, {})):
            values = values.map(lambda value, labels=labels: labels.get(value, value))
            codes[name] = {label: code for code, label in labels.items()}
        data[name] = values
    data.attrs |= {"notes": [], "codes": codes}
    return data


def _labels_to_show(values: pd.Series, labels: Mapping[Any, str]) -> dict[Any, str]:
    """A scale with only its ends labelled stays as numbers, but "don't know" is never a number."""
    uses = Counter(map(key_of, labels.values()))
    distinct = {
        code: label if uses[key_of(label)] == 1 else f"{label} ({code})"
        for code, label in labels.items()
    }
    if values.dropna().isin(list(labels)).all():
        return distinct
    return {code: distinct[code] for code, label in labels.items() if NO_ANSWER.search(label)}
