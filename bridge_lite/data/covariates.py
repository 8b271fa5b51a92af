"""What the gate learns of a covariate from the rest of the trial: are these codes, and its gaps."""

from dataclasses import replace

import numpy as np
import scipy

from ..core.arrays import Floats, Ints
from ..core.messages import Note, as_keyword
from ..core.splines import BASIS_SIZE, spline_basis
from .trial import Trial
from .variables import Kind, Variable, linear_columns

# A covariate's gaps are filled if they are no more than this share, and unrelated to the outcome.
MAX_FILLED = 0.2
FALSE_ALARMS = 0.01
MAX_LEVELS, ROWS_PER_LEVEL = 200, 3


def with_codes_as_levels(trial: Trial) -> Trial:
    """Take whole numbers as levels, if the other variables jump from one to the next.

    Site codes do that, and ages do not. Every method then gives the answer that text would.
    """
    coded = [c.name for c in trial.covariates if _jumps(trial, c)]
    text = "{!r} was taken as levels, since its numbers act as labels do. To say so, pass {}."
    notes = [Note(text.format(c, as_keyword("categorical", [c])), "codes", c) for c in coded]
    covariates = tuple(c.as_nominal() if c.name in coded else c for c in trial.covariates)
    return replace(trial, covariates=covariates, notes=(*trial.notes, *notes))


def _jumps(trial: Trial, covariate: Variable) -> bool:
    """Test a curve's lack of fit by the products of residuals that share a value (Zheng 1996)."""
    if covariate.kind <= Kind.BINARY or (covariate.seen % 1).any():
        return False
    rows = trial.is_complete & ~np.isnan(covariate.values)
    values, level, sizes = np.unique(
        covariate.values[rows], return_inverse=True, return_counts=True
    )
    if not 5 <= len(values) <= min(MAX_LEVELS, len(level) / ROWS_PER_LEVEL):
        return False
    # Levels that each lie in one arm are clusters, or a cluster's own trait.
    if np.mean((np.bincount(level, trial.arm[rows]) % sizes > 0)[level]) < 0.7:
        return False
    curve = spline_basis(values[level], min(BASIS_SIZE, len(values) // 2 + 1))(values[level])
    design = np.hstack([_predictors(replace(trial, mediators=()), covariate)[rows], curve])
    measured = linear_columns([*trial.mediators, trial.outcome])[rows]
    left = _residuals(measured, design)
    # Each variable alone, and the sum that a confounder of mediators and outcome would move most.
    together = left / left.std(axis=0).clip(1e-9) @ np.sign(left.T @ left[:, -1])
    largest = max(_lack_of_fit(own, level, sizes) for own in [*left.T, together])
    df = max(np.sum(sizes > 1) - curve.shape[1], 1)
    if scipy.special.chdtrc(df, largest) * (left.shape[1] + 1) < FALSE_ALARMS:
        return True
    # Numbering from 1 is a sign of codes, and sites that treat different shares are another.
    arm = _residuals(trial.assignment.values[rows], np.delete(design, 1, axis=1))
    both = largest + _lack_of_fit(arm, level, sizes)
    return bool(
        values[0] == 1 and scipy.special.chdtrc(2 * df, both) * left.shape[1] < 2 * FALSE_ALARMS
    )


def _lack_of_fit(residuals: Floats, level: Ints, sizes: Ints) -> float:
    """Nearly a chi-squared, whatever the residuals' spread at each level."""
    sums, squares, fourths = (
        np.bincount(level, residuals**k) / sizes ** (k / 2) for k in (1, 2, 4)
    )
    score = (sums**2 - squares).sum() / np.sqrt((squares**2 - fourths).sum() + 1e-12)
    repeated = np.sum(sizes > 1)
    return float(max(repeated + score * np.sqrt(repeated), 0))


def with_gaps_filled(trial: Trial) -> Trial:
    """Give each gap in a covariate the value that the other covariates and the mediators predict.

    This is regression calibration. It keeps the row, and leaves no confounding in a straight line's
    slope unless the gap depends on the outcome. If it may, or the gaps are many, the value only
    holds the place, and :class:`~bridge_lite.data.gaps.StandIns` gives the row no weight.
    """
    covariates = []
    for covariate in trial.covariates:
        if (gaps := np.isnan(covariate.values)).any():
            covariate = replace(covariate, filled=gaps)
            own = covariate.indicators() if covariate.levels else covariate.values[:, None]
            predicted = calibrated(trial, covariate, own)
            if covariate.levels:
                values = 1.0 * predicted.argmax(axis=1)
            else:  # the nearest value that somebody has
                held = np.unique(covariate.seen)
                values = held[np.searchsorted((held[1:] + held[:-1]) / 2, predicted[:, 0])]
            trusted = gaps.mean() <= MAX_FILLED and not _depends_on_outcome(trial, covariate)
            covariate = replace(covariate, values=values, trusted=trusted)
        covariates.append(covariate)
    return replace(trial, covariates=tuple(covariates))


def calibrated(trial: Trial, covariate: Variable, columns: Floats) -> Floats:
    """Return functions of a covariate, with their own predictions in its gaps."""
    if (gaps := covariate.filled) is None:
        return columns
    predictors, columns = _predictors(trial, covariate), columns.copy()
    columns[gaps] = predictors[gaps] @ _slopes(columns[~gaps], predictors[~gaps])
    return columns


def _depends_on_outcome(trial: Trial, covariate: Variable) -> bool:
    rows = ~np.isnan(trial.outcome.values)
    both = np.column_stack([np.isnan(covariate.values), linear_columns([trial.outcome])])[rows]
    gap, outcome = _residuals(both, _predictors(trial, covariate)[rows]).T
    scores = np.bincount(trial.arm[rows], gap * outcome) ** 2
    spreads = np.bincount(trial.arm[rows], gap**2) * np.mean(outcome**2) + 1e-12
    return bool(scipy.special.chdtrc(2, np.sum(scores / spreads)) < FALSE_ALARMS)


def _predictors(trial: Trial, covariate: Variable) -> Floats:
    others = [c for c in trial.covariates if c.name != covariate.name]
    return linear_columns([trial.assignment, *others, *trial.mediators], constant=True)


def _slopes(responses: Floats, predictors: Floats) -> Floats:
    """Least squares, with a faint ridge on all but the constant."""
    ridge = np.diag([0, *np.full(predictors.shape[1] - 1, 0.1)])
    return np.linalg.solve(predictors.T @ predictors + ridge, predictors.T @ responses)


def _residuals(responses: Floats, predictors: Floats) -> Floats:
    return responses - predictors @ _slopes(responses, predictors)
