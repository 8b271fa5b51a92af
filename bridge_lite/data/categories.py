"""Reads the levels that a user names: the two arms, and an outcome's categories in order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.messages import ArgumentError, DataError, listing
from .columns import Column, Key
from .variables import Kind, Variable

MAX_CATEGORIES = 201


def choose_arms(column: Column, control: Any, treated: Any) -> tuple[Key, Key]:
    keys = column.sorted_keys()
    if not keys:
        raise DataError(f"The treatment {column.name!r} has no values, so both arms are empty.")
    found = f"The treatment {column.name!r} has {listing(column.labels[key] for key in keys)}"
    if len(keys) < 2:
        raise DataError(f"{found} and nothing else, so an arm is empty. A trial needs two arms.")
    for argument, value in (("control", control), ("treated", treated)):
        if value is not None and column.key(value) not in keys:
            advice = f"but no row has {{{argument}}}. Pass one of these."
            raise ArgumentError(f"{found},", advice, **{argument: value})
    if len(keys) > 2 and (control is None or treated is None):
        advice = "Choose two arms to compare, with {control} and {treated}."
        raise ArgumentError(f"{found}.", advice)

    if control is not None:
        control_key = column.key(control)
    elif treated is not None:
        (control_key,) = set(keys) - {column.key(treated)}
    elif keys == [0, 1]:
        control_key = 0.0
    else:
        advice = "Only 0/1 and False/True say which arm is the control, so name it with {control}."
        raise ArgumentError(f"{found}.", advice)
    (treated_key,) = set(keys) - {control_key} if treated is None else {column.key(treated)}
    if treated_key == control_key:
        problem = f"{found}. Both arms are given as {control!r}, but"
        raise ArgumentError(problem, "{control} and {treated} must differ.")
    return control_key, treated_key


def _rounded(key: Key) -> Key:
    """0.3 is one category, however it was computed or stored."""
    return key if isinstance(key, str) or key % 1 == 0 else float(f"{key:.6g}")


def as_ordered(column: Column, best_to_worst: Sequence[Any]) -> Variable:
    """Return each row's position in the list. A category that nobody chose keeps its place."""
    name, found = column.name, listing(column.labels[key] for key in column.sorted_keys())
    if not 2 <= len(best_to_worst) <= MAX_CATEGORIES:
        raise ArgumentError(
            f"Column {name!r} has {found}. Only you know which end is better, so",
            f"{{best_to_worst}} must list its categories, from 2 to {MAX_CATEGORIES} of them.",
        )
    places = {_rounded(column.key(category)): place for place, category in enumerate(best_to_worst)}
    if len(places) < len(best_to_worst):
        problem = f"The order names a category twice: {listing(best_to_worst, 20)}."
        raise ArgumentError(problem, "List each once in {best_to_worst}.")
    if unlisted := [label for key, label in column.labels.items() if _rounded(key) not in places]:
        raise ArgumentError(
            f"Column {name!r} holds {listing(unlisted)},",
            "which {best_to_worst} does not list. Add it in its place or, if it means no answer, "
            "pass {missing}.",
            missing={name: unlisted[:1]},
        )
    if both := [c for c in best_to_worst if column.key(c) in column.declared_missing]:
        advice = "is in both {best_to_worst} and {missing}. Remove it from one."
        raise ArgumentError(listing(both), advice, about="missing")
    values = column.recoded({key: places[_rounded(key)] for key in column.labels})
    if "none" in places and "none" not in column.labels and np.isnan(values).any():
        raise DataError(
            f"No row of {name!r} is 'None', but {np.isnan(values).sum():,} are blank.",
            "pandas reads that word as missing, so read the file with keep_default_na=False. If "
            "nobody chose it, leave it out of {best_to_worst}.",
        )
    return Variable(name, values, kind=Kind.ORDINAL)
