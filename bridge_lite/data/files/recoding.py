"""Applies what the user says of a file's values: which are missing, and how words are scored."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from ...core.checks import as_list
from ...core.messages import ArgumentError, DataError, listing
from ..columns import Column
from ..settings import Declared, check_column, check_declared


def recoded(
    data: pd.DataFrame, missing: Declared, scales: Mapping[Hashable, Sequence[Any]] | None
) -> pd.DataFrame:
    """Missing values go first, since a scale need not list them."""
    return _with_scales(_without_declared(data, missing), scales or {})


def _without_declared(data: pd.DataFrame, missing: Declared) -> pd.DataFrame:
    check_declared(data, missing, None)
    for position, (name, values) in enumerate(data.items()):
        declared = missing.get(name) if isinstance(missing, Mapping) else missing
        if not as_list(declared):
            continue
        is_declared = Column(name, values, declared, None, dates=True).is_declared_missing()
        if count := int(is_declared.sum()):
            data.isetitem(position, values.mask(is_declared).infer_objects())
            data.attrs["notes"].append(
                f"In {name!r}, {count:,} values were declared missing "
                f"({listing(as_list(declared))})."
            )
    return data


def _with_scales(data: pd.DataFrame, scales: Mapping[Hashable, Sequence[Any]]) -> pd.DataFrame:
    if not isinstance(scales, Mapping):
        raise ArgumentError("scales must be a dict, such as {'mood': ['low', 'middling', 'high']}.")
    for name, given in scales.items():
        check_column(data, name, "key of scales=")
        answers = as_list(given)
        column, first = Column(name, data[name], None, answers), int(len(answers) > 2)
        scores = {column.key(answer): score for score, answer in enumerate(answers, first)}
        if not len(scores) == len(answers) >= 2:
            raise ArgumentError(
                f"The scale of {name!r} must list two or more answers, each once, but is "
                f"{listing(answers, 20)}."
            )
        if unlisted := [label for key, label in column.labels.items() if key not in scores]:
            raise DataError(
                f"Column {name!r} holds {listing(unlisted)}, which its scale does not list. Add it "
                f"in its place or, if it means no answer, pass missing={{{name!r}: "
                f"[{unlisted[0]!r}]}}."
            )
        data[name] = column.recoded(scores)
        data.attrs.get("codes", {}).pop(name, None)
        scoring = ", ".join(f"{score} = {answer}" for score, answer in enumerate(answers, first))
        data.attrs["notes"].append(f"{name!r} was scored {scoring}.")
    return data
