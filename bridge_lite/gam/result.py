"""What :func:`bridge_lite.mediate` returns."""

from collections.abc import Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import as_list
from ..core.messages import ArgumentError, listing
from ..core.results import Description, Result, interval_table
from ..data.trial import Trial
from ..plots.curves import ArmCurve, plot_curves
from ..plots.diagnostics import plot_surfaces
from ..plots.effects import plot_intervals, plot_resamples
from ..plots.theme import Axes
from . import reading
from .analysis import Analysis
from .confounding import ConfoundingSensitivity, vary_confounding
from .conventional import conventional_answers
from .diagnostics import Diagnostics, diagnose
from .estimator import Bootstrap
from .measurement import MeasurementSensitivity, correct_measurement
from .specification import SpecificationSensitivity, vary_specification

_MODEL_NAMES = {
    "interaction": "smooth curves that may differ by arm",
    "additive": "smooth curves, the same in both arms",
    "linear": "straight lines that may differ by arm",
}


@dataclass(frozen=True, eq=False, repr=False)
class MediationResult(Result):
    """The effects of one analysis. Print it, or end a notebook cell with it, to read them.

    A result cannot be changed. It can be pickled, and holds the analysed columns, so share a
    pickle as carefully as the data.

    :func:`mediate` defines the effects.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.sleep(rng=1)
    >>> fit = bl.mediate(trial.data, **trial.model.roles, n_resamples=200, rng=1)
    >>> bool(fit.summary().loc["JIIE", "high"] < 0)
    True
    """

    _analysis: Analysis
    _bootstrap: Bootstrap

    @property
    def settings(self) -> dict[str, Any]:
        return deepcopy(self._settings)

    @property
    def seed(self) -> int:
        return int(self._settings["rng"])

    def summary(self) -> pd.DataFrame:
        """Return a row for each effect, with columns estimate, low, high and meaning."""
        found = self._bootstrap
        return self._analysis.table(found.estimate, found.low, found.high)

    @property
    def resamples(self) -> pd.DataFrame:
        """The effects in each bootstrap resample."""
        return pd.DataFrame(self._bootstrap.resampled, columns=self._labels, copy=True)

    @property
    def counts(self) -> pd.DataFrame:
        """How many rows of each arm were complete, and how many lacked what."""
        return self._trial.counts()

    @property
    def proportion_mediated(self) -> float | None:
        """JIIE / TE, or None if the total effect may be zero or its parts have opposite signs."""
        return reading.proportion_mediated(self.summary())[0]

    @property
    def notes(self) -> list[str]:
        """What to keep in mind when reading the effects, the most serious first."""
        proportion = reading.proportion_mediated(self.summary())[1]
        return [*self.cautions, *self._trial.notes, proportion, reading.ASSUMPTION]

    @property
    def cautions(self) -> list[str]:
        """The notes on findings that make the effects less certain than their intervals say."""
        notes = reading.cautions(self._trial, self._bootstrap.curves.binary)
        notes += self._diagnostics._stiff_curves()
        if unmatched := self._bootstrap.n_unmatched:
            notes.append(
                f"A covariate level occurs, with mediators, in one arm only. Its rows "
                f"({unmatched:,}) help to fit the model, but the effects describe everyone else."
            )
        if unsure := np.compress(self._bootstrap.limit_out_of_reach, self._labels).tolist():
            notes.append(
                f"A limit of {', '.join(unsure)} lies beyond the most extreme resample, so the "
                "interval is too short. Pass a larger n_resamples."
            )
        return notes

    def diagnostics(self) -> Diagnostics:
        """Return the residuals, each curve's bend and basis check, and the arms' overlap."""
        return self._diagnostics

    def conventional(self) -> pd.DataFrame:
        """Return our effects beside those of Baron and Kenny, Sobel, and Imai and others.

        Rows are (method, effect), with columns estimate, low and high. The three use straight
        lines with no interactions, on the complete rows. Baron and Kenny give no interval for an
        indirect effect. With a binary outcome, all are differences in probability, and Imai's
        rows are NaN if the treatment or a mediator predicts it perfectly.
        """
        return conventional_answers(self._analysis, self.summary())

    def sensitivity_specification(
        self, basis_sizes: Sequence[int] = (5, 20)
    ) -> SpecificationSensitivity:
        """Refit with other basis sizes, and with the interaction, additive and linear models."""
        return vary_specification(self._analysis, self._bootstrap, basis_sizes)

    def sensitivity_measurement(
        self, reliability: float | Mapping[Hashable, float] = 0.8
    ) -> MeasurementSensitivity:
        """Add noise to the mediators, watch the effects, and extrapolate back to no noise at all.

        ``reliability`` is the share of a mediator's variance that is not error, such as its
        Cronbach's alpha. Pass one number, or a dict by mediator. Binary mediators are left as they
        are.
        """
        return correct_measurement(self._analysis, self._bootstrap, reliability)

    def sensitivity_confounding(self) -> ConfoundingSensitivity:
        """Find the effects under a hidden confounder of mediators and outcome, by strength."""
        return vary_confounding(self._analysis, self._bootstrap)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each effect with its interval."""
        label = f"{self._effect_name}, with {100 * self._settings['level']:g}% interval"
        return plot_intervals(self._distinct_effects, label, ax)

    def plot_curves(self, ax: Any = None) -> list[Axes]:
        """Draw the fitted outcome against each mediator, by arm, above each arm's histogram.

        The other mediators' and the covariates' terms are held at their averages. Bands are
        pointwise bootstrap percentiles, and a curve is dashed where its arm has no data.
        ``ax`` takes one axes for each mediator.
        """
        curves = {
            mediator.name: [self._curve(j, arm) for arm in (0, 1)]
            for j, mediator in enumerate(self._trial.mediators)
        }
        return plot_curves(curves, self._fitted_name, ax)

    def plot_surface(self, pair: Sequence[Hashable] | None = None, ax: Any = None) -> list[Axes]:
        """Draw the fitted outcome over two mediators, in each arm, where there are data nearby.

        ``pair`` defaults to the first pair that interacts. ``ax`` takes two axes.
        """
        trial, curves = self._trial, self._bootstrap.curves
        names = self._settings["mediators"]
        chosen = as_list(pair) or [*self._settings["pairs"], names[:2]][0]
        if len({*chosen} & {*names}) != 2 or len(chosen) != 2:
            raise ArgumentError(
                f"A surface needs two of the mediators ({listing(names)}), not {chosen!r}."
            )
        j, k = map(names.index, chosen)
        values = np.column_stack([trial.mediators[i].values for i in (j, k)])[trial.has_mediators]
        x, y = np.linspace(values.min(axis=0), values.max(axis=0), 60).T
        arms = {
            trial.arm_name(arm): (
                values[trial.arm[trial.has_mediators] == arm],
                curves.surface(j, k, x, y, arm),
            )
            for arm in (0, 1)
        }
        return plot_surfaces(x, y, arms, [*chosen, self._fitted_name], ax)

    def plot_bootstrap(self, ax: Any = None) -> list[Axes]:
        """Draw each effect's resamples, with its estimate (solid) and its limits (dotted).

        ``ax`` takes one axes for each row that :meth:`plot` draws.
        """
        return plot_resamples(self.resamples, self._distinct_effects, self._effect_name, ax)

    @cached_property
    def _diagnostics(self) -> Diagnostics:
        return diagnose(self._analysis)

    @property
    def _trial(self) -> Trial:
        return self._analysis.trial

    @property
    def _settings(self) -> dict[str, Any]:
        return self._analysis.settings

    @property
    def _labels(self) -> list[str]:
        return self._analysis.labels

    @property
    def _distinct_effects(self) -> pd.DataFrame:
        """The summary, less a lone mediator's IIE, which repeats the JIIE."""
        return self.summary().iloc[: 4 if len(self._trial.mediators) == 1 else None]

    @property
    def _is_probability(self) -> bool:
        curves = self._bootstrap.curves
        return curves.binary and (curves.offset, curves.scale) == (0, 1)

    @property
    def _fitted_name(self) -> str:
        return (
            f"{'probability of' if self._is_probability else 'fitted'} {self._trial.outcome.name}"
        )

    @property
    def _effect_name(self) -> str:
        name = self._trial.outcome.name
        return f"effect on P({name})" if self._is_probability else f"effect on {name}"

    def _curve(self, mediator: int, arm: int) -> ArmCurve:
        trial, level = self._trial, self._settings["level"]
        values = trial.mediators[mediator].values
        grid = np.unique(values[trial.has_mediators])
        if len(grid) > 10:
            grid = np.linspace(grid[0], grid[-1], 100)
        fitted, *resampled = self._bootstrap.curves(mediator, grid, arm)
        low, high = np.quantile(resampled, [(1 - level) / 2, (1 + level) / 2], axis=0)
        observed = values[trial.has_mediators & (trial.arm == arm)]
        return ArmCurve(trial.arm_name(arm), observed, grid, fitted, low, high)

    def describe(self) -> Description:
        trial, settings, curves = self._trial, self._settings, self._bootstrap.curves
        mediators = ", ".join(str(mediator.name) for mediator in trial.mediators)
        covariates = ", ".join(
            f"{c.name} ({len(c.levels)} levels)" if c.levels else str(c.name)
            for c in trial.covariates
        )
        pairs = "; ".join(f"{first} with {second}" for first, second in settings["pairs"])
        model = f"Model: {_MODEL_NAMES[settings['model']]}"
        if len(trial.mediators) > 1:
            model += (
                f", and interactions of {pairs}" + " by arm" * settings["three_way"]
                if pairs
                else ", and no interactions between mediators"
            )
        resamples = trial.describe_resamples(settings["n_resamples"])
        facts = [
            *trial.describe_rows(),
            f"{model}. " + (f"Adjusted for {covariates}." if covariates else "No covariates."),
            f"BCa intervals from {resamples}, seed {self.seed}.",
        ]
        if curves.binary:
            times = "" if curves.scale == 1 else f", times {curves.scale:g}"
            event = f"{trial.outcome.name} is {curves.offset + curves.scale:g}"
            event += " (true, yes)" if self._is_probability else ""
            facts.append(f"Effects are differences in the probability that {event}{times}.")
        title = f"How {trial.treatment} affects {trial.outcome.name}, through {mediators}"
        if self._analysis.rows is not None:
            title += f", where {settings['by']} is {self._analysis.subgroup}"
        return Description(
            title, facts, interval_table(self.summary(), settings["level"]), self.notes
        )
