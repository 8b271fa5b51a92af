"""The effects as a function of weights on the rows, and their bootstrap."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..core.arrays import Floats, Ints, Mask
from ..core.messages import DataError, LimitError
from ..core.splines import BASIS_SIZE
from ..data.gate import MIN_ARM_SIZE
from .integration import IdentityIntegrator, LogitIntegrator
from .reml import Fit, GaussianSmoother, LogitSmoother
from .terms import MARGIN_SIZE, Design, Terms

MAX_COLUMNS = 1000
MAX_CELLS = 100_000_000
# A batch's arrays should fit the processor's cache, yet hold enough resamples to make the matrix
# products efficient. Memory overrules both. The cells are numbers in one array.
CACHE_CELLS, MIN_IN_BATCH, MEMORY_CELLS = 400_000, 64, 6_400_000


@dataclass(frozen=True)
class Curves:
    """The fitted outcome against each mediator, with everything else at its average."""

    terms: Terms
    binary: bool
    offset: float
    scale: float
    coefficients: Floats  # the estimate's, then each resample's

    def __call__(self, mediator: int, values: Floats, arm: int) -> Floats:
        beta = self.terms.in_arm(self.coefficients, arm)
        own = beta[:, self.terms.mediator_slices[mediator]]
        return self.as_outcome(beta[:, :1] + own @ self.terms.bases[mediator](values).T)

    def surface(self, j: int, k: int, x: Floats, y: Floats, arm: int) -> Floats:
        """Return the estimate over a grid of two mediators, as [y, x]."""
        terms = self.terms
        beta = terms.in_arm(self.coefficients[:1], arm)
        along_x, along_y = terms.bases[j](x), terms.bases[k](y)
        linear = beta[0, 0] + along_x @ beta[0, terms.mediator_slices[j]]
        linear = linear + along_y @ beta[:, terms.mediator_slices[k]].T
        for partner, (surface,) in terms.surfaces_of(k, beta):
            if partner == j:
                linear += along_y[:, :MARGIN_SIZE] @ surface @ along_x[:, :MARGIN_SIZE].T
        return self.as_outcome(linear)

    def as_outcome(self, linear: Floats) -> Floats:
        return self.offset + self.scale * (scipy.special.expit(linear) if self.binary else linear)


@dataclass(frozen=True)
class Bootstrap:
    estimate: Floats
    low: Floats
    high: Floats
    resampled: Floats
    jackknifed: Floats
    limit_out_of_reach: Mask
    curves: Curves
    n_unmatched: int  # rows with a covariate level that one arm lacks


class Estimator:
    """Builds the basis once, and fits the data. Mediators and outcome may hold NaN."""

    def __init__(
        self,
        arm: Ints,
        mediators: Floats,
        outcome: Floats,
        covariates: Sequence[Floats],
        *,
        model: str,
        pairs: Sequence[tuple[int, int]],
        basis_size: int = BASIS_SIZE,
        three_way: bool = False,
        like: Fit | None = None,
    ) -> None:
        has_mediators = ~np.isnan(mediators).any(axis=1)
        self.n_rows = len(arm)
        self.complete = np.flatnonzero(has_mediators & ~np.isnan(outcome))
        self.terms = Terms(
            mediators[has_mediators], covariates, model, pairs, basis_size, three_way
        )
        self._check_size()

        y = outcome[self.complete]
        self.binary = len(np.unique(y)) == 2
        self.offset = float(y.min() if self.binary else y.mean())
        self.scale = float(np.ptp(y) if self.binary else y.std())
        smoother = LogitSmoother if self.binary else GaussianSmoother
        integrator = LogitIntegrator if self.binary else IdentityIntegrator

        baseline = self.terms.covariate_columns(covariates, self.n_rows)
        mediated = self.terms.mediator_columns(mediators[self.complete])
        shared = np.hstack([mediated, baseline[self.complete]])
        design = Design(shared, arm[self.complete], self.terms.n_by)
        self.smoother = smoother(design, (y - self.offset) / self.scale, self.terms.penalties)
        arm_rows = [np.flatnonzero(has_mediators & (arm == a)) for a in (0, 1)]
        self.integrate = integrator(self.terms, mediators, covariates, arm_rows)

        compared = self.integrate.shared_levels(np.ones((1, self.n_rows)))[0]
        self.n_unmatched = int(np.sum(compared == 0))
        if min(compared[rows].sum() for rows in arm_rows) < MIN_ARM_SIZE:
            raise DataError(
                f"Each arm needs at least {MIN_ARM_SIZE} rows whose covariate levels occur in both "
                f"arms, but {self.n_unmatched} of the {self.n_rows} rows have a level that one arm "
                "lacks. Merge levels, or leave out that covariate."
            )

        self.fit = self.smoother.fit(like)
        self.curves = Curves(
            self.terms, self.binary, self.offset, self.scale, self.fit.coefficients
        )
        self.estimate = self._effects(np.ones((1, self.n_rows)), self.fit.coefficients)[0]

    def __call__(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return the effects and the coefficients under each row of weights."""
        fit = self.smoother.refit(weights.take(self.complete, axis=1), self.fit)
        return self._effects(weights, fit.coefficients), fit.coefficients

    @property
    def batch(self) -> int:
        """How many weight vectors to take at once."""
        cells = max(self.n_rows, self.terms.penalties.shape[1] ** 2)
        return min(max(CACHE_CELLS // cells, MIN_IN_BATCH), MEMORY_CELLS // cells)

    def bootstrap(
        self,
        jackknife: Iterable[Floats],
        resamples: Iterable[Floats],
        interval: Callable[[Floats, Floats, Floats], tuple[Floats, Floats, Mask]],
    ) -> Bootstrap:
        def run(batches: Iterable[Floats]) -> tuple[Floats, Floats]:
            effects, coefficients = zip(*map(self, batches), strict=True)
            return np.vstack(effects), np.vstack(coefficients)

        (jackknifed, _), (resampled, coefficients) = run(jackknife), run(resamples)
        low, high, out_of_reach = interval(self.estimate, resampled, jackknifed)
        coefficients = np.vstack([self.fit.coefficients, coefficients])
        curves = replace(self.curves, coefficients=coefficients)
        return Bootstrap(
            self.estimate, low, high, resampled, jackknifed, out_of_reach, curves, self.n_unmatched
        )

    def predictions(self) -> Floats:
        """Return the fitted outcome of each complete row, on the outcome's own scale."""
        return self.curves.as_outcome(self.smoother.design.matrix @ self.fit.coefficients[0])

    def _effects(self, weights: Floats, coefficients: Floats) -> Floats:
        # Rounding makes an effect that the model rules out exactly zero.
        return self.scale * (self.integrate(weights, coefficients).round(12) + 0.0)

    def _check_size(self) -> None:
        n_columns = self.terms.penalties.shape[1]
        if n_columns > MAX_COLUMNS or n_columns * self.n_rows > MAX_CELLS:
            raise LimitError(
                f"The limits are {MAX_COLUMNS:,} coefficients, and {MAX_CELLS:,} for coefficients "
                f"times rows, but this model has {n_columns:,} coefficients and {self.n_rows:,} "
                'rows. Pass fewer mediators, pairs or covariates, or model="linear".'
            )
        n_free = int((~self.terms.penalties.any(axis=0)).sum())
        if len(self.complete) < 2 * n_free:
            raise DataError(
                f"This model has {n_free} slopes and levels to estimate, which needs at least "
                f"{2 * n_free} complete rows, but the data have {len(self.complete)}. Pass fewer "
                "mediators or covariates, or merge a covariate's levels."
            )
