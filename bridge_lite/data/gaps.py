r"""Missing values as weights on the rows: those who have a value stand for those who lack it.

Within an arm, each pattern of gaps multiplies its donors' weights by :math:`1 + e^{x'\lambda}`,
where :math:`x` is all that the pattern's rows do have, and :math:`\lambda` makes the added weight
reproduce their totals of it. This is calibration (Deville and Särndal 1992), pattern by pattern. It
is right if the odds of each gap are log-linear in what was seen, the outcome included.
"""

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.gram import WeightedGram
from ..core.outliers import winsorise
from ..core.splines import natural_basis
from .trial import Trial
from .variables import linear_columns

# Patterns with fewer rows than this, or past this many in an arm, are pooled.
MIN_PATTERN_ROWS, MAX_PATTERNS = 5, 6
# Ridges on the slopes keep the weights tame. The outcome's mean is matched almost exactly.
RIDGE, OUTCOME_RIDGE = 2.0, 0.02


class StandIns:
    """Turns [fit, row] weights, such as a batch of resamples, into weights that allow for gaps.

    Afterwards no weight is left on a row outside ``trial.has_covariates``, or on one that has an
    outcome without its mediators. A row that lacks only its outcome, or has only its covariates,
    is left to the method's own model. With no other gaps the weights come back as they are.
    ``weights`` are the data's own. They are not counts: times ``worth``, those of the complete
    rows add up to their effective ``size``.
    """

    def __init__(self, trial: Trial) -> None:
        self._arms = [_Arm(trial, trial.arm == arm) for arm in (0, 1)]
        self.is_needed = any(arm.with_outcome or arm.without_outcome for arm in self._arms)
        self.weights: Floats = self(np.ones((1, len(trial.arm))))[0]
        self.size = effective_size(own := self.weights[trial.is_complete])
        self.worth = self.size / own.sum().clip(1)

    def __call__(self, weights: Floats) -> Floats:
        if self.is_needed:
            weights = weights.copy()
            for arm in self._arms:
                arm.move(weights)
        return weights


def effective_size(weights: Floats) -> float:
    """How many rows of equal weight would tell as much (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights or 1))


class _Arm:
    def __init__(self, trial: Trial, rows: Mask) -> None:
        has_outcome = ~np.isnan(trial.outcome.values)
        full = rows & trial.has_mediators & trial.has_covariates
        self._complete, self._waiting = full & has_outcome, full & ~has_outcome
        self._lost = rows & ~full & ~has_outcome
        telling = ~np.isnan(trial.mediator_values).all(axis=1) & bool(trial.mediators)
        self.with_outcome = _patterns(trial, rows & ~full & has_outcome, self._complete)
        self.without_outcome = _patterns(
            trial, self._lost & (telling | ~trial.has_covariates), full
        )
        self._alike = None
        if self.with_outcome and self._waiting.any() and self._lost.any():
            self._alike = _Tilt(
                linear_columns([*trial.mediators, *trial.covariates]), self._complete
            )

    def move(self, weights: Floats) -> None:
        before = weights[:, self._complete]
        for pattern in self.with_outcome:
            pattern.move(weights)
        if self._alike:
            # Some who lack the outcome have a gap too, as often as like people who have it. Those
            # who lack only the outcome stand for them. The rest of the lost have dropped out.
            added, x = weights[:, self._complete] - before, self._alike.x
            slopes = self._alike.solve(before, added.sum(axis=1), added @ x[self._complete])
            odds = self._alike.odds(slopes, x)
            odds *= (
                added.sum(axis=1) / (before * odds[:, self._complete]).sum(axis=1).clip(1e-100)
            )[:, None]
            extra = weights[:, self._waiting] * odds[:, self._waiting]
            implied, lost = (
                w.sum(axis=1, keepdims=True) + 1e-9 for w in (extra, weights[:, self._lost])
            )
            weights[:, self._waiting] += extra * np.minimum(lost / implied, 1)
            weights[:, self._lost] *= 1 - np.minimum(implied / lost, 1)
        for pattern in self.without_outcome:
            pattern.move(weights)


class _Tilt:
    """Finds the odds under which some donors add up to given totals."""

    def __init__(self, x: Floats, donors: Mask, first_ridge: float = RIDGE) -> None:
        self.x, self._own = x, x[donors]
        self._gram = WeightedGram(self._own)
        self._ridge = np.where(np.arange(x.shape[1]), RIDGE, first_ridge)
        self._start: Floats | None = None

    def solve(self, weights: Floats, count: Floats, totals: Floats) -> Floats:
        """Return the log odds' slopes, by Newton's method from the data's own."""
        slopes = np.zeros_like(totals) + (0 if self._start is None else self._start)
        moving = np.arange(len(totals))
        for _ in range(100):
            shares, n = self.shares(weights[moving], slopes[moving]), count[moving, None]
            mean = shares @ self._own
            gradient = totals[moving] - n * mean - self._ridge * slopes[moving]
            covariance = self._gram(shares) - mean[:, None] * mean[..., None]
            curvature = n[..., None] * covariance + np.diag(self._ridge)
            step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
            slopes[moving] += step / np.maximum(2 * np.linalg.norm(step, axis=1, keepdims=True), 1)
            moving = moving[(step * gradient).sum(axis=1) > (1e-12 if self._start is None else 1)]
            if len(moving) == 0:
                break
        self._start = slopes[0] if self._start is None else self._start
        return slopes

    def shares(self, weights: Floats, slopes: Floats) -> Floats:
        tilted = weights * self.odds(slopes, self._own)
        return tilted / tilted.sum(axis=1, keepdims=True).clip(1e-100)

    @staticmethod
    def odds(slopes: Floats, x: Floats) -> Floats:
        return np.exp((slopes @ x.T).clip(-100, 100))


class _Pattern:
    def __init__(self, trial: Trial, rows: Mask, donors: Mask) -> None:
        self._rows, self._donors = np.flatnonzero(rows), np.flatnonzero(donors)
        seen = [v for v in [*trial.mediators, *trial.covariates] if v.is_known[rows].all()]
        x, ridge = linear_columns([trial.assignment, *seen]), RIDGE
        if trial.outcome.is_known[rows].all():
            known = trial.outcome.is_known
            curve = np.zeros((len(x), 3))
            bends = natural_basis(winsorise(trial.outcome.values[known], 3))[:, 1:]
            curve[known, : 1 + bends.shape[1]] = np.hstack(
                [linear_columns([trial.outcome])[known], bends / 2]
            )
            x, ridge = np.hstack([curve, x[:, 1:]]), OUTCOME_RIDGE
        self._tilt = _Tilt(x - x[rows].mean(axis=0), donors, ridge)

    def move(self, weights: Floats) -> None:
        own, donors, x = weights[:, self._rows], weights[:, self._donors], self._tilt.x
        slopes = self._tilt.solve(donors, own.sum(axis=1), own @ x[self._rows])
        weights[:, self._donors] += own.sum(axis=1, keepdims=True) * self._tilt.shares(
            donors, slopes
        )
        weights[:, self._rows] = 0


def _patterns(trial: Trial, rows: Mask, donors: Mask) -> list[_Pattern]:
    """Group some rows by what they lack, those who lack least first, as drop-out needs."""
    if not rows.any():
        return []
    known = np.transpose([v.is_known[rows] for v in [*trial.mediators, *trial.covariates]])
    kinds, kind, sizes = np.unique(known, axis=0, return_inverse=True, return_counts=True)
    common = [
        k for k in np.argsort(-sizes, kind="stable")[:MAX_PATTERNS] if sizes[k] >= MIN_PATTERN_ROWS
    ]
    group = np.full(len(rows), -2)
    group[rows] = np.where(np.isin(kind.ravel(), common), kind.ravel(), -1)
    order = [*sorted(common, key=lambda k: -kinds[k].sum()), -1]
    return [_Pattern(trial, group == k, donors) for k in order if (group == k).any()]
