"""How inner loops are compiled, and the sums over clusters that g-computation repeats.

numba's cache notices a change to a function's own file, and not to the files that it calls.
After editing compiled code, delete this folder's ``__pycache__``.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy import float32, int32

from ..core.arrays import Floats, Ints, Singles

Function = TypeVar("Function", bound=Callable[..., Any])
HALF = float32(0.5)


def compiled(function: Function, *liberties: str) -> Function:
    fast = {"contract", "nnan", "nsz", "arcp", *liberties}
    return cast(Function, numba.njit(cache=True, error_model="numpy", fastmath=fast)(function))


def compiled_sums(function: Function) -> Function:
    """Let the compiler also add in any order, and so several terms at once."""
    return compiled(function, "reassoc")


@compiled
def decay(x: float32) -> float32:
    """Return exp(-x) for x >= 0, as a short series times a power of two. It levels off at x = 50.

    The C library's exp takes one number at a time, and would be most of a fit's cost.
    """
    x = min(x, float32(50))
    halvings = int32(x * float32(1.442695) + float32(0.5))
    t = float32(halvings) * float32(0.69314718) - x
    tail = float32(1 / 2) + t * float32(1 / 6) + t * t * (float32(1 / 24) + t * float32(1 / 120))
    # A single-precision number keeps its exponent, plus 127, above 23 other bits.
    return (float32(1) + t + t * t * tail) * int32((127 - halvings) << 23).view(float32)


@compiled
def normal_cdf(z: float32) -> float32:
    """Formula 26.2.17 of Abramowitz and Stegun (1964)."""
    t = float32(1) / (float32(1) + float32(0.2316419) * abs(z))
    series = float32(1.781477937) + t * (float32(-1.821255978) + t * float32(1.330274429))
    series = t * (float32(0.319381530) + t * (float32(-0.356563782) + t * series))
    tail = float32(0.3989422804) * decay(float32(0.5) * z * z) * series
    return tail if z < 0 else float32(1) - tail


@compiled
def mixture_cdf(points: Singles, weights: Singles, means: Singles, sd: Singles) -> Singles:
    below = np.zeros(points.shape, float32)
    for x in range(len(points)):
        for cluster in range(len(sd)):
            scale = float32(1) / sd[cluster]
            for i in range(points.shape[1]):
                z = (points[x, i] - means[cluster, i]) * scale
                below[x, i] += weights[cluster, i] * normal_cdf(z)
    return below


@compiled
def outer_densities(
    points: Singles, weights: Singles, means: Singles, sd: Singles, outer_of: Ints
) -> Singles:
    """Add up the inner clusters' weighted densities within each outer cluster."""
    n_points, n = points.shape
    totals = np.zeros((outer_of[-1] + 1, n_points, n), float32)
    for x in range(n_points):
        for cluster, k in enumerate(outer_of):
            scale = float32(1) / sd[cluster]
            for i in range(n):
                z = (points[x, i] - means[cluster, i]) * scale
                totals[k, x, i] += weights[cluster, i] * scale * decay(HALF * z * z)
    return totals


@compiled
def density_and_mean(
    m: Singles, weights: Singles, m_mean: Singles, scale: Singles, y_base: Singles, y_on_m: Singles
) -> tuple[Singles, Singles]:
    """Return the mediator's density, short of its constant, and the outcome's mean."""
    n_outer, n_nodes, n = weights.shape
    density = np.zeros((n_nodes, len(m), n), float32)
    mean = np.zeros((n_nodes, len(m), n), float32)
    for node in range(n_nodes):
        for x in range(len(m)):
            for k in range(n_outer):
                slope = y_on_m[k]
                for i in range(n):
                    z = (m[x, i] - m_mean[k, node, i]) * scale[k, i]
                    share = weights[k, node, i] * scale[k, i] * decay(HALF * z * z)
                    density[node, x, i] += share
                    mean[node, x, i] += share * (y_base[k, node, i] + slope * m[x, i])
            for i in range(n):
                mean[node, x, i] /= density[node, x, i]
    return density, mean


@compiled
def interpolate(wanted: Floats, known: Singles, values: Singles) -> Singles:
    """``numpy.interp`` for each row at once. ``wanted`` rises."""
    found = np.zeros((len(wanted), known.shape[1]), float32)
    for i in range(known.shape[1]):
        right = 1
        for node, score in enumerate(wanted):
            while right < len(known) - 1 and known[right, i] < score:
                right += 1
            along = (score - known[right - 1, i]) / max(known[right, i] - known[right - 1, i], 1e-6)
            step = min(max(along, 0.0), 1.0) * (values[right, i] - values[right - 1, i])
            found[node, i] = values[right - 1, i] + step
    return found
