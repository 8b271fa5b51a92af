"""How well the outcome model fits, and how far it has to reach."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats
from ..core.estimands import ARMS
from ..core.messages import Caution
from ..core.results import Description, Result
from ..core.running import one_thread
from ..core.splines import BASIS_SIZE, spline_basis
from ..data.trial import Trial
from ..plots.outcome_model import plot_overlap, plot_residuals
from ..plots.theme import Axes
from .analysis import MAX_BASIS, Analysis
from .cautions import share_outside
from .estimator import Estimator

# The chance of any false alarm among the basis checks.
FALSE_ALARMS = 0.01


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics(Result):
    """What ``fit.diagnostics()`` returns. Print it, or end a notebook cell with it, to read it.

    ``explained`` is the share of the outcome's variance that the model explains, and ``aic`` is
    Akaike's criterion, up to a constant. Lower is better.

    A term's effective degrees of freedom are its part of the trace of
    :math:`(X'WX + S)^{-1} X'WX`, where :math:`S` is the penalty (Wood 2017).

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.sleep(rng=1)
    >>> fit = bl.mediate(trial.data, **trial.model.roles, n_resamples=200, rng=1)
    >>> bool(fit.diagnostics().summary().loc["hours", "edf"] > 1.5)  # more than a line
    True
    """

    explained: float
    aic: float
    _terms: pd.DataFrame
    _fitted: Floats
    _analysis: Analysis

    def summary(self) -> pd.DataFrame:
        """Return a row for each term, with columns edf, size, p and enough.

        ``edf``, the effective degrees of freedom, is 1 for a line and at most ``size``. ``p`` tests
        whether a basis twice as large would find more, and ``enough`` is False if it clearly would.
        """
        return self._terms.copy()

    @property
    def residuals(self) -> pd.DataFrame:
        """The arm, fitted outcome and residual of each complete row, in the data's order."""
        trial = self._trial
        residual = trial.outcome.values[trial.is_complete] - self._fitted
        arm = np.take(ARMS, trial.arm[trial.is_complete])
        return pd.DataFrame({"arm": arm, "fitted": self._fitted, "residual": residual}, copy=True)

    @property
    def overlap(self) -> pd.DataFrame:
        """For each mediator, the share of each arm outside the middle 98% of the other's values."""
        trial = self._trial
        shares = [[share_outside(trial, m, arm) for arm in (0, 1)] for m in trial.mediators]
        return pd.DataFrame(shares, index=[m.name for m in trial.mediators], columns=list(ARMS))

    def plot(self, ax: Any = None, *, points: bool = True) -> list[Axes]:
        """Draw the residuals against the fitted outcome and each mediator, with binned means.

        ``ax`` takes one axes more than there are mediators. ``points=False`` draws only the means,
        so that the figure shows nobody's own values.
        """
        trial, residuals = self._trial, self.residuals
        against = {f"fitted {trial.outcome.name}": self._fitted}
        against |= {str(m.name): m.values[trial.is_complete] for m in trial.mediators}
        arm = trial.arm[trial.is_complete]
        return plot_residuals(residuals["residual"].to_numpy(), arm, against, ax, points)

    def plot_overlap(self, ax: Any = None) -> list[Axes]:
        """Draw each mediator's histogram in each arm. ``ax`` takes one axes for each mediator."""
        trial = self._trial
        rows = [trial.has_mediators & (trial.arm == arm) for arm in (0, 1)]
        return plot_overlap({m.name: [m.values[r] for r in rows] for m in trial.mediators}, ax)

    @property
    def _trial(self) -> Trial:
        return self._analysis.trial

    @property
    def cautions(self) -> list[str]:
        """A note if any curve is clearly too stiff."""
        stiff, settings = self._terms.index[~self._terms["enough"]], self._analysis.settings
        larger = min(2 * settings.basis_size, MAX_BASIS)
        remedy = 'model="interaction"' if settings.model == "linear" else f"basis_size={larger}"
        text = (
            f"Too stiff: the outcome bends more with {', '.join(stiff)} than this model allows. "
            f"See whether {remedy} changes the effects."
        )
        text += " The trial is small, so its mediators got lines." * self._analysis.is_straight
        return [Caution(text, "basis", [*stiff])] if len(stiff) else []

    def describe(self) -> Description:
        table = [["term", "edf", "of", "basis check"]] + [
            [name, f"{term.edf:.1f}", f"{term['size']:.0f}", _verdict(term)]
            for name, term in self._terms.iterrows()
        ]
        overlap = "; ".join(
            f"{name}, {control:.0%} of control and {treated:.0%} of treated"
            for name, control, treated in self.overlap.itertuples()
        )
        facts = [
            f"The model explains {self.explained:.0%} of the outcome's variance.",
            "The effective degrees of freedom (edf) say how much a term bends: 1 is a straight "
            "line.",
        ]
        notes = [*self.cautions, f"Outside the middle 98% of the other arm: {overlap}."]
        return Description(f"The model for {self._trial.outcome.name}", facts, table, notes)


def diagnose(analysis: Analysis) -> Diagnostics:
    with one_thread():
        estimator = analysis.estimator()
        family, linear, y = estimator.family, estimator.linear, estimator.smoother.outcome
        mean = family.inverse_link(linear)
        weights = estimator.weights * family.variance(mean).clip(1e-9)
        gram = estimator.design.gram(weights[None])[0]
        penalty = estimator.smoother.penalty(estimator.fit.smoothing)[0]
        edf = np.linalg.solve(gram + np.diag(penalty), gram).diagonal()
        terms = _term_table(
            estimator, edf, _BasisCheck(estimator, gram, weights, estimator.weights * (y - mean))
        )
    explained, aic = (
        1 - np.var(y - mean) / np.var(y),
        2 * (family.loss(y, linear).sum() + edf.sum()),
    )
    return Diagnostics(float(explained), float(aic), terms, family.mean(linear), analysis)


class _BasisCheck:
    """A score test of the columns that a larger basis would add, robust to unequal spread."""

    def __init__(
        self, estimator: Estimator, gram: Floats, weights: Floats, residual: Floats
    ) -> None:
        self._design, self._rows = estimator.design.matrix, estimator.complete
        self._inverse = np.linalg.pinv(gram, rcond=1e-10, hermitian=True)
        self._weights, self._residual = weights, residual
        self._size = max(2 * estimator.terms.basis_size, BASIS_SIZE)
        cluster = estimator.trial.cluster
        self._cluster = None if cluster is None else cluster[self._rows]

    def __call__(self, values: Floats, size: int) -> float:
        values = values[self._rows]
        larger = spline_basis(values, self._size if size > 1 else BASIS_SIZE)
        if larger.size <= size:
            return np.nan  # every distinct value has a coefficient already
        extra = larger(values)[:, size:]
        extra -= self._design @ (self._inverse @ ((self._design.T * self._weights) @ extra))
        scores = extra * self._residual[:, None]
        if self._cluster is not None:
            scores = np.column_stack([np.bincount(self._cluster, score) for score in scores.T])
        solution, _, rank, _ = np.linalg.lstsq(scores, np.ones(len(scores)), rcond=1e-6)
        return float(scipy.special.chdtrc(max(rank, 1), scores.sum(axis=0) @ solution))


def _term_table(estimator: Estimator, edf: Floats, check: _BasisCheck) -> pd.DataFrame:
    trial, terms, rows = estimator.trial, estimator.terms, []
    names = [str(variable.name) for variable in trial.mediators]
    pairs = [(f"{names[j]} with {names[k]}", None) for j, k in terms.pairs]
    variables = [
        *zip(names, trial.mediator_values.T, strict=True),
        *pairs,
        *((str(c.name), None if c.levels else c.values) for c in trial.covariates),
    ]
    slices = [*terms.mediator_slices, *terms.pair_slices, *terms.covariate_slices]
    by_arm = np.zeros(terms.n_shared)
    by_arm[terms.by_arm] = edf[terms.n_shared :]
    if terms.modifiers.size:
        variables.append(("mediators with covariates", None))
        slices.append(terms.product_slice)
    for (name, values), own in zip(variables, slices, strict=True):
        size = own.stop - own.start
        rows.append((name, edf[own].sum(), size, np.nan if values is None else check(values, size)))
        if again := np.isin(terms.by_arm, np.r_[own]).sum():
            rows.append((f"{name}, change if treated", by_arm[own].sum(), again, np.nan))
    table = pd.DataFrame(rows, columns=["term", "edf", "size", "p"]).set_index("term")
    return table.assign(enough=~(table["p"] * table["p"].count() < FALSE_ALARMS))


def _verdict(term: pd.Series) -> str:
    if np.isnan(term.p):
        return ""
    return f"big enough (p = {term.p:.2g})" if term.enough else "too small"
