"""The counterfactual means as a function of weights on the rows."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.estimands import Cell, Means
from ..core.families import Family
from ..core.gram import Design
from ..core.reml import Fit, Smoother
from ..data.gaps import StandIns
from ..data.trial import Trial
from ..data.variables import Kind
from .balancing import Balance
from .g_computation import GComputation, LinearGComputation
from .terms import Terms

# A batch's arrays should fit the processor's cache, yet hold enough resamples to make the matrix
# products efficient. Memory overrules both. These count the numbers in one array.
CACHE_SIZE, MIN_BATCH, MEMORY_SIZE = 400_000, 64, 6_400_000
# Resamples do without a curve this rough, if its penalty outweighs the data this many times.
ROUGH, SHRUNK = 10, 100


class Estimator:
    """Builds the columns once, and fits the data, starting from any fit ``like`` this one."""

    def __init__(self, trial: Trial, terms: Terms, family: Family, like: Fit | None = None) -> None:
        self.trial, self.terms, self.family = trial, terms, family
        self.complete = rows = np.flatnonzero(trial.is_complete)
        mediators = trial.mediator_values
        self._shared = np.hstack(
            [terms.mediator_columns(mediators[rows], rows), terms.baseline[rows]]
        )
        self.smoother = self._smoother(np.ones(terms.penalties.shape[1], dtype=bool))
        self.design = self.smoother.design
        self.stand_ins = StandIns(trial)
        self.weights = self.stand_ins.worth * self.stand_ins.weights[rows]
        self.fit = self.smoother.fit(like, self.weights)
        self.balance = Balance(trial, terms.basis_size)
        average = LinearGComputation if family.link == "identity" else GComputation
        self._average = average(terms, family, mediators, self.balance)

    def __call__(self, cells: Sequence[Cell], batches: Iterable[Floats]) -> tuple[Means, Floats]:
        """Return the means and the coefficients: of the data, then under each row of weights."""
        data = np.ones((1, len(self.trial.arm)))
        found = [self._statistics(cells, data, self.stand_ins(data), self.fit.coefficients)]
        for given in batches:
            weights, (kept, smoother) = self.stand_ins(given), self._lean
            start = self.fit._replace(coefficients=self.fit.coefficients[:, kept])
            coefficients = np.zeros((len(weights), len(kept)))
            coefficients[:, kept] = smoother.refit(
                self.stand_ins.worth * weights.take(self.complete, axis=1), start
            ).coefficients
            found.append(self._statistics(cells, given, weights, coefficients))
        theta, spread, coefficients = map(np.hstack, zip(*found, strict=True))
        theta, outcome = self.family.offset + self.family.unit * theta, self.trial.outcome
        extremes, is_binary = (outcome.seen.min(), outcome.seen.max()), outcome.kind == Kind.BINARY
        return Means(
            dict(zip(cells, theta, strict=True)), spread, extremes, is_binary
        ), coefficients.T

    @property
    def batch(self) -> int:
        """How many weight vectors to take at once."""
        size = max(len(self.trial.arm), int(self._lean[0].sum()) ** 2)
        return min(max(CACHE_SIZE // size, MIN_BATCH), MEMORY_SIZE // size)

    @property
    def linear(self) -> Floats:
        """The linear predictor of each complete row."""
        return self.design.matrix @ self.fit.coefficients[0]

    @cached_property
    def _lean(self) -> tuple[Mask, Smoother]:
        """Most curves are nearly straight, and their roughest columns would only cost time."""
        information = self.weights @ self.family.variance(self.family.inverse_link(self.linear))
        is_idle = self.smoother.penalty(self.fit.smoothing)[0] > SHRUNK * information
        kept = ~(is_idle & (self.terms.penalties.max(axis=0, initial=0) > ROUGH))
        return kept, self.smoother if kept.all() else self._smoother(kept)

    def _smoother(self, kept: Mask) -> Smoother:
        plain, by_arm = np.split(kept, [self.terms.n_shared])
        rows, penalties = self.complete, self.terms.penalties[:, kept]
        design = Design(
            self._shared, self.trial.arm[rows], np.flatnonzero(plain), self.terms.by_arm[by_arm]
        )
        return self.family.smoother(design, self.trial.outcome.values[rows], penalties)

    def _statistics(
        self, cells: Sequence[Cell], given: Floats, weights: Floats, coefficients: Floats
    ) -> tuple[Floats, Floats, Floats]:
        return self._average(cells, weights, coefficients), self._spread(given), coefficients.T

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
