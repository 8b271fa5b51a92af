r"""Regression on the covariates within one arm, which removes the arms' chance imbalance.

To regress a quantity on :math:`c` within an arm and average the fit over all rows is to take a
weighted mean over the arm, with weights :math:`\omega_i = w_i\,c_i' (C' W C)^{-1} \bar c`.
"""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.gram import WeightedGram
from ..core.outliers import winsorise
from ..core.splines import spline_basis

ADJUSTMENT_SIZE = 5
# Curves are shrunk, since a small arm cannot pin down several for each covariate.
CURVE_PENALTY = 5


def adjustment_columns(
    covariates: Sequence[Floats], n_rows: int, basis_size: int
) -> tuple[Floats, Floats]:
    """Return the columns :math:`c`, with the constant first, and the penalty on each."""
    columns, roughness = [np.ones((n_rows, 1))], [np.zeros(1)]
    for covariate in covariates:
        if covariate.ndim == 1:
            # One wild value in one arm would give the other wild weights as they tried to match it.
            tamed = winsorise(covariate, spans=5)
            basis = spline_basis(tamed, min(basis_size, ADJUSTMENT_SIZE))
            columns.append(basis(tamed))
            roughness.append(basis.roughness)
        else:
            columns.append(covariate)
            roughness.append(np.zeros(covariate.shape[1]))
    # The ridge is for a level that one arm lacks. The constant escapes it, so ω sums to 1.
    penalty = CURVE_PENALTY * np.concatenate(roughness) + 1e-9 * n_rows
    penalty[0] = 1e-12
    return np.hstack(columns), penalty


class SharedLevels:
    """Gives no weight to a covariate's level that one arm lacks.

    Nothing says where that arm's mediators would lie there, so the effects describe the rest.
    """

    def __init__(self, covariates: Sequence[Floats], arm_rows: Sequence[Ints]) -> None:
        self._arm_rows = arm_rows
        self._indicators = [
            c if c.ndim == 2 else np.column_stack([c == c.min(), c == c.max()]).astype(float)
            for c in covariates
            if c.ndim == 2 or len(np.unique(c)) == 2
        ]

    def __call__(self, weights: Floats) -> Floats:
        for levels in self._indicators:
            control, treated = (weights.take(r, axis=1) @ levels[r] > 0 for r in self._arm_rows)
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
