r"""The effects under a hidden confounder that adds to the mediators and to the outcome.

Its strength :math:`r` is the correlation that it creates between a mediator's noise and the
outcome's. Let the mediators' noise have covariance :math:`\Sigma`, and covariance :math:`k` with
the outcome's. The fitted model then has false slopes :math:`\gamma = \Sigma^{-1} k`, so if the
treatment shifts the mediators by :math:`\Delta`, the JIIE is too high by :math:`\gamma' \Delta`,
and the IDE too low by as much.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.checks import require
from ..core.estimands import DIRECT, INDIRECT, PARTS, Cell, Means, contrasts
from ..core.gram import WeightedGram
from ..core.intervals import tipping
from ..core.messages import ArgumentError, listing
from ..core.results import Description, Result, effects_table
from ..core.running import one_thread
from ..plots.sensitivity import plot_by_strength
from ..plots.theme import Axes
from .analysis import Analysis
from .estimator import Estimator

# The most of the outcome's noise that a confounder may be supposed to share with the mediators'.
MAX_SHARED = 0.9


class _Moments(NamedTuple):
    """Stacks of what the bias depends on. The mediators are standardised."""

    shift: Floats
    covariance: Floats
    outcome_spread: Floats

    def adjusted(self, means: Means, strength: Floats) -> dict[Cell, Floats]:
        """A cell is too high by the false slopes, times how far it moves the mediators."""
        spread = np.sqrt(self.covariance.diagonal(axis1=1, axis2=2))
        slopes = np.linalg.solve(self.covariance, (strength * spread)[..., None])[..., 0]
        shared = np.minimum((slopes * strength * spread).sum(axis=1), 0.99)
        each = slopes * self.shift * (self.outcome_spread / np.sqrt(1 - shared))[:, None]
        return {
            cell: mean - each @ (cell.arms(len(strength)) - cell.treatment)
            for cell, mean in means.cells.items()
        }


@dataclass(frozen=True, eq=False, repr=False)
class ConfoundingSensitivity(Result):
    """What ``fit.sensitivity_confounding()`` returns. Print it to read it.

    A confounder's strength is the correlation that it creates between what is unexplained in a
    mediator and in the outcome. R's ``medsens`` calls it rho. One number stands for every mediator.
    Its sign is reversed for any that the treatment moves against the one it moves most, so that the
    biases add up however the scales are scored.

    For one mediator that the treatment shifts by :math:`d`, strength :math:`r` takes
    :math:`d (s_Y / s_M) r (1 - r^2)^{-1/2}` from the JIIE, where each :math:`s` is a residual
    spread (Imai, Keele and Yamamoto 2010).

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.hidden_confounder(n=5000, strength=0.3, rng=1)
    >>> fit = bl.mediate(trial.data, **trial.model.roles, n_resamples=200, rng=1)
    >>> adjusted = fit.sensitivity_confounding().at(0.3)["estimate"]
    >>> bool(abs(adjusted - trial.truth)["JIIE"] < 0.1)
    True
    """

    _analysis: Analysis
    _means: Means
    _moments: _Moments
    _yardsticks: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        """Return rows (strength, effect) in steps of 0.05, with columns estimate, low and high."""
        steps = int(self._strongest / 0.05)
        strengths = (np.arange(-steps, steps + 1) * 0.05).round(2).tolist()
        return pd.concat({r: self.at(r)[PARTS] for r in strengths}, names=["strength", "effect"])

    def at(self, strength: float | Mapping[Hashable, float]) -> pd.DataFrame:
        """Return the usual summary under a confounder of this strength, with no refit.

        A dict gives each mediator its own, with its own sign, and 0 to any that it leaves out.
        """
        cells = self._moments.adjusted(self._means, self._vector(strength))
        return self._analysis.table(contrasts(self._analysis.estimand, cells))

    @property
    def tipping_point(self) -> float:
        """The strength that brings the JIIE to zero, or NaN if none within reach does."""
        return self._tipping[0]

    @property
    def doubt_point(self) -> float:
        """The weakest strength at which the JIIE's interval includes zero, or NaN if none."""
        return self._tipping[1]

    @property
    def yardsticks(self) -> pd.Series:
        """The strength that each covariate would have had, had it not been measured."""
        return (self._yardsticks * self._signs).mean(axis=1).rename("strength")

    @property
    def sentence(self) -> str:
        """The finding, worded for a paper."""
        zero, doubt = self._tipping
        what = "a correlation between the unexplained parts of mediator and outcome"
        text = (
            f"A hidden confounder would bring the indirect effect to zero if it created {what} of "
            f"{zero:z.2f}."
            if np.isfinite(zero)
            else f"No hidden confounder that created {what} of up to {self._strongest:.2f}, of "
            "either sign, would bring the indirect effect to zero."
        )
        if doubt == 0:
            text += " The effect's interval includes zero even with no confounding."
        elif np.isfinite(doubt):
            text += f" The effect's interval would reach zero at {doubt:z.2f}."
        if len(yardsticks := self.yardsticks):
            strongest = yardsticks.abs().idxmax()
            text += (
                f" For comparison, leaving out the strongest measured covariate, {strongest}, "
                f"would have created one of {yardsticks[strongest]:z.2f}."
            )
        return text

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the direct and indirect effects against the strength, and mark yardsticks."""
        zero = np.nan_to_num(self.tipping_point)
        reach = min(max(0.5, 1.3 * abs(zero), *(1.1 * self.yardsticks.abs())), self._strongest)
        tables = {r: self.at(r) for r in np.linspace(-reach, reach, 41).tolist()}
        label = f"effect on {self._analysis.settings.outcome}"
        return plot_by_strength(pd.concat(tables), self.tipping_point, self.yardsticks, label, ax)

    @property
    def _signs(self) -> Floats:
        moments = self._moments
        shift = moments.shift[0] / np.sqrt(moments.covariance[0].diagonal())
        return np.where(shift * shift[np.abs(shift).argmax()] < 0, -1.0, 1.0)

    @property
    def _strongest(self) -> float:
        return float(np.sqrt(MAX_SHARED / self._shared(self._signs)))

    def _shared(self, vector: Floats) -> float:
        covariance = self._moments.covariance[0]
        scaled = vector * np.sqrt(covariance.diagonal())
        return float(scaled @ np.linalg.solve(covariance, scaled))

    def _vector(self, strength: float | Mapping[Hashable, float]) -> Floats:
        names = self._analysis.settings.mediators
        by_name = isinstance(strength, Mapping) and {*strength} <= {*names}
        rule = f"be a number, or a dict by mediator ({listing(names)})"
        require(by_name or isinstance(strength, Real), "A strength", rule, strength)
        if isinstance(strength, Mapping):
            vector = np.array([strength.get(name, 0) for name in names], dtype=float)
        else:
            vector = float(strength) * self._signs
        if not self._shared(vector) <= MAX_SHARED + 1e-9:
            raise ArgumentError(
                f"A strength of {strength!r} would leave the outcome almost no noise of its own. "
                f"With these mediators, one number for all can reach {self._strongest:.2f}."
            )
        return vector

    @cached_property
    def _tipping(self) -> tuple[float, float]:
        return tipping(lambda strength: self.at(strength).loc[INDIRECT], self._strongest)

    def describe(self) -> Description:
        strengths = (r for r in (-0.4, -0.2, -0.1, 0, 0.1, 0.2, 0.4) if abs(r) < self._strongest)
        shown = pd.concat({f"{r:g}": self.at(r) for r in strengths})
        table = effects_table("strength", shown, [DIRECT, INDIRECT])
        notes = [self.sentence]
        if len(self.yardsticks):
            each = ", ".join(f"{name} {r:z.2f}" for name, r in self.yardsticks.items())
            notes.append(f"The measured covariates' strengths: {each}.")
        notes.append(
            "The confounder is taken to add to each variable, with normal noise, so this is only a "
            "rough guide for binary ones. It does not change the total effect."
        )
        return Description("The effects under a hidden confounder", [], table, notes)


def vary_confounding(analysis: Analysis, means: Means) -> ConfoundingSensitivity:
    trial = analysis.trial
    mediators = trial.mediator_values / np.nanstd(trial.mediator_values, axis=0)
    with one_thread():
        estimator, shifts, grams = analysis.estimator(), [], []
        rows, balance = estimator.complete, estimator.balance
        residual = trial.outcome.values[rows] - estimator.family.mean(estimator.linear)
        noise = analysis.without_baseline(mediators, trial.is_complete)
        gram = WeightedGram(np.column_stack([noise, residual]))
        for weights in analysis.stacked(estimator.batch):
            weights = estimator.stand_ins(weights)
            control, treated = map(
                np.matmul, balance(weights).omega, (mediators[a.rows] for a in balance.arms)
            )
            shifts.append(treated - control)
            grams.append(gram(weights[:, rows]) / weights[:, rows].sum(axis=1)[:, None, None])
        every = np.vstack(grams) + 1e-12 * np.diag([*np.ones(noise.shape[1]), 0])
        moments = _Moments(np.vstack(shifts), every[:, :-1, :-1], np.sqrt(every[:, -1, -1]))
        return ConfoundingSensitivity(analysis, means, moments, _yardsticks(analysis, estimator))


def _yardsticks(analysis: Analysis, estimator: Estimator) -> pd.DataFrame:
    """Put each covariate's part back into the noise, and see how the noises then correlate."""
    trial, beta, strengths = analysis.trial, estimator.fit.coefficients[0], []
    for position, own in enumerate(estimator.terms.covariate_slices):
        without = estimator.linear - estimator.design.matrix[:, own] @ beta[own]
        both = np.column_stack([trial.mediator_values, trial.outcome.values])
        both[estimator.complete, -1] -= estimator.family.mean(without)
        noise = analysis.without_baseline(both, trial.is_complete, keep=position)
        strengths.append(np.asarray(np.corrcoef(noise.T))[-1, :-1])
    names = [covariate.name for covariate in trial.covariates]
    return pd.DataFrame(strengths, index=names, columns=analysis.settings.mediators, dtype=float)
