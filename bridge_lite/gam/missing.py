r"""The effects if the outcomes that went unseen differ from those of like people who stayed.

This is a pattern-mixture model (Little 1993). Let :math:`\pi(a, b)` be the share without an outcome
in cell :math:`(a, b)`. If in arm :math:`a` their outcomes are :math:`\delta_a` higher than
predicted, the cell's mean is :math:`\theta(a, b) + \delta_a\, \pi(a, b)`.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.checks import check_option, require
from ..core.estimands import (
    ARMS,
    INDIRECT,
    MAIN_EFFECTS,
    PARTS,
    PLAIN_NAMES,
    TOTAL,
    Cell,
    Means,
    contrasts,
)
from ..core.intervals import tipping
from ..core.messages import DataError, joined
from ..core.results import Description, Result, effects_table
from ..data.variables import Kind, Variable
from ..plots.sensitivity import plot_by_shifts
from ..plots.theme import Axes
from .analysis import Analysis
from .estimator import MIN_BATCH

# How far to look for a tipping point, in standard deviations of the outcome.
MAX_SHIFT = 10


@dataclass(frozen=True, eq=False, repr=False)
class MissingSensitivity(Result):
    r"""What ``fit.sensitivity_missing()`` returns. Print it to read it.

    The fit takes people without an outcome to be like those who have one, given all that was seen
    of them. A shift :math:`\delta`, in the outcome's units, is how much higher their outcomes
    really were. It moves the arm's mean by that much times the share missing (Little 1993).

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.sleep(rng=1)
    >>> data = trial.data.assign(fatigue=trial.data["fatigue"][200:])
    >>> fit = bl.mediate(data, **trial.model.roles, n_resamples=200, rng=1)
    >>> shifts = fit.sensitivity_missing()
    >>> bool(abs(shifts.at(treated=shifts.tipping_point).loc["TE", "estimate"]) < 0.001)
    True
    """

    _analysis: Analysis
    _means: Means
    _unseen: Mapping[Cell, Floats]

    def summary(self) -> pd.DataFrame:
        """Return rows (control, treated, effect), with estimate, low and high.

        The shifts run from -1 to 1 standard deviation of the outcome, in steps of a half.
        """
        pairs = itertools.product(self._steps(5), repeat=2)
        tables = {(c, t): self.at(control=c, treated=t)[PARTS] for c, t in pairs}
        return pd.concat(tables, names=[*ARMS, "effect"])

    def at(self, *, control: float = 0, treated: float = 0) -> pd.DataFrame:
        """Return the usual summary with each arm's missing outcomes shifted, with no refit."""
        for arm, shift in zip(ARMS, (control, treated), strict=True):
            require(isinstance(shift, Real) and np.isfinite(shift), arm, "be a number", shift)
        return self._analysis.table(self._contrasts(control, treated))

    @property
    def tipping_points(self) -> pd.DataFrame:
        """For each (effect, arm), the shift in that arm alone that tips the effect.

        ``tipping`` brings the estimate to zero, and ``doubt`` its interval. That is 0 if the
        interval includes zero already. NaN means that no shift within ten standard deviations does.
        """
        return self._tipping_points.copy()

    @cached_property
    def _tipping_points(self) -> pd.DataFrame:
        reach = MAX_SHIFT * self._means.spread[0]

        def points(effect: str, arm: str) -> tuple[float, float]:
            return tipping(lambda shift: self.at(**{arm: shift}).loc[effect], reach)

        index = pd.MultiIndex.from_product([MAIN_EFFECTS, ARMS], names=["effect", "arm"])
        return pd.DataFrame([*itertools.starmap(points, index)], index, ["tipping", "doubt"])

    @property
    def tipping_point(self) -> float:
        """The shift among the treated that brings the total effect to zero, or NaN."""
        return float(self.tipping_points.loc[(TOTAL, "treated"), "tipping"])

    @property
    def sentence(self) -> str:
        """The finding, worded for a paper."""
        spread, found, sentences = self._means.spread[0], self.tipping_points, []
        for effect in (TOTAL, INDIRECT):
            doubt, name = found.loc[effect, "doubt"].dropna(), PLAIN_NAMES[effect]
            if doubt.empty:
                said = f"excludes zero under any shift of up to {MAX_SHIFT} standard deviations"
            elif (shift := doubt[arm := doubt.abs().idxmin()]) == 0:
                said = "includes zero even with no shift"
            else:
                said = (
                    f"would reach zero if the {arm} arm's missing outcomes were {abs(shift):.3g} "
                    f"{'higher' if shift > 0 else 'lower'} than those of like people "
                    f"({abs(shift) / spread:.2g} standard deviations)"
                )
            sentences.append(f"The interval of the {name} effect {said}.")
        return " ".join(sentences)

    def plot(self, ax: Axes | None = None, *, effect: str = TOTAL) -> Axes:
        """Draw an effect over both arms' shifts, shaded where its interval excludes zero."""
        check_option("effect", effect, self._analysis.estimand)
        nearest = self.tipping_points.abs().groupby("effect")["tipping"].min().get(effect, 0)
        shifts = self._steps(31) * np.clip(
            1.2 * np.nan_to_num(nearest) / self._means.spread[0], 1, 3
        )
        column = [*self._analysis.estimand].index(effect)
        stacks = [self._contrasts(c, t)[:, column] for t, c in itertools.product(shifts, repeat=2)]
        parts = self._analysis.parts(np.transpose(stacks)).T.reshape(3, len(shifts), -1)
        return plot_by_shifts(shifts, parts, effect, self._analysis.settings.outcome, ax)

    def describe(self) -> Description:
        shown = pd.concat({f"{d:.3g}": self.at(treated=d) for d in self._steps(5)})
        shares = (f"{self._unseen[Cell(a, a)][0]:.0%} of {arm}" for a, arm in enumerate(ARMS))
        fact = (
            f"The outcome is missing for {joined(shares)}. A shift is how much higher those "
            "outcomes were than predicted. The table shifts the treated arm's."
        )
        notes = [self.sentence, "No data can say which shift is right. Mediators are not shifted."]
        if np.isfinite(zero := self.tipping_point):
            notes.insert(1, f"A shift of {zero:.3g} among the treated brings the total to zero.")
        title = "The effects if outcomes are not missing at random"
        return Description(title, [fact], effects_table("shift", shown), notes)

    def _steps(self, count: int) -> Floats:
        return np.linspace(-1, 1, count) * float(f"{self._means.spread[0]:.2g}")

    def _contrasts(self, *shifts: float) -> Floats:
        cells = self._means.cells.items()
        shifted = {cell: mean + shifts[cell.treatment] * self._unseen[cell] for cell, mean in cells}
        return contrasts(self._analysis.estimand, shifted)


def vary_missing(analysis: Analysis, means: Means) -> MissingSensitivity:
    trial, gaps = analysis.trial, analysis.trial.outcome.gaps
    if not gaps.any():
        raise DataError(f"No value of {trial.outcome.name!r} is missing, so none can be shifted.")
    # The share who stay is one more outcome, which the same model fits on the same resamples.
    stayed = Variable("", np.where(trial.has_mediators, ~gaps, np.nan), kind=Kind.CONTINUOUS)
    staying = {cell: np.ones(1) for cell in means.cells}
    if np.ptp(stayed.seen):
        staying |= replace(analysis, trial=replace(trial, outcome=stayed)).bootstrap().means.cells
    # Those who lack their mediators too are taken to have left at the start.
    in_arm = np.eye(2)[trial.arm]
    totals = np.vstack(
        [w @ np.hstack([in_arm, in_arm * ~gaps[:, None]]) for w in analysis.stacked(MIN_BATCH)]
    )
    overall = [totals[:, 2 + a] / totals[:, a] / staying[Cell(a, a)] for a in (0, 1)]
    unseen = {cell: 1 - overall[cell.treatment] * own for cell, own in staying.items()}
    return MissingSensitivity(analysis, means, unseen)
