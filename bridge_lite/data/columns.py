"""Reads one column as numbers or as levels, whatever its dtype."""

import unicodedata
from collections.abc import Hashable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Mask
from ..core.checks import as_list
from ..core.messages import DataError, listing, verbatim
from .codes import as_typed, suspected_codes
from .settings import Declared
from .variables import Kind, Variable

# "None" is absent on purpose: it is often an answer.
MISSING_SPELLINGS = {"", ".", "-", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "missing"}

Key = float | str

BINARY: dict[Key, float] = {"no": 0.0, "yes": 1.0, 0.0: 0.0, 1.0: 1.0}


def key_of(value: Any) -> Key:
    """What a value is, however it was typed: 1, "1" and True agree, as do " Drug" and "DRUG"."""
    if isinstance(value, (float, int, Real, np.bool_)):
        return float(value)
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split()).casefold()
    if text in ("false", "true"):
        return float(text == "true")
    try:
        number = float(text.replace("−", "-"))
    except ValueError:
        return text
    return text if np.isnan(number) or "_" in text else number


def _digits(number: Any) -> str:
    """A number as it was typed, except that 1, 1.0 and True agree."""
    text = unicodedata.normalize("NFKC", str(number)).strip().casefold().replace("−", "-")
    return {"false": "0", "true": "1"}.get(text, text.removesuffix(".0"))


class Column:
    """A user's column as its distinct values, with the missing ones set aside."""

    def __init__(
        self,
        name: Hashable,
        series: pd.Series,
        missing: Declared,
        not_missing: Declared,
        dates: bool = False,
    ) -> None:
        self.name = name
        # The numbers that labels stand for, where read_table found them.
        codes = series.attrs.get("codes", {}).get(name, {})
        self._codes = {key_of(label): key_of(code) for label, code in codes.items()}
        self._non_answers = {*map(key_of, series.attrs.get("non_answers", {}).get(name, []))}
        try:
            positions, distinct = pd.factorize(series)
        except TypeError:
            raise DataError(
                f"Each cell must hold one value, but column {name!r} holds lists or the like. "
                "Make a column for each choice."
            ) from None
        typed = distinct.tolist()
        if not dates and any(hasattr(value, "isoformat") for value in typed[:1]):
            raise DataError(
                f"Column {name!r} holds dates or times, such as {typed[0]}. "
                "Turn them into numbers, such as days since enrolment."
            )
        keys = [key_of(value) for value in typed]
        if self._codes.keys().isdisjoint(keys):
            self._codes = {}  # the column has been recoded since
        self._real = self._declared(not_missing)
        self.declared_missing = self._declared(missing)
        absent = (MISSING_SPELLINGS - self._real) | self.declared_missing

        # Each key with a spelling of it to show.
        self.labels: dict[Key, Any] = {}
        for key, value in zip(keys, typed, strict=True):
            if key not in absent:
                self.labels.setdefault(key, value.strip() if isinstance(value, str) else value)
        self._keys, self._typed, self._positions = keys, typed, positions

    def key(self, value: Any) -> Key:
        """The key of a value that the user names, by its label or by its code."""
        key = key_of(value)
        if key in self._codes:
            return key
        return next((label for label, code in self._codes.items() if code == key), key)

    def _declared(self, declared: Declared) -> set[Key]:
        values = declared.get(self.name) if isinstance(declared, Mapping) else declared
        keys = {self.key(value) for value in as_list(values)}
        # Stata stores -99.9 in single precision, where it is a slightly different number.
        return keys | {float(np.float32(k)) for k in keys if isinstance(k, float) and k % 1 > 0}

    def recoded(self, numbers: Mapping[Key, float]) -> Floats:
        """Give each row its key's number, or NaN where the key has none."""
        # pandas marks a missing value with position -1, which picks the NaN at the end.
        return np.array([*(numbers.get(key, np.nan) for key in self._keys), np.nan])[
            self._positions
        ]

    def is_declared_missing(self) -> Mask:
        return np.asarray(self.recoded(dict.fromkeys(self.declared_missing, 1.0)) == 1)

    def scores(self) -> dict[Key, float]:
        """The codes of the labelled answers, if they are needed to make numbers of the column."""
        words = [key for key in self.labels if isinstance(key, str)]
        if not words or self.labels.keys() <= BINARY.keys():
            return {}
        return {
            key: code
            for key, code in self._codes.items()
            if key in self.labels and isinstance(code, float)
            if key in self._real or key not in self._non_answers
        }

    def scoring_note(self) -> list[str]:
        scores = sorted((code, self.labels[key]) for key, code in self.scores().items())
        scoring = ", ".join(f"{code:g} = {label}" for code, label in scores)
        return [f"{self.name!r} is scored by its codes: {scoring}."] if scores else []

    def sorted_keys(self) -> list[Key]:
        return sorted(self.labels, key=lambda key: (isinstance(key, str), key))

    def is_mostly_numbers(self) -> bool:
        is_number = {key: float(not isinstance(key, str)) for key in self.labels}
        if all(is_number.values()):
            return True
        of_values, of_rows = np.mean([*is_number.values()]), np.nanmean(self.recoded(is_number))
        return bool(max(of_values, of_rows) > 0.5)

    def as_levels(self) -> Variable:
        """Labels such as 1.1 and 1.10, or of 18 digits, stay apart, though equal as floats."""
        names = [
            (isinstance(key, str), key, _digits(value) if isinstance(key, float) else "")
            for key, value in zip(self._keys, self._typed, strict=True)
        ]
        shown: dict[tuple[bool, Key, str], Any] = {}
        for name, value in zip(names, self._typed, strict=True):
            if name[1] in self.labels:
                shown.setdefault(name, value.strip() if isinstance(value, str) else value)
        places = {name: place for place, name in enumerate(sorted(shown))}
        values = np.array([*(places.get(name, np.nan) for name in names), np.nan])
        return Variable(self.name, values[self._positions], tuple(map(shown.get, places)))

    def as_numbers(self) -> Variable:
        if self.labels.keys() <= BINARY.keys():
            return Variable.of_numbers(self.name, self.recoded({k: BINARY[k] for k in self.labels}))
        numbers: dict[Key, float] = {key: key for key in self.labels if not isinstance(key, str)}
        numbers |= self.scores()
        text = [label for key, label in self.labels.items() if key not in numbers]
        if text:
            raise self._text_error(text, any_numbers=bool(numbers))
        values = self.recoded(numbers)
        if np.isinf(values).any():
            raise DataError(
                f"Values must be finite, but column {self.name!r} is infinite in "
                f"{np.isinf(values).sum()} of its rows. Correct them, or make them missing."
            )
        undeclared = self.recoded({key: numbers[key] for key in numbers.keys() - self._real})
        if codes := [code for code in suspected_codes(values) if code in undeclared]:
            is_code, typed = np.isin(values, codes), [*map(as_typed, codes)]
            low, high = np.nanmin(values[~is_code]), np.nanmax(values[~is_code])
            raise DataError(
                f"Column {self.name!r} holds {listing(typed)} in {is_code.sum()} rows, outside "
                f"its other values ({low:g} to {high:g}).",
                "If that is a code for no answer, pass {missing}. If it is real, pass "
                "{not_missing}.",
                missing={self.name: typed},
                not_missing={self.name: typed},
            )
        return Variable.of_numbers(self.name, values)

    def _text_error(self, text: list[Any], any_numbers: bool) -> DataError:
        found = f"Column {self.name!r} must hold numbers, but has the text {listing(text)}."
        if labelled := [label for label in text if key_of(label) in self._non_answers]:
            return DataError(
                f"Column {self.name!r} has the label {listing(labelled)}, which may be no point "
                "of its scale.",
                "If it means no answer, pass {missing}. To score it by its code, pass "
                "{not_missing}.",
                missing={self.name: labelled},
                not_missing={self.name: labelled},
            )
        if len(text) == 2 and not any_numbers:
            coding = dict(zip(self.sorted_keys(), (0, 1), strict=True))
            recipe = verbatim(f"data[{self.name!r}].str.strip().str.casefold().map({coding}).")
            advice = "Say which value counts as 1, with {scales} in read_table. Or use "
            return DataError(found, advice + recipe)
        if not any_numbers and len(text) <= Kind.SHORT_SCALE:
            advice = "Give its answers from lowest to highest, with {scales} in read_table."
            return DataError(found, advice)
        advice = "Replace it with numbers or, if it means no answer, pass {missing}."
        return DataError(found, advice, missing={self.name: text[:1]})
