"""The public call for sharp bounds, and its result."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.checks import as_list, check_option
from ..core.messages import Note
from ..core.results import Description, span
from ..core.running import one_thread
from ..data.clusters import widening
from ..data.gate import check_trial
from ..data.settings import Declared, Settings
from ..plots.ordinal import plot_joint, plot_shares
from ..plots.theme import Axes
from .confidence_limits import Tally, confidence_limits
from .design import as_people, needs_resampling, row_weights, strata
from .result import OrdinalResult, as_shown
from .sharp_bounds import ESTIMANDS, attaining_table, payoffs, sharp_bounds

RESAMPLES, BATCH = 1000, 25


def ordinal_bounds(
    data: pd.DataFrame,
    *,
    treatment: Hashable,
    outcome: Hashable,
    best_to_worst: Sequence[Any] | None = None,
    covariates: Sequence[Hashable] = (),
    categorical: Sequence[Hashable] = (),
    cluster: Hashable = None,
    control: Any = None,
    treated: Any = None,
    missing: Declared = None,
    not_missing: Declared = None,
    level: float = 0.95,
) -> OrdinalBounds:
    r"""Bound the shares of people whom a treatment helps and harms, assuming only randomisation.

    Write :math:`Y(1)` and :math:`Y(0)` for one person's category with and without the treatment,
    where lower is better.

    .. math::

        \tau = P\big(Y(1) \le Y(0)\big), \quad \eta = P\big(Y(1) < Y(0)\big), \quad
        \gamma = \tau + \eta - 1

    Nobody is seen in both arms, so a trial only confines these to a range. The ranges are sharp
    (Lu, Ding and Dasgupta 2018): every value in them fits the data.

    Parameters
    ----------
    data, treatment, categorical, cluster, control, treated, missing, not_missing
        As in :func:`mediate`. Without ``cluster``, rows are taken to be independent.
    outcome
        A column of ordered categories, as text or numbers.
    best_to_worst
        Every category, from the best to the worst, such as ``range(11)`` for a pain score.
        Required.
    covariates
        Columns measured before the treatment. The bounds are found within strata of them, and
        averaged. Numbers are cut into quarters. Put the best predictor first, since later ones
        split only the strata that are large enough.
    level
        The confidence limits' level.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> bounds = bl.ordinal_bounds(
    ...     bl.datasets.streptomycin(), treatment="arm", control="Control",
    ...     outcome="rad_num", best_to_worst=[6, 5, 4, 3, 2, 1],
    ... )
    >>> bounds.summary().loc["eta", ["bound_low", "bound_high"]].round(4).tolist()
    [0.4322, 0.9231]
    """
    settings = Settings.of(locals())
    trial = check_trial(data, settings)
    people, factor = as_people(trial), widening(trial, level)
    resamples = row_weights(trial, 0, RESAMPLES, BATCH) if needs_resampling(trial) else ()
    with one_thread():
        tally = Tally(people, strata(trial), len(as_list(settings.best_to_worst)))
        limits = confidence_limits(tally, (factor * (w - people.weights) for w in resamples), level)
    return OrdinalBounds(trial, settings, tally.shares, tally.sizes / tally.sizes.sum(), limits)


@dataclass(frozen=True, eq=False, repr=False)
class OrdinalBounds(OrdinalResult):
    """What :func:`ordinal_bounds` found. Print it, or end a notebook cell with it, to read it.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> roles = dict(treatment="Treatment", control="Placebo", outcome="Improved")
    >>> roles["best_to_worst"] = ["Marked", "Some", "None"]
    >>> bounds = bl.ordinal_bounds(bl.datasets.arthritis(), **roles)
    >>> bounds.margins["Marked"].round(2).to_dict()
    {'control': 0.16, 'treated': 0.51}
    """

    _shares: Floats  # [stratum, arm, category]
    _weights: Floats
    _limits: Floats

    def summary(self) -> pd.DataFrame:
        """Return rows tau, eta and gamma.

        ``bound_low`` and ``bound_high`` are the sample's sharp bounds. ``low`` and ``high`` are
        confidence limits, which also allow for sampling error.
        """
        bounds = np.tensordot(self._weights, sharp_bounds(*self._shares.swapaxes(0, 1)), 1)
        columns = ["bound_low", "bound_high", "low", "high"]
        return pd.DataFrame(np.hstack([bounds, self._limits]), ESTIMANDS, columns)

    @property
    def margins(self) -> pd.DataFrame:
        """The share of each arm in each category, adjusted for any covariates."""
        return self._by_arm()

    def table(self, estimand: str, end: str) -> pd.DataFrame:
        """Return a joint table that fits the data, and attains the ``"low"`` or ``"high"`` bound.

        Rows are the category if treated, and columns the category if not.
        """
        check_option("estimand", estimand, ESTIMANDS)
        check_option("end", end, ["low", "high"])
        payoff = payoffs(len(self._categories))[ESTIMANDS.index(estimand)]
        payoff *= 1 if end == "low" else -1
        tables = [attaining_table(control, treated, payoff) for control, treated in self._shares]
        return self._joint(np.tensordot(self._weights, tables, 1))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the net benefit, the helped and the harmed: bounds as bars, and limits as lines."""
        return plot_shares(as_shown(self.summary()), None, ax)

    def plot_table(self, estimand: str, end: str, ax: Axes | None = None) -> Axes:
        """Draw the joint table that attains a bound."""
        return plot_joint(self.table(estimand, end), ax)

    def _margins(self) -> Floats:
        return np.tensordot(self._weights, self._shares, 1)

    def describe(self) -> Description:
        limits = f"{100 * self._settings.level:g}%"
        table = [["share", "bounds", f"{limits} limits", "meaning"]] + [
            [name, span(r.bound_low, r.bound_high, "z.2f"), span(r.low, r.high, "z.2f"), r.meaning]
            for name, r in as_shown(self.summary()).iterrows()
        ]
        within = f" within {len(self._weights)} strata" * (len(self._weights) > 1)
        method = (
            f"Sharp bounds (Lu, Ding and Dasgupta 2018) were computed{within}, "
            f"{self._trial.adjustment}, and given {limits} confidence limits."
        )
        advice = (
            "Every value within the bounds fits this sample, and a larger trial would not close "
            "them. The limits add sampling error, so base any claim on those."
        ) + " In thin strata, chance narrows the bounds. The limits allow for that." * bool(within)
        method += f" These {self._sampling(RESAMPLES)}."
        return self._described([Note(method, "bounds")], table, [Note(advice, "bounds")])
