"""The counterfactual means as a function of weights on the rows."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ..core.arrays import Floats
from ..core.estimands import Cell, Means
from ..core.families import Family
from ..core.gram import Design
from ..core.reml import Fit
from ..data.gaps import StandIns, effective_size
from ..data.trial import Trial
from ..data.variables import Kind
from .balancing import Balance
from .g_computation import GComputation, LinearGComputation
from .terms import Terms

# A batch's arrays should fit the processor's cache, yet hold enough resamples to make the matrix
# products efficient. Memory overrules both. These count the numbers in one array.
CACHE_SIZE, MIN_BATCH, MEMORY_SIZE = 400_000, 64, 6_400_000


class Estimator:
    """Builds the columns once, and fits the data, starting from any fit ``like`` this one."""

    def __init__(self, trial: Trial, terms: Terms, family: Family, like: Fit | None = None) -> None:
        self.trial, self.terms, self.family = trial, terms, family
        self.complete = rows = np.flatnonzero(trial.is_complete)
        mediators = trial.mediator_values
        shared = np.hstack([terms.mediator_columns(mediators[rows]), terms.baseline[rows]])
        self.design = Design(shared, trial.arm[rows], terms.n_by)
        self.smoother = family.smoother(self.design, trial.outcome.values[rows], terms.penalties)
        self.stand_ins = StandIns(trial)
        # The weights are not counts, so the smoothing must not take them for more data.
        own = self.stand_ins.weights[rows]
        self._worth = effective_size(own) / own.sum()
        self.weights = self._worth * own
        self.fit = self.smoother.fit(like, self.weights)
        self.balance = Balance(trial, terms.basis_size)
        average = LinearGComputation if family.link == "identity" else GComputation
        self._average = average(terms, family, mediators, self.balance)

    def __call__(self, cells: Sequence[Cell], batches: Iterable[Floats]) -> tuple[Means, Floats]:
        """Return the means and the coefficients: of the data, then under each row of weights."""
        found: list[tuple[Floats, ...]] = []
        for given in itertools.chain([np.ones((1, len(self.trial.arm)))], batches):
            weights, fit = self.stand_ins(given), self.fit
            if found:
                fit = self.smoother.refit(self._worth * weights.take(self.complete, axis=1), fit)
            theta = self._average(cells, weights, fit.coefficients)
            found.append((theta, self._spread(given), fit.coefficients.T))
        theta, spread, coefficients = map(np.hstack, zip(*found, strict=True))
        theta, outcome = self.family.offset + self.family.unit * theta, self.trial.outcome
        extremes, is_binary = (outcome.seen.min(), outcome.seen.max()), outcome.kind == Kind.BINARY
        return Means(
            dict(zip(cells, theta, strict=True)), spread, extremes, is_binary
        ), coefficients.T

    @property
    def batch(self) -> int:
        """How many weight vectors to take at once."""
        size = max(len(self.trial.arm), self.terms.penalties.shape[1] ** 2)
        return min(max(CACHE_SIZE // size, MIN_BATCH), MEMORY_SIZE // size)

    @property
    def linear(self) -> Floats:
        """The linear predictor of each complete row."""
        return self.design.matrix @ self.fit.coefficients[0]

    def _spread(self, weights: Floats) -> Floats:
        """The outcome's pooled standard deviation within arms."""
        sizes, sums, squares = np.split(weights @ self._powers, 3, axis=1)
        within = (squares - sums**2 / sizes.clip(1e-9)).sum(axis=1) / (sizes.sum(axis=1) - 2)
        return self.family.unit * np.sqrt(within.clip(1e-12))

    @cached_property
    def _powers(self) -> Floats:
        y = (self.trial.outcome.values[:, None] - self.family.offset) / self.family.unit
        in_arm = np.eye(2)[self.trial.arm] * ~np.isnan(y)
        return np.hstack([in_arm * np.nan_to_num(y) ** power for power in range(3)])
