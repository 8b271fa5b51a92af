"""Applies what the user says of a file's values: which are missing, and how words are scored."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from ...core.checks import as_list, require
from ...core.messages import DataError, listing
from ..columns import Column
from ..settings import Declared, check_column, check_declared


def recoded(
    data: pd.DataFrame, missing: Declared, scales: Mapping[Hashable, Sequence[Any]] | None
) -> pd.DataFrame:
    """Missing values go first, since a scale need not list them."""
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
    return _with_scales(data, scales or {})


def _with_scales(data: pd.DataFrame, scales: Mapping[Hashable, Sequence[Any]]) -> pd.DataFrame:
    require(isinstance(scales, Mapping), "scales", "be a dict of answers by column", scales)
    for name, given in scales.items():
        check_column(data, name, "key of scales=")
        answers = as_list(given)
        column, first = Column(name, data[name], None, answers), int(len(answers) > 2)
        scores = {column.key(answer): score for score, answer in enumerate(answers, first)}
        rule = f"list two or more answers for {name!r}, each once"
        require(len(scores) == len(answers) >= 2, "scales", rule, answers)
        if unlisted := [label for key, label in column.labels.items() if key not in scores]:
            raise DataError(
                f"Column {name!r} holds {listing(unlisted)}, which its scale does not list.",
                "Add it in its place or, if it means no answer, pass {missing}.",
                missing={name: unlisted[:1]},
            )
        data[name] = column.recoded(scores)
        data.attrs.get("codes", {}).pop(name, None)
        scoring = ", ".join(f"{score} = {answer}" for score, answer in enumerate(answers, first))
        data.attrs["notes"].append(f"{name!r} was scored {scoring}.")
    return data
