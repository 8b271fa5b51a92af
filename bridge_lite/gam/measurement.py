r"""The effects if the mediators had been measured without error.

This is simulation and extrapolation (Cook and Stefanski 1994). Adding :math:`\lambda` times the
error's variance :math:`\sigma_e^2` to a mediator flattens the outcome's slope on it by

.. math:: x(\lambda) = \sigma^2 / (\sigma^2 + \lambda \sigma_e^2),

where :math:`\sigma^2` is its variance given everything else in the model, and flattens a square by
:math:`x^2`. So the effects are fitted as a quadratic in :math:`x`, and read off at :math:`x(-1)`.
The usual quadratic in :math:`\lambda` would correct too little.
"""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats
from ..core.checks import require
from ..core.estimands import DIRECT, INDIRECT, cells_of, contrasts
from ..core.messages import ArgumentError, DataError, listing
from ..core.results import Description, Result, interval_format, interval_table, with_interval
from ..core.running import one_thread, progress
from ..data.variables import Kind
from ..plots.sensitivity import plot_extrapolation
from ..plots.theme import Axes
from .analysis import Analysis, MediationSettings

SLOPES_LEFT = np.array([1, 0.8, 0.6, 0.4])
# Each draw of noise is used with both signs, which cancels most of its luck.
DRAWS, DRAWS_RESAMPLED, RESAMPLES = 12, 3, 200
# Past this share of a mediator's own variance, the correction would more than triple its slope.
MAX_ERROR = 0.7


@dataclass(frozen=True, eq=False, repr=False)
class MeasurementSensitivity(Result):
    """What ``fit.sensitivity_measurement()`` returns. Print it to read it.

    Error of variance :math:`v` in a mediator of variance :math:`s` scales a slope on it by
    :math:`1 - v / s`. Simulation and extrapolation (Cook and Stefanski 1994) undo that.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.weak_signal(rng=1)
    >>> fit = bl.mediate(trial.data, **trial.model.roles, n_resamples=200, rng=1)
    >>> corrected = fit.sensitivity_measurement(reliability=0.8).summary()
    >>> bool(corrected["estimate"]["JIIE"] > fit.summary()["estimate"]["JIIE"])
    True
    """

    _corrected: pd.DataFrame
    _path: pd.DataFrame
    _curve: pd.DataFrame
    _reliability: dict[Hashable, float]
    _settings: MediationSettings

    def summary(self) -> pd.DataFrame:
        """Return the corrected effects, with columns estimate, low, high and meaning."""
        return self._corrected.copy()

    @property
    def path(self) -> pd.DataFrame:
        """The effects by the error's variance, as a multiple of what the data have."""
        return self._path.copy()

    @property
    def sentence(self) -> str:
        """The finding, worded for a paper."""
        style, level = interval_format(self._corrected), self._settings.level
        assumed = " and ".join(
            f"{r:g} for {name}" for name, r in self._reliability.items() if r < 1
        )
        indirect, direct = (
            f"from {self._path[e].iloc[0]:{style}} to "
            f"{with_interval(self._corrected.loc[e], style)}"
            for e in (INDIRECT, DIRECT)
        )
        return (
            f"At a reliability of {assumed}, correcting for measurement error moved the indirect "
            f"effect {indirect}, and the direct effect {direct}, with {100 * level:g}% intervals."
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the direct and indirect effects as noise is added, and their path back to none."""
        label = f"effect on {self._settings.outcome}"
        return plot_extrapolation(self._path, self._curve, self._corrected, label, ax)

    def describe(self) -> Description:
        table = interval_table(self._corrected, self._settings.level)
        notes = [
            self.sentence,
            "This takes the reliability as known, and the errors as unrelated to each other and to "
            "everything else. Error in a covariate is not corrected.",
        ]
        return Description(
            "The effects without measurement error in the mediators", [], table, notes
        )


def correct_measurement(
    analysis: Analysis, fitted: Floats, reliability: float | Mapping[Hashable, float]
) -> MeasurementSensitivity:
    trial, estimand, level = analysis.trial, analysis.estimand, analysis.settings.level
    mediators, reliabilities = trial.mediator_values, _reliabilities(analysis, reliability)
    error = (1 - np.array([*reliabilities.values()])) * np.nanvar(mediators, axis=0)
    few = analysis.changed(n_resamples=min(RESAMPLES, analysis.settings.n_resamples))
    with one_thread():
        share, start = _error_share(analysis, error), analysis.estimator().fit
        added = (1 / SLOPES_LEFT - 1) / share
        rng = np.random.default_rng([analysis.settings.rng, 1])
        estimates = np.zeros((len(added), len(estimand)))
        resampled = np.zeros((len(added), few.settings.n_resamples, len(estimand)))
        found = analysis.resampler.split(fitted)
        estimates[0], resampled[0] = found.estimate, found.resampled[:RESAMPLES]
        for draw in progress(range(DRAWS), DRAWS, "Adding noise"):
            noise = np.sqrt(error) * rng.normal(size=mediators.shape)
            for step, sign in itertools.product(range(1, len(added)), (1, -1)):
                blurred = (mediators + sign * np.sqrt(added[step]) * noise).T
                variables = tuple(
                    replace(m, values=v) for m, v in zip(trial.mediators, blurred, strict=True)
                )
                noisy = few.estimator(replace(trial, mediators=variables), start)
                batches = (
                    few.weights(noisy.batch, jackknife=False) if draw < DRAWS_RESAMPLED else ()
                )
                effects = contrasts(estimand, noisy(cells_of(estimand), batches)[0].cells)
                estimates[step] += effects[0] / (2 * DRAWS)
                resampled[step, : len(effects) - 1] += effects[1:] / (2 * DRAWS_RESAMPLED)

    multiples = np.linspace(0, 1 + added[-1], 100)
    slopes_left = 1 / (1 + (multiples - 1) * share)
    along = np.vander(slopes_left, 3) @ np.linalg.pinv(np.vander(SLOPES_LEFT, 3))
    curve, corrected = along @ estimates, analysis.table(fitted)
    spread = np.tensordot(along[0], resampled, 1).std(axis=0, ddof=1)
    reach = scipy.special.ndtri((1 + level) / 2) * found.stretch(level) * spread
    return MeasurementSensitivity(
        corrected.assign(estimate=curve[0], low=curve[0] - reach, high=curve[0] + reach),
        pd.DataFrame(estimates, pd.Index(1 + added, name="error"), [*estimand]),
        pd.DataFrame(curve, multiples, [*estimand]),
        reliabilities,
        analysis.settings,
    )


def check_reliability(given: Any, names: Sequence[Hashable]) -> None:
    for name, value in given.items() if isinstance(given, Mapping) else [(names[0], given)]:
        require(
            name in names,
            "A reliability's name",
            f"be one of the mediators ({listing(names)})",
            name,
        )
        holds = isinstance(value, Real) and 0 < float(value) <= 1
        require(holds, "A reliability", "lie above 0 and up to 1, such as 0.8", value)


def _reliabilities(analysis: Analysis, given: Any) -> dict[Hashable, float]:
    names = analysis.settings.mediators
    scales = [m.name for m in analysis.trial.mediators if m.kind > Kind.BINARY]
    stated = dict(given) if isinstance(given, Mapping) else dict.fromkeys(scales or names, given)
    check_reliability(given, names)
    for name, value in stated.items():
        if name not in scales and value != 1:
            raise ArgumentError(
                f"{name!r} is binary. Its errors are wrong categories and not added noise, so this "
                "correction does not apply to it."
            )
    if all(value == 1 for value in stated.values()):
        raise ArgumentError(
            "With a reliability of 1 there is nothing to correct. Pass a lower one."
        )
    return dict.fromkeys(names, 1.0) | stated


def _error_share(analysis: Analysis, error: Floats) -> float:
    """Return the error's share of the mediators' own variance, where that share is largest."""
    residuals = analysis.without_baseline(
        analysis.trial.mediator_values, analysis.trial.has_mediators
    )
    own = residuals.T @ residuals / len(residuals)
    share = float(scipy.linalg.eigvalsh(np.diag(error), own).max())
    if share > MAX_ERROR:
        raise DataError(
            f"At this reliability, error would be {share:.0%} of what a mediator does not share "
            f"with the treatment, the covariates and the other mediators. Past {MAX_ERROR:.0%}, "
            f"too little is left to correct. Check the reliability, or merge mediators that "
            f"overlap."
        )
    return share
