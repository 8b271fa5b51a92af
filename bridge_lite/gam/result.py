"""What :func:`bridge_lite.mediate` returns."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.checks import as_list, require
from ..core.estimands import (
    AVERAGE_INDIRECT,
    CELLS,
    NATURAL_EFFECTS,
    PARTS,
    PROPORTION,
    TOTAL,
    Cell,
    contrasts,
    natural_both_ways,
    on_scale,
    through,
)
from ..core.messages import Caution, Note, listing
from ..core.results import Description, interval_table, with_interval
from ..data.trial import Trial, TrialResult
from ..data.variables import Kind
from ..plots.effects import plot_intervals, plot_resamples
from ..plots.outcome_model import ArmCurve, plot_curves, plot_surfaces
from ..plots.theme import Axes
from .analysis import Analysis, Bootstrap, MediationSettings
from .cautions import ASSUMPTION, data_cautions, gap_notes, no_proportion
from .confounding import ConfoundingSensitivity, vary_confounding
from .conventional import conventional_answers
from .diagnostics import Diagnostics, diagnose
from .measurement import MeasurementSensitivity, correct_measurement
from .missing import MissingSensitivity, vary_missing
from .specification import SpecificationSensitivity, vary_specification

_FORMS = {
    "interaction": "smooth curves that may differ by arm",
    "additive": "smooth curves, the same in both arms",
    "linear": "straight lines that may differ by arm",
}


@dataclass(frozen=True, eq=False, repr=False)
class MediationResult(TrialResult):
    """The effects of one analysis. Print it, or end a notebook cell with it, to read them.

    A result cannot be changed. It can be pickled, for the version of the package that wrote it. It
    holds the analysed columns, so share a pickle as carefully as the data.

    :func:`mediate` defines the effects.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.sleep(rng=1)
    >>> fit = bl.mediate(trial.data, **trial.model.roles, n_resamples=200, rng=1)
    >>> bool(fit.summary().loc["JIIE", "high"] < 0)
    True
    """

    _settings: MediationSettings
    _analysis: Analysis
    _bootstrap: Bootstrap

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        """:meta private:"""
        return cls(analysis.trial, analysis.settings, analysis, analysis.bootstrap())

    def summary(self, scale: str = "difference") -> pd.DataFrame:
        """Return a row for each effect, with columns estimate, low, high and meaning.

        ``"standardised"`` divides each difference by the outcome's pooled standard deviation within
        arms. ``"ratio"`` divides one mean by the other, so the parts multiply to the total, and no
        effect is 1. It needs an outcome that is never negative. For a binary outcome it is the risk
        ratio, and there is also ``"odds_ratio"``. All compare the same marginal means.
        """
        return self._analysis.table(self._contrasts(scale), scale)

    def means(self) -> pd.DataFrame:
        """Return the mean outcome for each (treatment, mediators), with estimate, low and high.

        Row ``(1, 0)`` gives the treatment, and draws the mediators as they are under control.
        """
        stack = np.transpose([self._bootstrap.means.cells[cell] for cell in CELLS])
        index = pd.MultiIndex.from_tuples([cell[:2] for cell in CELLS], names=Cell._fields[:2])
        means, table = (
            self._bootstrap.means,
            pd.DataFrame(self._analysis.parts(stack), index, PARTS),
        )
        return table.clip(*means.extremes) if means.is_binary else table

    def natural(self, scale: str = "difference") -> pd.DataFrame:
        """Return the natural effects, with columns estimate, low, high and meaning.

        They are the same contrasts of :meth:`means`, read under one more assumption: cross-world
        independence. The rows are NDE, NIE, TE, total NDE, pure NIE, average direct, average
        indirect and proportion mediated. The last is the average indirect effect over the total, as
        differences on any ``scale``. It is NaN, with the reason, where it is no share of anything.
        """
        analysis, estimand = self._analysis, natural_both_ways(self._settings.mediators)
        stack = contrasts(estimand, self._bootstrap.means.cells)
        row = [np.nan] * 3
        if not (reason := no_proportion(analysis.table(stack, estimand=estimand))):
            effects = dict(zip(estimand, stack.T, strict=True))
            with np.errstate(all="ignore"):
                share = np.nan_to_num(effects[AVERAGE_INDIRECT] / effects[TOTAL]).clip(-1e6, 1e6)
            row = [*analysis.parts(share[:, None])[0]]
        stack = contrasts(estimand, on_scale(self._bootstrap.means, scale))
        table = analysis.table(stack, scale, estimand)
        table.loc[NATURAL_EFFECTS[:2], "meaning"] += ". Assumes cross-world independence"
        table.loc[PROPORTION] = [
            *row,
            f"Not given, because {reason}"
            if reason
            else "The average indirect effect over the total",
        ]
        return table

    @property
    def resamples(self) -> pd.DataFrame:
        """The effects in each bootstrap resample."""
        resampled = self._analysis.resampler.split(self._contrasts()).resampled
        return pd.DataFrame(resampled, columns=[*self._analysis.estimand])

    @property
    def proportion_mediated(self) -> float | None:
        """The estimate in :meth:`natural`, or None where that gives none."""
        share = self.natural().loc[PROPORTION, "estimate"]
        return None if np.isnan(share) else float(share)

    def diagnostics(self) -> Diagnostics:
        """Return the residuals, each curve's bend and basis check, and the arms' overlap."""
        return self._diagnostics

    def conventional(self) -> pd.DataFrame:
        """Return our effects beside those of Baron and Kenny, Sobel, and Imai and others.

        Rows are (method, effect), with columns estimate, low and high. The three use straight
        lines with no interactions, on the complete rows. Baron and Kenny give no interval for an
        indirect effect. With a binary outcome, all are differences in probability. Imai's rows use
        a logit for whatever is binary, and are NaN if it is predicted perfectly.
        """
        return conventional_answers(self._analysis, self.summary())

    def sensitivity_specification(
        self, basis_sizes: Sequence[int] = (5, 20)
    ) -> SpecificationSensitivity:
        """Refit with other basis sizes, and with the interaction, additive and linear models."""
        return vary_specification(self._analysis, self._contrasts(), basis_sizes)

    def sensitivity_measurement(
        self, reliability: float | Mapping[Hashable, float] = 0.8
    ) -> MeasurementSensitivity:
        """Add noise to the mediators, watch the effects, and extrapolate back to no noise at all.

        ``reliability`` is the share of a mediator's variance that is not error, such as its
        Cronbach's alpha. Pass one number, or a dict by mediator. Binary mediators are left as they
        are.
        """
        return correct_measurement(self._analysis, self._contrasts(), reliability)

    def sensitivity_confounding(self) -> ConfoundingSensitivity:
        """Find the effects under a hidden confounder of mediators and outcome, by strength."""
        return vary_confounding(self._analysis, self._bootstrap.means)

    def sensitivity_missing(self) -> MissingSensitivity:
        """Shift the outcomes that are missing, in each arm, and find where the conclusion tips."""
        return vary_missing(self._analysis, self._bootstrap.means)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each effect with its interval."""
        label = f"{self._effect_name}, with {100 * self._settings.level:g}% interval"
        return plot_intervals(self._distinct_effects, label, ax)

    def plot_curves(self, ax: Any = None) -> list[Axes]:
        """Draw the fitted outcome against each mediator, by arm, above each arm's histogram.

        The other mediators' and the covariates' terms are held at their averages. Bands are
        pointwise intervals, and a curve is dashed where its arm has no data.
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
        trial, names = self._trial, self._settings.mediators
        chosen = as_list(pair) or [*self._settings.pairs, names[:2]][0]
        holds = len({*chosen} & {*names}) == len(chosen) == 2
        require(holds, "pair", f"be two of the mediators ({listing(names)})", chosen)
        j, k = map(names.index, chosen)
        values = trial.mediator_values[trial.has_mediators][:, [j, k]]
        x, y = np.linspace(values.min(axis=0), values.max(axis=0), 60).T
        grid = {j: np.tile(x, len(y)), k: np.repeat(y, len(x))}
        arms = {
            trial.arm_name(arm): (
                values[trial.arm[trial.has_mediators] == arm],
                self._fitted(grid, arm, slice(1)).reshape(len(y), len(x)),
            )
            for arm in (0, 1)
        }
        return plot_surfaces(x, y, arms, [*chosen, self._fitted_name], ax)

    def plot_bootstrap(self, ax: Any = None) -> list[Axes]:
        """Draw each effect's resamples, with its estimate (solid) and its limits (dotted).

        ``ax`` takes one axes for each row that :meth:`plot` draws.
        """
        return plot_resamples(self.resamples, self._distinct_effects, self._effect_name, ax)

    @property
    def measure(self) -> str:
        """What the effects are on, which is the outcome or its probability."""
        means = self._bootstrap.means
        is_probability = means.is_binary and means.extremes == (0, 1)
        return f"{'the probability of ' * is_probability}{self._settings.outcome}"

    def describe(self) -> Description:
        trial, settings, analysis = self._trial, self._settings, self._analysis
        summary, (low, high) = self.summary(), self._bootstrap.means.extremes
        facts = [
            *trial.describe_rows(),
            *gap_notes(trial, self._bootstrap.effective_size),
            Note(self._model_in_words(), "model"),
            Note(describe_intervals(trial, settings), "intervals"),
        ]
        if self._bootstrap.means.is_binary:
            event = f"{settings.outcome} is {high:g}{' (true, yes)' * ((low, high) == (0, 1))}"
            times = f", times {high - low:g}" * bool(high - low != 1)
            facts.append(
                Note(f"Effects are differences in the probability that {event}{times}.", "scale")
            )
        notes = [*data_cautions(trial), *self._diagnostics.cautions]
        if unmatched := self._bootstrap.n_unmatched:
            text = (
                f"A covariate level occurs, with mediators, in one arm only. Its rows "
                f"({unmatched:,}) help to fit the model, but the effects describe everyone else."
            )
            notes.append(Caution(text, "levels"))
        share = self.natural().loc[PROPORTION]
        said = share.meaning.lower() if np.isnan(share.estimate) else with_interval(share, "z.0%")
        notes += [*trial.notes, Note(f"Proportion mediated: {said}.", "proportion"), ASSUMPTION]
        route = ", ".join(map(str, settings.mediators))
        where = "" if analysis.rows is None else f", where {settings.by} is {analysis.subgroup}"
        title = f"How {trial.treatment} affects {settings.outcome}, through {route}{where}"
        return Description(title, facts, interval_table(summary, settings.level), notes)

    def _model_in_words(self) -> str:
        settings, terms, link = self._settings, self._bootstrap.terms, self._bootstrap.family.link
        form = _FORMS["linear" if self._analysis.is_straight else settings.model]
        if self._analysis.is_straight:
            form += " (the trial is small, and showed no clear bend)"
        elif settings.model != "linear":
            form += f" (penalised splines of up to {settings.basis_size} functions, by REML)"
        if terms.pairs:
            pairs = "; ".join(f"{first} with {second}" for first, second in settings.pairs)
            form += f", and interactions of {pairs}" + " by arm" * bool(settings.three_way)
        elif len(settings.mediators) > 1:
            form += ", and no interactions between mediators"
        link = f"a {link} link and " * (link != "identity")
        text = f"The outcome model, {self._trial.adjustment}, had {link}{form}."
        if terms.by_arm.max() >= terms.n_mediated:
            changed = "treatment and the mediators" if terms.modifiers.size else "treatment"
            text += f" Penalised terms let the covariates change the effect of the {changed}."
        return text

    def _contrasts(self, scale: str = "difference") -> Floats:
        return contrasts(self._analysis.estimand, on_scale(self._bootstrap.means, scale))

    def _fitted(self, at: Mapping[int, Floats], arm: int, fits: slice = slice(None)) -> Floats:
        found = self._bootstrap
        return found.family.mean(
            found.terms.predictor(found.terms.in_arm(found.coefficients[fits], arm), at)
        )

    @cached_property
    def _diagnostics(self) -> Diagnostics:
        return diagnose(self._analysis)

    @property
    def _distinct_effects(self) -> pd.DataFrame:
        """The summary, less a lone mediator's IIE, which repeats the JIIE."""
        first, *others = self._settings.mediators
        return self.summary().drop([] if others else through(first))

    @property
    def _fitted_name(self) -> str:
        return f"fitted {self.measure.removeprefix('the ')}"

    @property
    def _effect_name(self) -> str:
        return f"effect on {self.measure}"

    def _curve(self, mediator: int, arm: int) -> ArmCurve:
        trial = self._trial
        values = trial.mediators[mediator].values
        grid = np.unique(values[trial.has_mediators])
        if trial.mediators[mediator].kind == Kind.CONTINUOUS:
            grid = np.linspace(grid[0], grid[-1], 100)
        fitted, low, high = self._analysis.parts(self._fitted({mediator: grid}, arm)).T
        observed = values[trial.has_mediators & (trial.arm == arm)]
        return ArmCurve(trial.arm_name(arm), observed, grid, fitted, low, high)


def describe_intervals(trial: Trial, settings: MediationSettings) -> str:
    resamples = f"{trial.describe_resamples(settings.n_resamples)} with seed {settings.rng}"
    independent = " Rows were taken as independent." * (trial.cluster is None)
    return (
        f"The {100 * settings.level:g}% intervals were bootstrap percentiles, widened as a t "
        f"interval is, from {resamples}.{independent}"
    )
