r"""Bounds averaged over strata, and their confidence limits.

A bound is the largest of several estimates, so chance pushes it inwards, most where several tie
and in thin strata. Its error is :math:`\sum_s w_s \max_j (Z_{sj} - g_{sj})`, with :math:`Z` the
estimates' errors and :math:`g` their true gaps below the largest. We simulate that, counting as
tied any gap that could be chance (Andrews and Soares 2010).
"""

import numpy as np

from ..core.arrays import Floats
from .sharp_bounds import as_intervals, lower_bounds

SIMULATIONS, MAX_TIES = 2048, 400
CHANCE_GAP = 2.0  # standard errors


def confidence_limits(counts: Floats, sizes: Floats, level: float) -> Floats:
    """From counts [stratum, arm, category] and strata's sizes, return [estimand, (low, high)]."""
    n_strata, _, n_categories = counts.shape
    weights = sizes / sizes.sum()
    observed = counts / counts.sum(axis=2, keepdims=True)
    # One more person at each extreme keeps the spread above zero when a share is 0 or 1.
    padded = counts + np.isin(np.arange(n_categories), [0, n_categories - 1])
    n = padded.sum(axis=2, keepdims=True)
    smoothed = padded / n

    rng = np.random.default_rng(0)  # only a way to integrate, so the limits never vary
    of_weights = (rng.multinomial(int(sizes.sum()), weights, SIMULATIONS) / sizes.sum()) - weights
    rows = lower_bounds(n_categories)
    ends, errors = np.zeros((2, len(rows))), np.zeros((SIMULATIONS, len(rows)))
    overall = np.zeros((SIMULATIONS, 2 * n_categories))
    for s in range(n_strata):
        noise = rng.normal(size=(SIMULATIONS, 2, n_categories)) * np.sqrt(smoothed[s] / n[s])
        noise = (noise - smoothed[s] * noise.sum(axis=2, keepdims=True)).reshape(SIMULATIONS, -1)
        end, error = _largest(rows, observed[s], smoothed[s], noise)
        ends += weights[s] * end
        errors += weights[s] * error + of_weights[:, s, None] * end[0]
        overall += weights[s] * noise + of_weights[:, s, None] * observed[s].ravel()

    def limits(ends: Floats, errors: Floats) -> Floats:
        return ends.min(axis=0) - np.quantile(errors, (1 + level) / 2, axis=0).clip(min=0)

    # Thin strata can cost more than they tell, so the limits are no wider than without them.
    margins = [np.tensordot(weights, shares, 1) for shares in (observed, smoothed)]
    pooled = _largest(rows, margins[0], margins[1], overall) if n_strata > 1 else (ends, errors)
    return as_intervals(np.maximum(limits(ends, errors), limits(*pooled)))


def _largest(
    bounds: tuple[Floats, ...], observed: Floats, smoothed: Floats, noise: Floats
) -> tuple[Floats, Floats]:
    """Return each bound on the observed and on the smoothed margins, and draws of its error."""
    root = np.linalg.cholesky(noise.T @ noise / len(noise) + 1e-12 * np.eye(noise.shape[1]))
    ends, errors = [], []
    for rows in bounds:
        values, spread = rows @ observed.ravel(), rows @ root
        apart = np.linalg.norm(spread - spread[values.argmax()], axis=1)
        gaps = np.maximum(values.max() - values - CHANCE_GAP * apart, 0)
        near = gaps <= 3 * apart
        ends.append([values.max(), (rows @ smoothed.ravel()).max()])
        # Thousands of near ties on a long scale are near copies, so a sample of them will do.
        near = np.flatnonzero(near)[np.argsort(gaps[near], kind="stable")]
        near = near[:: 1 + len(near) // MAX_TIES]
        errors.append((noise @ rows[near].T - gaps[near]).max(axis=1))
    return np.transpose(ends), np.transpose(errors)
