"""Spots numbers such as -99 and 999 that stand for a missing answer."""

import re

import numpy as np

from ..core.arrays import Floats, Ints

# 8, 9, 77, 88, 96 to 99, 555, 995, 9998, 99.9 and so on; their negatives; and -1 to -9.
_CODE = re.compile(r"-?([89]|66|77|88|9[6-9]|(\d)\2{2,}|99+\d|9+\.9+)|-[1-9]")
# Rows with mistyped values, beside or beyond the codes, that cannot hide them.
STRAY_ROWS = 3


def as_typed(value: float) -> float:
    """Return a number as it was typed, even if it has been stored in single precision since."""
    return int(value) if value == round(value) else float(f"{value:.7g}")


def suspected_codes(values: Floats) -> list[float]:
    """Return the values that look like missing-value codes and lie far outside all the others."""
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
    return []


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
