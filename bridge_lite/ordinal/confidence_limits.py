r"""Bounds averaged over strata, and their confidence limits.

A bound is the largest of several estimates, so chance pushes it inwards, most where several tie
and in thin strata. Its error is :math:`\sum_s w_s \max_j (Z_{sj} - g_{sj})`, with :math:`Z` the
estimates' errors and :math:`g` their true gaps below the largest. We simulate that, counting as
tied any gap that could be chance (Andrews and Soares 2010).
"""

from collections.abc import Iterable

import numpy as np
import scipy

from ..core.arrays import Floats, Ints
from .cumulative_link import People, one_hot
from .sharp_bounds import as_intervals, lower_bounds

SIMULATIONS, MAX_TIES = 2048, 400
CHANCE_GAP = 2.0  # standard errors
BALANCE_RIDGE = 4.0


class Tally:
    """The weighted ``counts`` [stratum, arm, category], and the strata's ``sizes``."""

    def __init__(self, people: People, stratum: Ints, n_categories: int) -> None:
        # Each stratum has a cell for each arm and category, and then one for all its rows.
        self.width = 2 * n_categories + 1
        first, size = stratum * self.width, (stratum.max() + 1) * self.width
        cell = first + people.arm * n_categories + np.nan_to_num(people.outcome).astype(np.intp)
        balance = _balancing_weights(people, 2 * stratum + people.arm)[:, None]
        self.matrix = one_hot(cell, size) * balance + one_hot(first + self.width - 1, size)
        totals = np.reshape([people.weights @ self.matrix**p for p in (1, 2)], (2, -1, self.width))
        self.counts, self.variances = totals[..., :-1].reshape(2, -1, 2, n_categories)
        self.sizes: Floats = totals[0, :, -1]
        self.shares: Floats = self.counts / self.counts.sum(axis=2, keepdims=True)


def _balancing_weights(people: People, group: Ints) -> Floats:
    """Let each arm's outcomes stand for everybody, by weights that average 1 in each group.

    Allocation and drop-out may depend on what a stratum bins or pools. So weights of 1 + exp(x'λ)
    give each arm the whole trial's totals of the covariates, but for a ridge.
    """
    x, seen = np.c_[np.ones(len(group)), people.covariates], ~np.isnan(people.outcome)
    found, ridge = np.zeros(len(group)), np.diag(1 + BALANCE_RIDGE * x.var(axis=0))
    for own in (seen & (people.arm == arm) for arm in (0, 1)):
        others, slopes = people.weights[~own] @ x[~own], np.zeros(x.shape[1])
        for _ in range(100):
            added = x[own].T * people.weights[own] * np.exp(x[own] @ slopes)
            step = np.linalg.solve(added @ x[own] + ridge, others - added.sum(1) - ridge @ slopes)
            slopes += step / max(change := np.abs(x[own] @ step).max(), 1)
            if change < 1e-6:
                break
        found[own] = 1 + np.exp(x[own] @ slopes)
    return found * (np.bincount(group, seen) / np.bincount(group, found))[group]


def confidence_limits(tally: Tally, changes: Iterable[Floats], level: float) -> Floats:
    """Return [estimand, (low, high)].

    ``changes`` are batches of resampled row weights, less the rows' own. Independent rows of equal
    weight need none.
    """
    counts, sizes, observed, width = tally.counts, tally.sizes, tally.shares, tally.width
    (n_strata, _, n_categories), weights = counts.shape, sizes / sizes.sum()
    # One more person at each extreme keeps the spread above zero when a share is 0 or 1.
    extra = np.isin(np.arange(n_categories), [0, n_categories - 1])
    n = (counts + extra).sum(axis=2, keepdims=True)
    smoothed = (counts + extra) / n

    rng = np.random.default_rng(0)  # only a way to integrate, so the limits never vary
    if batches := [scipy.sparse.csc_array(batch @ tally.matrix) for batch in changes]:
        resampled = scipy.sparse.vstack(batches, format="csc")
        mixing = rng.normal(size=(SIMULATIONS, resampled.shape[0])) / np.sqrt(resampled.shape[0])
    ends, errors = np.zeros((2, 6)), np.zeros((SIMULATIONS, 6))
    overall, in_all = np.zeros((SIMULATIONS, 2, n_categories)), np.zeros((SIMULATIONS, 1))
    for s in range(n_strata):
        # A thin stratum uses little of a long scale, and the rest cannot move its bounds.
        used = np.flatnonzero(smoothed[s].any(axis=0) | (n_strata == 1))
        noise = rng.normal(size=(SIMULATIONS, 2, len(used)))
        if batches:
            cells = resampled[:, s * width + np.r_[used, n_categories + used, width - 1]]
            of_counts, of_size = np.hsplit(mixing @ cells.toarray(), [-1])
            noise = noise * extra[used] + of_counts.reshape(noise.shape)
        else:
            noise *= np.sqrt(tally.variances[s] + extra)[:, used]
            of_size = rng.normal(size=(SIMULATIONS, 1)) * np.sqrt(sizes[s])
        noise = (noise - smoothed[s][:, used] * noise.sum(axis=2, keepdims=True)) / n[s]
        end, error = _largest(observed[s][:, used], smoothed[s][:, used], noise)
        of_weight = of_size / sizes.sum()
        ends, in_all = ends + weights[s] * end, in_all + of_weight
        errors += weights[s] * error + of_weight * end[0]
        overall[..., used] += weights[s] * noise + of_weight[..., None] * observed[s][:, used]
    errors -= in_all * ends[0]  # the weights still sum to 1

    def limits(ends: Floats, errors: Floats) -> Floats:
        return ends.min(axis=0) - np.quantile(errors, (1 + level) / 2, axis=0).clip(min=0)

    # Thin strata can cost more than they tell, so the limits are no wider than without them.
    margins = [np.tensordot(weights, shares, 1) for shares in (observed, smoothed)]
    overall -= in_all[..., None] * margins[0]
    pooled = _largest(margins[0], margins[1], overall) if n_strata > 1 else (ends, errors)
    return as_intervals(np.maximum(limits(ends, errors), limits(*pooled)))


def _largest(observed: Floats, smoothed: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Return each bound on the observed and on the smoothed margins, and draws of its error."""
    noise = noise.reshape(len(noise), -1)
    root = np.linalg.cholesky(noise.T @ noise / len(noise) + 1e-12 * np.eye(noise.shape[1]))
    ends, errors = [], []
    for rows in lower_bounds(observed.shape[1]):
        values, spread = rows @ observed.ravel(), rows @ root
        apart = np.linalg.norm(spread - spread[values.argmax()], axis=1)
        gaps = np.maximum(values.max() - values - CHANCE_GAP * apart, 0)
        near = gaps <= 3 * apart
        ends.append([values.max(), (rows @ smoothed.ravel()).max()])
        # Thousands of near ties on a long scale are near copies, so a sample of them will do.
        near = np.flatnonzero(near)[np.argsort(gaps[near], kind="stable")]
        near = near[:: 1 + len(near) // MAX_TIES]
        errors.append((rows[near] @ noise.T - gaps[near, None]).max(axis=0))
    return np.transpose(ends), np.transpose(errors)
