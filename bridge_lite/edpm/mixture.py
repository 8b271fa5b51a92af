"""One draw of the mixture, and the distributions that it implies. Rows run along the last axis.

Each conditional is a mixture of regressions, weighted by how well each cluster fits what is given.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..core.arrays import Floats, Ints, Singles
from . import kernels
from .model import State

# The grids in V and M reach this many standard deviations, with nodes further apart in the tails.
REACH, STRETCH = 7.0, 1.5


@dataclass(frozen=True)
class Regressions:
    coefficients: Singles  # [cluster, column]
    sd: Singles


@dataclass(frozen=True)
class Mixture:
    outer_of: Ints  # [inner cluster]
    densities: Singles  # as a chain's, with the log weight in the constant
    confounder: Regressions  # by inner cluster
    mediator: Regressions  # by outer cluster
    outcome: Regressions
    occupied: tuple[int, int] = (0, 0)  # how many outer and inner clusters hold someone
    last_sticks: tuple[float, float] = (0, 0)  # the weight that truncation piles up at each end

    @classmethod
    def of(cls, state: State, has_confounder: bool) -> "Mixture":
        """Keep the open clusters. The others weigh too little to matter."""
        (n_outer, n_inner), labels = state.log_weights.shape, np.flatnonzero(state.is_open)
        outer, outer_of = np.unique(labels // n_inner, return_inverse=True)
        densities = state.densities[labels]
        densities[:, 0] += state.log_weights.ravel()[labels]

        def regressions(rows: Ints, response: int) -> Regressions:
            coefficients, variances = state.coefficients[rows, :response], state.variances[rows]
            return Regressions(coefficients.astype("f4"), np.sqrt(variances).astype("f4"))

        first = n_outer * n_inner + outer
        confounder = regressions(labels, -3)
        mediator, outcome = regressions(first, -2), regressions(first + n_outer, -1)
        if not has_confounder:
            # No data informed these, so make V a noise that affects nothing.
            confounder.coefficients[:], confounder.sd[:] = 0, 1
            mediator.coefficients[:, -1] = outcome.coefficients[:, -2] = 0
        held, weights = np.unique(state.labels), np.exp(state.log_weights)
        occupied = len(np.unique(held // n_inner)), len(held)
        last = weights[-1].sum(), weights[:, -1].sum()
        return cls(outer_of, densities.astype("f4"), confounder, mediator, outcome, occupied, last)


class Arm:
    """V, M and Y given each row's covariates, with the treatment set to one value."""

    def __init__(self, mixture: Mixture, baseline: Singles, arm: int | Ints) -> None:
        x = baseline.copy()
        x[1] = arm
        fit = mixture.densities @ np.vstack([x, x * x])
        weights = np.exp(np.maximum(fit - fit.max(axis=0), -30))
        self.mixture, self.weights = mixture, weights / weights.sum(axis=0)  # [inner, row]
        self.v_mean = mixture.confounder.coefficients @ x
        m, y = mixture.mediator.coefficients, mixture.outcome.coefficients
        # The parts of M's and Y's means that the treatment and covariates fix, and the slopes.
        self.m_base, self.y_base = m[:, :-1] @ x, y[:, :-2] @ x  # [outer, row]
        self.m_on_v, self.y_on_v, self.y_on_m = m[:, -1:], y[:, -2:-1], y[:, -1:]
        self.m_mean = self.m_base[mixture.outer_of] + self.m_on_v[mixture.outer_of] * self.v_mean

    def mean_outcome(self) -> Singles:
        """Return E[Y | Z, C]."""
        k = self.mixture.outer_of
        means = self.y_base[k] + self.y_on_v[k] * self.v_mean + self.y_on_m[k] * self.m_mean
        return (self.weights * means).sum(axis=0)

    def mediator_grid(self, size: int) -> Singles:
        k, mixture = self.mixture.outer_of, self.mixture
        variance = mixture.mediator.sd[k] ** 2 + (self.m_on_v[k, 0] * mixture.confounder.sd) ** 2
        return self._grid(self.m_mean, variance, size)

    def scores(self, v: Singles) -> Singles:
        """Return the normal scores of [point, row] values of V."""
        below = kernels.mixture_cdf(v, self.weights, self.v_mean, self.mixture.confounder.sd)
        return special.ndtri(below.clip(1e-6, 1 - 1e-6))

    def quantiles(self, scores: Floats, size: int) -> Singles:
        """Return the [score, row] values of V that have these normal scores."""
        grid = self._grid(self.v_mean, self.mixture.confounder.sd**2, size)
        return kernels.interpolate(scores, self.scores(grid), grid)

    def simulate(self, rng: np.random.Generator) -> Floats:
        """Return a new [V M Y, row]."""
        mixture, rows = self.mixture, np.arange(self.weights.shape[1])
        inner = (self.weights.cumsum(axis=0)[:-1] < rng.random(len(rows))).sum(axis=0)
        k, noise = mixture.outer_of[inner], rng.normal(size=(3, len(rows)))
        v = self.v_mean[inner, rows] + mixture.confounder.sd[inner] * noise[0]
        m = self.m_base[k, rows] + self.m_on_v[k, 0] * v + mixture.mediator.sd[k] * noise[1]
        y = self.y_base[k, rows] + self.y_on_v[k, 0] * v + self.y_on_m[k, 0] * m
        return np.array([v, m, y + mixture.outcome.sd[k] * noise[2]])

    def _grid(self, means: Singles, variances: Singles, size: int) -> Singles:
        centre = (self.weights * means).sum(axis=0)
        spread = (self.weights * (variances[:, None] + (means - centre) ** 2)).sum(axis=0)
        steps = np.linspace(-1, 1, size, dtype="f4") * np.float32(np.arcsinh(REACH / STRETCH))
        return centre + np.sqrt(spread) * STRETCH * np.sinh(steps[:, None])


class GivenConfounder:
    """The distribution of M and Y in one arm, given also each of some [node, row] values of V."""

    def __init__(self, arm: Arm, v: Singles) -> None:
        mixture = arm.mixture
        self._sd, self._y_on_m = mixture.mediator.sd[:, None], arm.y_on_m[:, 0].copy()
        weights = kernels.outer_densities(
            v, arm.weights, arm.v_mean, mixture.confounder.sd, mixture.outer_of
        )
        self._weights = weights / weights.sum(axis=0)  # [outer, node, row]
        self._m_mean = arm.m_base[:, None] + arm.m_on_v[:, None] * v
        self._y_base = arm.y_base[:, None] + arm.y_on_v[:, None] * v

    def mean_outcome(self) -> Singles:
        """Return E[Y | V, Z, C]."""
        means = self._y_base + self._y_on_m[:, None, None] * self._m_mean
        return (self._weights * means).sum(axis=0)

    def at(self, m: Singles, least_sd: Singles | None = None) -> tuple[Singles, Singles]:
        """Return p(m | V, Z, C) and E[Y | m, V, Z, C], each [node, point of m, row]."""
        sd = np.maximum(self._sd, np.zeros_like(m[0]) if least_sd is None else least_sd)
        return kernels.density_and_mean(
            m, self._weights, self._m_mean, np.reciprocal(sd), self._y_base, self._y_on_m
        )

    def masses(self, grid: Singles) -> Singles:
        """Share the mediator's probability among the points of a grid."""
        spacing = np.gradient(grid, axis=0)
        # A cluster narrower than the grid could fall between two points.
        masses = self.at(grid, least_sd=0.6 * spacing.min(axis=0))[0] * spacing
        return np.asarray(masses / masses.sum(axis=1, keepdims=True), np.float32)
