"""Confidence limits from a statistic's resamples."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from .arrays import Floats
from .checks import check_count
from .messages import ArgumentError

RESAMPLES_PER_TAIL = 5
MAX_RESAMPLES = 100_000
# The percentiles already show most of what one outlying unit does.
MIN_TAIL_DF = 12


class Resampled(NamedTuple):
    """Some statistics of the data, and of each resample, with what few units call for.

    A bootstrap's variance is too small by the factor ``inflation``, and is itself an estimate, with
    ``df`` degrees of freedom.
    """

    estimate: Floats
    resampled: Floats
    inflation: Floats
    df: Floats

    def stretch(self, level: float) -> Floats:
        """How much wider a t interval is than the resamples' own (Hesterberg 2015)."""
        tail = (1 + level) / 2
        return (
            np.sqrt(self.inflation)
            * scipy.special.stdtrit(self.df, tail)
            / scipy.special.ndtri(tail)
        )

    def limits(self, level: float) -> Floats:
        """Return the percentile interval, stretched about the estimate."""
        tails = [(1 - level) / 2, (1 + level) / 2]
        percentiles = np.quantile(self.resampled, tails, axis=0, method="weibull")
        return self.estimate + self.stretch(level) * (percentiles - self.estimate)


def satterthwaite(jackknifed: Sequence[Floats], sizes: Sequence[int]) -> tuple[Floats, Floats]:
    """From each stratum's jackknife and number of units, return the inflation and the df.

    The degrees of freedom fall if a small stratum, or a few units, supply most of the variance.
    """
    variance = inflated = doubt = np.zeros(1)
    for own, size in zip(jackknifed, sizes, strict=True):
        squares = (own - own.mean(axis=0)) ** 2
        part = squares.sum(axis=0)
        heavy_tails = ((squares**2).sum(axis=0) / 3 - part**2 / len(own)).clip(
            0, part**2 / MIN_TAIL_DF
        )
        variance, inflated = variance + part, inflated + part * size / max(size - 1, 1)
        doubt = doubt + part**2 / max(size - 1, 1) + heavy_tails
    varies = doubt > 0
    return np.divide(inflated, variance, np.ones_like(doubt), where=varies), np.divide(
        variance**2, doubt, np.ones_like(doubt), where=varies
    )


def fewest_resamples(level: float) -> int:
    return math.ceil(round(2 * RESAMPLES_PER_TAIL / (1 - level), 6))


def check_resamples(n_resamples: int, level: float) -> None:
    check_count("n_resamples", n_resamples, 0, MAX_RESAMPLES)
    if n_resamples < (needed := fewest_resamples(level)):
        raise ArgumentError(
            f"A {100 * level:g}% interval needs at least {needed} resamples to find its tails, but "
            f"n_resamples is {n_resamples}.",
            f"Pass {{n_resamples}} or more, and {10 * needed} for a result that you will report.",
            n_resamples=needed,
        )


def tipping(effect_at: Callable[[float], Any], reach: float) -> tuple[float, float]:
    """Return how far an assumption must move to bring an estimate to zero, and its interval.

    ``effect_at`` gives estimate, low and high. NaN means further than ``reach``, either way.
    """

    def root(part: str) -> float:
        ends = [end for end in (-reach, reach) if effect_at(end)[part] * start[part] <= 0]
        found = (
            scipy.optimize.brentq(lambda x: effect_at(x)[part], 0, end, xtol=1e-6 * reach)
            for end in ends
        )
        return float(min(found, key=abs, default=np.nan))

    start = effect_at(0)
    is_clear = start["low"] * start["high"] > 0
    return root("estimate"), root("low" if start["low"] > 0 else "high") if is_clear else 0.0
