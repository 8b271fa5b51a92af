r"""Regression on the covariates within one arm, which removes the arms' chance imbalance.

To regress a quantity on :math:`c` within an arm and average the fit over all rows is to take a
weighted mean over the arm, with weights :math:`\omega_i = w_i\,c_i' (C' W C)^{-1} \bar c`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.gram import WeightedGram
from ..core.outliers import winsorise
from ..data.trial import Trial
from ..data.variables import Kind, Variable
from .terms import covariate_term

ADJUSTMENT_SIZE = 5
# Curves are shrunk, since a small arm cannot pin down several for each covariate.
CURVE_PENALTY = 5


def adjustment_columns(
    trial: Trial, covariates: Sequence[Variable], basis_size: int
) -> tuple[Floats, Floats]:
    """Return the columns :math:`c`, with the constant first, and the penalty on each."""
    n_rows = len(trial.arm)
    # One outlier in one arm would give the other extreme weights as they tried to match it.
    tamed = (c if c.levels else replace(c, values=winsorise(c.values, 5)) for c in covariates)
    terms = (covariate_term(trial, c, min(basis_size, ADJUSTMENT_SIZE)) for c in tamed)
    columns, roughness = zip((np.ones((n_rows, 1)), np.zeros(1)), *terms, strict=True)
    # The ridge is for a level that one arm lacks. The constant escapes it, so ω sums to 1.
    penalty = CURVE_PENALTY * np.concatenate(roughness) + 1e-9 * n_rows
    penalty[0] = 1e-12
    return np.hstack(columns), penalty


class Balanced(NamedTuple):
    weights: Floats
    shares: Floats  # the weights, scaled to sum to 1
    omega: list[Floats]  # for each arm's rows that have their mediators


class Balance:
    """Gives no weight to a covariate's level that one arm lacks, and balances the rest.

    Nothing says where that arm's mediators would lie there, so the effects describe the others.
    """

    def __init__(self, trial: Trial, basis_size: int) -> None:
        self.adjusters, penalty = adjustment_columns(trial, trial.covariates, basis_size)
        rows = (np.flatnonzero(trial.has_mediators & (trial.arm == arm)) for arm in (0, 1))
        self.arms = [ArmRegression(self.adjusters, penalty, own) for own in rows]
        self._levels = [
            c.as_nominal().indicators() for c in trial.covariates if c.kind <= Kind.BINARY
        ]
        self.compared: Mask = self._shared(np.ones((1, len(trial.arm))))[0] > 0

    def __call__(self, weights: Floats) -> Balanced:
        weights = self._shared(weights)
        shares = weights / weights.sum(axis=1, keepdims=True).clip(min=1)
        omega = [arm.balancing_weights(weights, shares @ self.adjusters) for arm in self.arms]
        return Balanced(weights, shares, omega)

    def _shared(self, weights: Floats) -> Floats:
        for levels in self._levels:
            control, treated = (
                weights.take(a.rows, axis=1) @ levels[a.rows] > 0 for a in self.arms
            )
            if not (shared := control & treated).all():
                weights = weights * (shared @ levels.T)
        return weights


class ArmRegression:
    """The regression in one arm, under each row of a weight matrix."""

    def __init__(self, adjusters: Floats, penalty: Floats, rows: Ints) -> None:
        self.rows, self.adjusters = rows, adjusters[rows]
        self._gram, self._penalty = WeightedGram(self.adjusters), np.diag(penalty)

    def _solve(self, own_weights: Floats, right: Floats) -> Floats:
        return np.linalg.solve(self._gram(own_weights) + self._penalty, right).astype(float)

    def balancing_weights(self, weights: Floats, overall_mean: Floats) -> Floats:
        own = weights.take(self.rows, axis=1)
        return own * (self._solve(own, overall_mean[..., None])[..., 0] @ self.adjusters.T)

    def coefficients(self, weights: Floats, responses: Floats) -> Floats:
        """Return an array indexed [fit, adjuster, response]."""
        own = weights.take(self.rows, axis=1)
        cross = np.stack([own @ (c[:, None] * responses) for c in self.adjusters.T], axis=1)
        return self._solve(own, cross)
