"""Confidence limits from a statistic's resamples."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from .arrays import Floats, Mask
from .checks import check_count
from .messages import ArgumentError

RESAMPLES_PER_TAIL = 5
MAX_RESAMPLES = 100_000


class Resampled(NamedTuple):
    """Some statistics: of the data, of each resample, and of each jackknife sample."""

    estimate: Floats
    resampled: Floats
    jackknifed: Floats


def fewest_resamples(level: float) -> int:
    return math.ceil(round(2 * RESAMPLES_PER_TAIL / (1 - level), 6))


def check_resamples(n_resamples: int, level: float) -> None:
    check_count("n_resamples", n_resamples, 0, MAX_RESAMPLES)
    if n_resamples < (needed := fewest_resamples(level)):
        raise ArgumentError(
            f"A {100 * level:g}% BCa interval needs at least {needed} resamples to find its tails, "
            f"but n_resamples is {n_resamples}.",
            f"Pass {{n_resamples}} or more, and {10 * needed} for a result that you will report.",
            n_resamples=needed,
        )


def bca_interval(
    estimate: Floats, resampled: Floats, jackknifed: Floats, level: float
) -> tuple[Floats, Floats, Mask]:
    r"""Return the bias-corrected and accelerated limits of each column (Efron 1987).

    A limit with normal quantile :math:`z` is the resamples' quantile at
    :math:`\Phi(z_0 + (z_0 + z) / (1 - a (z_0 + z)))`. The bias :math:`z_0` comes from the share of
    resamples below the estimate, and the acceleration :math:`a` from the jackknife's skewness.
    The third array marks the columns where a limit lies beyond the most extreme resample.
    """
    one = 1 / len(resampled)
    below = ((resampled < estimate).mean(axis=0) + (resampled <= estimate).mean(axis=0)) / 2
    bias = scipy.special.ndtri(np.clip(below, one / 2, 1 - one / 2))

    influence = jackknifed.mean(axis=0) - jackknifed
    size = np.linalg.norm(influence, axis=0)
    acceleration = ((influence / np.where(size > 0, size, 1)) ** 3).sum(axis=0) / 6

    z = bias + scipy.special.ndtri([[(1 - level) / 2], [(1 + level) / 2]])
    tails = scipy.special.ndtr(bias + z / np.maximum(1 - acceleration * z, 1e-9))
    low, high = np.transpose(
        [np.quantile(column, at) for column, at in zip(resampled.T, tails.T, strict=True)]
    )
    return low, high, (tails[0] < one) | (tails[1] > 1 - one)
