"""Spots numbers such as -99 and 999 that stand for a missing answer."""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints

# 8, 9, 77, 88, 96 to 99, 555, 995, 9998, 99.9 and so on; their negatives; and -1 to -9.
_CODE = re.compile(r"-?([89]|66|77|88|9[6-9]|(\d)\2{2,}|99+\d|9+\.9+)|-[1-9]")
# Rows with mistyped values, beside or beyond the codes, that cannot hide them.
STRAY_ROWS = 3
_NO_ANSWER = re.compile(
    r"\b(do ?n.?t know|refus|declin|prefer not|not applicable|no answer|missing|n/a\b)", re.I
)
# In the middle of a scale, these are answers.
_UNSURE = re.compile(r"\b(not sure|unsure|not apply|n.t apply|no opinion|can(no|.)?t say)", re.I)


def as_typed(value: float) -> float:
    """Return a number as it was typed, even if it has been stored in single precision since."""
    return int(value) if value == round(value) else float(f"{value:.7g}")


def suspected_codes(values: Floats) -> list[float]:
    """Return the values that look like missing-value codes and stand apart from all the others."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    n_low, n_high = _tail_length(distinct, counts), _tail_length(distinct[::-1], counts[::-1])
    # Widest tail first, so that 97, 98 and 99 cannot hide behind one another.
    for start in range(n_low, 0, -1):
        others = distinct[start : max(len(distinct) - n_high, start + 2)]
        codes = _codes_among(distinct[:start])
        if codes and _is_far(distinct[start - 1], int(counts[:start].sum()), others):
            return [*codes, *suspected_codes(values[values >= others[0]])]
    for stop in range(len(distinct) - n_high, len(distinct)):
        if _is_far(distinct[stop], int(counts[stop:].sum()), distinct[:stop]):
            return _codes_among(distinct[stop:])
    return _heaped(distinct, counts)


def _heaped(distinct: Floats, counts: Ints) -> list[float]:
    """Codes just off a scale of whole numbers, which more people hold than a tail would explain."""
    if len(distinct) < 6 or (distinct % 1).any():
        return []
    found = []
    if [*distinct[:2]] == [-1, 0]:
        is_tail = counts[0] <= counts[1] and 1.5 * counts[1] < counts[2]
        found += [-1.0] if counts[0] > 2 and not is_tail else []
    low, top, gap = distinct[0], distinct[-2], distinct[-1] - distinct[-2]
    if distinct[-1] <= 9:
        # Counts tail off, and leave gaps by chance. A rating from 1 stops short.
        is_rating = low == 1 and (counts[-1] > 1 or counts[-2] >= max(10, counts.sum() / 20))
        is_unbroken = top - low == len(distinct) - 2
        is_heaped = gap > 1 and is_unbroken and (is_rating or counts[-1] > 3)
    else:
        is_wide = gap >= 4 * np.median(np.diff(distinct)) and distinct[-1] > 96
        least = 1 if gap >= (top - low) / 4 else max(counts[-2], 2)
        is_heaped = is_wide and gap >= (top - low) / 8 and counts[-1] > least
    return found + (_codes_among(distinct[-1:]) if is_heaped else [])


def _codes_among(values: Floats) -> list[float]:
    return [value for value in values.tolist() if _CODE.fullmatch(str(as_typed(value)))]


def _tail_length(ordered: Floats, counts: Ints) -> int:
    """How many of the first values are codes, or one of a few strays."""
    strays, most = 0, min(STRAY_ROWS, int(counts.sum()) // 20)
    for position, count in enumerate(counts):
        strays += 0 if _codes_among(ordered[position : position + 1]) else count
        if strays > most:
            return position
    return len(ordered)


def _is_far(nearest: float, count: int, others: Floats) -> bool:
    if len(others) < 2:
        return False
    gap = max(others[0] - nearest, nearest - others[-1])
    spread, step = others[-1] - others[0], np.median(np.diff(others))
    if nearest < 0 <= others[0] and gap >= 2 * step and (nearest <= -7 or others[0] >= 1):
        return True  # below zero, on a scale that has no negative values
    # A lone 8 or 9 is often just the largest of some counts.
    unlikely_by_chance = abs(nearest) > 9 or count > 1
    return bool(gap >= 3 * step and gap >= (spread / 2 if unlikely_by_chance else spread))


def non_answers(labels: Mapping[Any, str], held: Collection[Any]) -> list[Any]:
    """Return the codes that may mean no answer: they lie off the scale, or their labels say so."""
    codes = sorted(code for code in labels if not isinstance(code, str))
    values = sorted(value for value in held if isinstance(value, float | int))
    low, high = _scale(codes, values) if len(values) > 2 else (-np.inf, np.inf)
    on_scale = [code for code in codes if low <= code <= high]
    ends = on_scale[:1] + on_scale[-1:]
    return [
        code
        for code in codes
        if code in held
        if _NO_ANSWER.search(labels[code])
        or (code in ends and _UNSURE.search(labels[code]))
        # A label such as "10 or more" stands for its number.
        or (code not in on_scale and not re.match(rf"\D?{code:g}(\+| or )", labels[code]))
    ]


def _scale(codes: list[float], values: list[float]) -> tuple[float, float]:
    """Its ends are the labels around the bare numbers, or those of the longest run of labels."""
    bare = np.setdiff1d(values, codes)
    # A usual code is no end if it stands apart from the values, or alone below zero.
    ends = [
        code
        for code in codes
        if not _CODE.fullmatch(str(as_typed(code)))
        or (np.isin([code - 1, code + 1], values).any() and (code > 0 or -code in codes))
    ]
    spans = [(a, b) for a, b in pairwise(ends) if b - a > 1 and ((a < bare) & (bare < b)).any()]
    if spans:
        return spans[0][0], spans[-1][1]
    runs = np.split(codes, np.flatnonzero(np.diff(codes) != 1) + 1)
    run = max(runs, key=lambda run: np.isin(run, values).sum())
    if len(bare) and len(bare) >= np.isin(run, values).sum():
        return bare[0], bare[-1]
    return (run[0], run[-1]) if len(run) > 1 else (min(ends or codes), max(ends or codes))
