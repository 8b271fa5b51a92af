"""Spots numbers such as -99 and 999 that stand for a missing answer."""

import re

import numpy as np

from ..core.arrays import Floats

# 8, 9, 77, 88, 97 to 99, 999, 9998, 99.9 and so on; their negatives; and -1 to -9.
_CODE = re.compile(r"-?(9+[6-9]|6{2,}|7{2,}|8+|9+(\.9+)?)|-[1-9]")


def suspected_codes(values: Floats) -> list[float]:
    """Return the values that look like missing-value codes and lie far outside all the others."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    n_low, n_high = _leading_codes(distinct), _leading_codes(distinct[::-1])
    # Widest run first, so that 97, 98 and 99 cannot hide behind one another.
    for start in range(n_low, 0, -1):
        others = distinct[start : max(len(distinct) - n_high, start + 2)]
        if _is_far(distinct[start - 1], counts[:start].sum(), others):
            low = distinct[:start].tolist()
            return [*low, *suspected_codes(values[values > low[-1]])]
    for stop in range(len(distinct) - n_high, len(distinct)):
        if _is_far(distinct[stop], counts[stop:].sum(), distinct[:stop]):
            return list(distinct[stop:].tolist())
    return []


def _leading_codes(ordered: Floats) -> int:
    return next(
        (i for i, value in enumerate(ordered) if not _CODE.fullmatch(f"{value:.15g}")), len(ordered)
    )


def _is_far(code: float, count: int, others: Floats) -> bool:
    if len(others) < 2:
        return False
    gap = max(others[0] - code, code - others[-1])
    spread, step = others[-1] - others[0], np.median(np.diff(others))
    if code < 0 <= others[0] and gap >= 2 * step and (code <= -7 or others[0] >= 1):
        return True  # below zero, on a scale that has no negative values
    # A lone 8 or 9 is often just the largest of some counts.
    unlikely_by_chance = abs(code) > 9 or count > 1
    return bool(gap >= 3 * step and gap >= (spread / 2 if unlikely_by_chance else spread))
