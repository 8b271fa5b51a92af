"""The public call: from a data frame to the graphs that it supports."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from ..core.checks import RandomSource
from ..data.gate import check_trial
from ..data.settings import Declared
from .constraints import Arrows
from .result import Discovery
from .search import Search, SearchSettings


def discover(
    data: pd.DataFrame,
    *,
    treatment: Hashable,
    mediators: Sequence[Hashable],
    outcome: Hashable,
    covariates: Sequence[Hashable] = (),
    categorical: Sequence[Hashable] = (),
    cluster: Hashable = None,
    control: Any = None,
    treated: Any = None,
    algorithm: str = "exact",
    bins: int | None = None,
    alpha: float = 0.05,
    required: Arrows = (),
    forbidden: Arrows = (),
    allowed: Arrows = (),
    missing: Declared = None,
    not_missing: Declared = None,
    resampling: str = "bootstrap",
    n_resamples: int = 1000,
    rng: RandomSource = None,
) -> Discovery:
    r"""Search for a trial's causal graph, and measure how stable each edge is.

    The default finds the graph with the highest score,

    .. math:: \text{BIC} = \sum_{\text{variables}}
        \Big( -\tfrac{n}{2} \log \hat\sigma^2 - \tfrac{d}{2} \log n \Big),

    where :math:`\hat\sigma^2` is the residual variance of a variable's regression on its parents,
    and :math:`d` counts the coefficients. It does so again in each bootstrap resample (Friedman,
    Goldszmidt and Wyner 1999). This is step 3 of BriDGE (Veltri and Banerjee 2026).

    Covariates come before mediators, and mediators before the outcome. No arrow enters the
    treatment, or joins it to a covariate.

    Parameters
    ----------
    data, treatment, mediators, outcome, covariates, categorical, cluster, control, treated
        As in :func:`mediate`, like ``missing`` and ``not_missing``. But here a mediator or the
        outcome may also be text, or ``categorical``.
    algorithm
        ``"exact"`` finds the best score for up to 10 variables, and uses tabu search for more.
        ``"mmhc"``, ``"hc"`` and ``"tabu"`` are the paper's searches, on bins.
        ``"pc"`` removes edges by tests, and ``"fci"`` also allows for hidden confounders.
    bins
        How many equal-frequency bins to cut each variable into. By default, 5 for the paper's
        searches, and no binning for the others.
    alpha
        The level of the tests in ``"mmhc"``, ``"pc"`` and ``"fci"``.
    required
        Arrows that every graph must have, as pairs or as text. The paper requires
        ``"T -> {M1 M2}"``, but whether the treatment moves a mediator is usually a finding.
    forbidden
        Arrows that no graph may have. If M1 was measured before M2, pass ``"M2 -> M1"``.
    allowed
        Arrows to allow against the time order. If M1 and Y were measured together, pass
        ``"Y -> M1"``.
    resampling
        ``"bootstrap"`` draws rows with replacement. ``"halves"`` takes half of them, none twice,
        which lowers the strength of false links, and of weak true ones too.
    n_resamples
        How many resamples to search. With 0, the data are searched once, as they are.
    rng
        A seed or a numpy Generator.

    Returns
    -------
    :class:`Discovery`

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.baseline(n=1000, rng=1)
    >>> found = bl.discover(trial.data, treatment="T", mediators=["M1", "M2"], outcome="Y", rng=1)
    >>> sorted(found.dag.edges)
    [('M1', 'Y'), ('M2', 'Y'), ('T', 'M1'), ('T', 'M2'), ('T', 'Y')]
    >>> found.compare(trial.dag).shd
    0
    """
    settings = SearchSettings.of(locals())
    search = Search.of(check_trial(data, settings, nominal=True), settings)
    return Discovery(search.trial, settings, search, search.run())
