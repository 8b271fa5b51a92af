r"""The latent model, :math:`P(Y \le k \mid w, x) = F(c_{wk} - x'b_w)`, and its priors.

By arm, each arm's probabilities at the mean covariates have a Dirichlet prior worth two people,
and :math:`b_w = b + (w - 1/2) d`, with :math:`d` shrunk towards 0 as far as the data suggest.
With shared cutpoints, :math:`c_{wk} = \alpha_k - \beta w`, the prior on them is flat, and
:math:`\beta \sim N(0, 100)`, as in Dey, Sarkar and Dasgupta (2026). The likelihood has no ρ.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..core.arrays import Floats, Ints

PRIOR_PEOPLE = 2.0
EFFECT_PRIOR_SD, COVARIATE_PRIOR_SD = 10.0, 2.5
# A quarter of a made-up observation keeps a ridge from closing on a faint change in the effect.
RIDGE_PRIOR_DF, RIDGE_PRIOR_SD, RIDGE_STEPS = 0.25, 0.8, 30
DF_COST = 1.4  # above 1, or chance differences among many slopes pass for a varying effect
FAR = 30.0  # stands for an infinite cutpoint


class Link(NamedTuple):
    cdf: Callable[[Floats], Floats]
    quantile: Callable[[Floats], Floats]
    log_density: Callable[[Floats], Floats]

    def cutpoints(self, probabilities: Floats) -> Floats:
        below = np.cumsum(probabilities, axis=-1)[..., :-1]
        above = np.cumsum(probabilities[..., ::-1], axis=-1)[..., -2::-1]
        smaller = self.quantile(np.minimum(below, above).clip(1e-300, 0.5))
        return np.clip(np.where(below < above, smaller, -smaller), -FAR, FAR)

    def between(self, low: Floats, high: Floats) -> Floats:
        """P(low < e < high), taken in the lower tail, where small numbers keep their digits."""
        side = np.where(low > 0, -1.0, 1.0)
        return np.maximum(np.abs(self.cdf(side * high) - self.cdf(side * low)), 1e-300)


class People(NamedTuple):
    arm: Ints
    outcome: Floats  # NaN if it was not seen, or others stand for the row
    covariates: Floats
    weights: Floats  # how many people each stands for
    ridge: Ints  # columns with the same number, from 1, change the effect by like amounts
    names: list[str]


def link_named(name: str) -> Link:
    if name == "probit":
        return Link(
            scipy.special.ndtr, scipy.special.ndtri, lambda z: -(z**2 + np.log(2 * np.pi)) / 2
        )
    return Link(
        scipy.special.expit, scipy.special.logit, lambda z: -2 * np.logaddexp(z / 2, -z / 2)
    )


def one_hot(labels: Ints, size: int = 0) -> Any:
    """A sparse matrix by which to total [..., row] weights for each label."""
    shape = len(labels), size or labels.max() + 1
    return scipy.sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)), shape)


def padded(cutpoints: Floats) -> Floats:
    ends = np.full((*cutpoints.shape[:-1], 1), np.inf)
    return np.concatenate([-ends, cutpoints, ends], axis=-1)


def _prior_counts(counts: Floats) -> Floats:
    """Two people in each arm, spread evenly if the arms are equal.

    That would pull a smaller arm further towards the middle, and invent an effect. So its even
    part shrinks with its size, and the rest of its two people are like the whole trial.
    """
    sizes = counts.sum(axis=1, keepdims=True)
    even = sizes / sizes.max()
    return PRIOR_PEOPLE * (even / counts.shape[1] + (1 - even) * counts.sum(axis=0) / sizes.sum())


class Model:
    """The distinct complete rows, each with its set of cutpoints: one for each arm, or one in all.

    Shared cutpoints have no prior to hold them, so they span only the categories that were chosen.
    """

    def __init__(self, people: People, n_categories: int, *, shared: bool, link: str) -> None:
        self.shared, self.link, self._n_listed = shared, link_named(link), n_categories
        seen = ~np.isnan(people.outcome)
        arm, outcome, covariates = (part[seen] for part in people[:3])
        self._chosen = np.unique(outcome) if shared else np.arange(n_categories)
        self._treated = arm.mean()
        columns = [covariates, (arm[:, None] - 0.5) * covariates]
        self.ridge = np.r_[0 * people.ridge, people.ridge]  # 0 marks a slope whose prior is fixed
        if shared:
            columns, self.ridge = [arm - self._treated, covariates], np.r_[0, 0 * people.ridge]
        rows = np.column_stack(
            [arm * (not shared), np.searchsorted(self._chosen, outcome), *columns]
        )
        distinct, which = np.unique(rows, axis=0, return_inverse=True)
        self.pooling = one_hot(np.arange(len(seen)))[:, seen] @ one_hot(which.ravel())
        self.weights: Floats = people.weights @ self.pooling
        self.group: Ints = distinct[:, 0].astype(np.intp)
        self.outcome: Ints = distinct[:, 1].astype(np.intp)
        self.design: Floats = distinct[:, 2:].astype(float)
        size = len(self._chosen)
        self.cells = one_hot(self.group * size + self.outcome, size if shared else 2 * size)
        self.counts: Floats = (self.weights @ self.cells).reshape(-1, size)
        self.prior_counts = np.ones(self.counts.shape) if shared else _prior_counts(self.counts)
        self.prior_precision: Floats = np.where(self.ridge, 1.0, COVARIATE_PRIOR_SD**-2)
        self.prior_precision[: int(shared)] = EFFECT_PRIOR_SD**-2

    def shrink(self, slopes: Floats, covariance: Floats) -> None:
        """Set each ridge by REML, from the slopes' mode and covariance so far."""
        precision = np.linalg.inv(covariance)
        pull, information = precision @ slopes, precision - np.diag(self.prior_precision)
        # The made-up change fades as columns multiply, or their noise would add up.
        made_up = RIDGE_PRIOR_DF * (RIDGE_PRIOR_SD / np.bincount(self.ridge).clip(1)) ** 2
        for _ in range(RIDGE_STEPS):
            covariance = np.linalg.inv(information + np.diag(self.prior_precision))
            squares = np.bincount(self.ridge, (covariance @ pull) ** 2)
            df = DF_COST * np.bincount(self.ridge, 1 - self.prior_precision * covariance.diagonal())
            ridges = (df + RIDGE_PRIOR_DF) / (squares + made_up)
            self.prior_precision = np.where(self.ridge, ridges[self.ridge], self.prior_precision)

    def edges(self, cutpoints: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """Return the limits of each row's latent error, as [..., row]."""
        ends, mean = padded(cutpoints), slopes @ self.design.T
        low, high = (ends[..., self.group, self.outcome + step] - mean for step in (0, 1))
        return low, high

    def by_arm(self, cutpoints: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """Return [..., arm, listed category] cutpoints, and [..., arm, covariate] slopes."""
        if not self.shared:
            mean, change = np.split(slopes[..., None, :], 2, axis=-1)
            return cutpoints, mean + change * [[-0.5], [0.5]]
        listed = padded(cutpoints)[..., np.searchsorted(self._chosen, np.arange(1, self._n_listed))]
        shift = slopes[..., :1, None] * (np.arange(2) - self._treated)[:, None]
        return np.clip(listed - shift, -FAR, FAR), np.stack([slopes[..., 1:]] * 2, axis=-2)

    def goodness_of_fit(self, cutpoints: Floats, slopes: Floats, group: Ints) -> float:
        """Pearson's test of shared cutpoints, by arm and by each chosen category's ``group``."""
        below = self.link.cdf(cutpoints - (self.design @ slopes)[:, None])
        in_arm = self.weights * ((self.design[:, 0] > 0) == np.c_[[False, True]])
        pooling = np.eye(group.max() + 1)[group]
        observed = in_arm @ pooling[self.outcome]
        expected = np.maximum(in_arm @ np.diff(below, prepend=0, append=1) @ pooling, 1e-9)
        df, statistic = group.max() - 1, ((observed - expected) ** 2 / expected).sum()
        return float(scipy.special.chdtrc(df, statistic)) if df else np.nan
