r"""Penalised regression with smoothing chosen by REML, for a batch of weight vectors.

Every penalty :math:`S_j` is diagonal. With :math:`S = \sum_j \lambda_j S_j` and
:math:`A = X'WX + S`, a Fellner-Schall step (Wood and Fasiolo 2017) is

.. math:: \lambda_j \leftarrow \lambda_j\,\sigma^2\,
          \frac{\operatorname{tr}(S^{-1} S_j) - \operatorname{tr}(A^{-1} S_j)}{\beta' S_j \beta}
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy

from ..core.arrays import Floats, Ints
from ..core.messages import DataError
from .gram import Design

if TYPE_CHECKING:
    from .families import Family

FULL_STEPS = 300
NEARBY_STEPS, RESAMPLE_STEPS = 10, 2
# A penalty stops growing once its curves are shrunk a hundredfold. Going further would
# change no fit, and would leave a resample no way back to a curve.
MAX_SHRINKAGE = 100
SETTLED = 1e-4
TINY = 1e-30


class Fit(NamedTuple):
    """Both have a row for each weight vector."""

    coefficients: Floats
    smoothing: Floats


class Smoother(ABC):
    """What least squares and Newton's method share."""

    def __init__(self, design: Design, outcome: Floats, penalties: Floats, ridge: float) -> None:
        self.design, self.outcome, self.penalties, self.ridge = design, outcome, penalties, ridge

    def fit(self, like: Fit | None = None, weights: Floats | float = 1.0) -> Fit:
        """Fit the data as they are: until the smoothing settles, or briefly from a similar fit."""
        n_rows = len(self.outcome)
        n_penalties, n_columns = self.penalties.shape
        smoothing, steps = np.full((1, n_penalties), n_rows / 1000), FULL_STEPS
        if like is not None and like.smoothing.shape == smoothing.shape:
            smoothing, steps = like.smoothing, NEARBY_STEPS
        start = Fit(np.zeros((1, n_columns)), smoothing)
        return self.refit(weights * np.ones((1, n_rows)), start, steps)

    def refit(self, weights: Floats, start: Fit, steps: int = RESAMPLE_STEPS) -> Fit:
        """Fit under each row of weights, taking up to ``steps`` smoothing steps from ``start``."""
        coefficients, smoothing = (np.repeat(part, len(weights), axis=0) for part in start)
        return self._refit(weights, coefficients, smoothing, steps if len(self.penalties) else 0)

    @abstractmethod
    def _refit(self, weights: Floats, beta: Floats, smoothing: Floats, steps: int) -> Fit: ...

    def penalty(self, smoothing: Floats) -> Floats:
        return smoothing @ self.penalties + self.ridge

    def _fellner_schall(
        self, smoothing: Floats, beta: Floats, inverse_diagonal: Floats, variance: Floats | float
    ) -> tuple[Floats, bool]:
        """Return the next smoothing parameters, and whether all of them have settled."""
        traces = (1 / self.penalty(smoothing) - inverse_diagonal) @ self.penalties.T
        roughness = beta**2 @ self.penalties.T
        updated = np.clip(
            smoothing * variance * traces / np.maximum(roughness, TINY),
            1e-6 / self.penalties.max(axis=1).clip(1),
            MAX_SHRINKAGE * len(self.outcome),
        )
        degrees_of_freedom_moved = np.abs(updated - smoothing) * traces
        return updated, bool(degrees_of_freedom_moved.max() < SETTLED)


class LeastSquares(Smoother):
    """For a continuous outcome, which should be standardised."""

    def __init__(self, design: Design, outcome: Floats, penalties: Floats) -> None:
        # The ridge only settles coefficients that a resample says nothing about.
        super().__init__(design, outcome, penalties, ridge=1e-9 * len(outcome))

    def _refit(self, weights: Floats, beta: Floats, smoothing: Floats, steps: int) -> Fit:
        gram = self.design.gram(weights)
        weighted = weights * self.outcome
        cross, squares, n_rows = (
            weighted @ self.design.matrix,
            weighted @ self.outcome,
            weights.sum(axis=1),
        )
        for _ in range(steps):
            penalty = self.penalty(smoothing)
            beta, inverse_diagonal = _solve_and_invert(gram, penalty, cross)
            residual_squares = squares - (beta * (cross + penalty * beta)).sum(axis=1)
            residual_df = n_rows - (1 - penalty * inverse_diagonal).sum(axis=1)
            variance = np.maximum(residual_squares / np.maximum(residual_df, 1), 1e-12)
            smoothing, settled = self._fellner_schall(
                smoothing, beta, inverse_diagonal, variance[:, None]
            )
            if settled:
                break
        return Fit(_solve(gram, self.penalty(smoothing), cross), smoothing)


class Newton(Smoother):
    """For any other outcome: Newton's method, with the smoothing steps interleaved."""

    MAX_NEWTON_STEPS = 50
    # Squared length of a step in standard errors. What is left after it is about its square.
    SMALL_STEP = 0.03

    def __init__(
        self, design: Design, outcome: Floats, penalties: Floats, family: "Family"
    ) -> None:
        # A prior standard deviation of 10 keeps a level with no events finite.
        super().__init__(design, outcome, penalties, ridge=0.01)
        self.family = family

    def _refit(self, weights: Floats, beta: Floats, smoothing: Floats, steps: int) -> Fit:
        for _ in range(steps):
            beta, inverse_diagonal, moved = self._newton(weights, beta, smoothing, invert=True)
            smoothing, settled = self._fellner_schall(smoothing, beta, inverse_diagonal, 1.0)
            if settled and moved.max() < SETTLED:
                break
        moving = np.arange(len(weights))
        for _ in range(self.MAX_NEWTON_STEPS):
            beta[moving], _, moved = self._newton(weights[moving], beta[moving], smoothing[moving])
            moving = moving[moved > self.SMALL_STEP]
            if len(moving) == 0:
                break
        return Fit(beta, smoothing)

    def _newton(
        self, weights: Floats, beta: Floats, smoothing: Floats, invert: bool = False
    ) -> tuple[Floats, Floats, Floats]:
        """Return the next coefficients, A's inverse's diagonal if asked, and the step's size."""
        matrix, penalty = self.design.matrix, self.penalty(smoothing)
        mean = self.family.inverse_link(beta @ matrix.T)
        gradient = (weights * (self.outcome - mean)) @ matrix - penalty * beta
        gram = self.design.gram(weights * self.family.variance(mean))
        if invert:
            step, inverse_diagonal = _solve_and_invert(gram, penalty, gradient)
        else:
            step, inverse_diagonal = _solve(gram, penalty, gradient), np.empty(0)
        size = (step * gradient).sum(axis=1)

        def loss(fits: Ints, coefficients: Floats) -> Floats:
            misfit = self.family.loss(self.outcome, coefficients @ matrix.T)
            rough = (penalty[fits] * coefficients**2).sum(axis=1) / 2
            return np.asarray((weights[fits] * misfit).sum(axis=1) + rough)

        # A step that moves no predictor by more than 1.5 always helps. A longer one may overshoot.
        doubtful = np.flatnonzero(np.abs(step @ matrix.T).max(axis=1) > 1.5)
        before = loss(doubtful, beta[doubtful])
        for _ in range(30):
            worse = loss(doubtful, beta[doubtful] + step[doubtful]) > before
            doubtful, before = doubtful[worse], before[worse]
            if len(doubtful) == 0:
                break
            step[doubtful] /= 2
        return beta + step, inverse_diagonal, size


def _penalised(gram: Floats, penalty: Floats) -> Floats:
    """A copy of each matrix with the penalty added, in the column order that LAPACK overwrites."""
    matrices = gram.copy()
    np.einsum("bii->bi", matrices)[:] += penalty
    return matrices.swapaxes(1, 2)


# LAPACK's Cholesky routines in a loop are several times faster than numpy's batched inverse.
def _solve(gram: Floats, penalty: Floats, right: Floats) -> Floats:
    posv = scipy.linalg.lapack.dposv
    solution = np.empty_like(right)
    for i, matrix in enumerate(_penalised(gram, penalty)):
        _, solution[i], failed = posv(matrix, right[i], lower=True, overwrite_a=True)
        _check(failed)
    return solution


def _solve_and_invert(gram: Floats, penalty: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Return the solutions, and the diagonal of each inverse."""
    potrf, trtri = scipy.linalg.lapack.dpotrf, scipy.linalg.lapack.dtrtri
    roots = _penalised(gram, penalty)
    for matrix in roots:
        _check(potrf(matrix, lower=True, overwrite_a=True)[1])
        trtri(matrix, lower=True, overwrite_c=True)
    solution = (roots @ right[..., None]).swapaxes(1, 2) @ roots
    return solution[:, 0], np.einsum("bij,bij->bj", roots, roots)


def _check(failed: int) -> None:
    if failed:
        raise DataError(
            "The outcome model could not be solved, which happens when a few values dwarf all the "
            "others. Look for errors in the mediators and covariates, or take their logarithms."
        )
