"""The public call for natural effects, with a confounder that the treatment affects."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import RandomSource, as_list, check_count, check_share, resolve_seed
from ..core.messages import ArgumentError
from ..core.rho import Rho
from ..core.running import one_thread
from ..data.gate import check_trial
from ..data.settings import Declared, Settings
from .model import Model
from .result import CHAINS, MediationPosterior
from .suitability import check_model

MIN_DRAWS, MAX_DRAWS, MAX_SWEEPS, MAX_CLUSTERS = 40, 4000, 1_000_000, 60


def bayes_mediate(
    data: pd.DataFrame,
    *,
    treatment: Hashable,
    mediator: Hashable,
    outcome: Hashable,
    post_treatment: Hashable = None,
    covariates: Sequence[Hashable] = (),
    control: Any = None,
    treated: Any = None,
    rho: Any = (0, 0.9),
    missing: Declared = None,
    not_missing: Declared = None,
    clusters: tuple[int, int] = (15, 8),
    moves: bool = True,
    ratio_cap: float | None = None,
    n_sweeps: int = 1500,
    n_draws: int = 120,
    level: float = 0.95,
    rng: RandomSource = None,
) -> MediationPosterior:
    r"""Split a treatment's effect into natural direct and indirect parts.

    With :math:`\chi(a, b) = E\,Y(a, M(b))`, the NDE is :math:`\chi(1, 0) - \chi(0, 0)`, and the NIE
    is :math:`\chi(1, 1) - \chi(1, 0)`. If the treatment affects a confounder :math:`V`,

    .. math:: \chi(1, 0) = E \int \mu(m, v, 1, C)\, p(m \mid v', 0, C)\, dm\, dP_\rho(v, v' \mid C),

    where :math:`\mu` is the outcome's mean, and :math:`P_\rho` joins :math:`V(1)` and :math:`V(0)`
    by a Gaussian copula. An enriched Dirichlet process mixture is fitted to all the variables, and
    each draw is corrected by the influence function (Zhang and Daniels 2026).

    The confounder, mediator and outcome must be continuous, and may be missing at random. Rows are
    assumed to be independent. The first call after installing compiles the sampler.

    Parameters
    ----------
    data, treatment, outcome, control, treated, missing, not_missing
        As in :func:`mediate`. The treatment may depend on the covariates.
    mediator
        One column.
    post_treatment
        A column that comes after the treatment, and affects both the mediator and the outcome.
        With None there is no such confounder, and ``rho`` plays no part.
    covariates
        Columns measured before the treatment. Text, and a number with up to 7 values, is nominal.
    rho
        The copula's correlation, given the covariates. A number to assume. Or a pair, for intervals
        that hold at every value between the two, with the estimate averaged over them. Or a frozen
        ``scipy.stats`` distribution, to average over.
    clusters
        The most outer clusters, and the most inner ones in each. ``(1, 1)`` is a linear model.
    moves
        Whether the sampler also tries to move whole inner clusters.
    ratio_cap
        The most weight that the correction gives one row's outcome. The default is half the square
        root of the number of rows, and ``numpy.inf`` lifts the cap.
    n_sweeps
        The length of each of four chains. The first 30% is warm-up.
    n_draws
        How many mixtures to keep in all. Each gives 25 draws of the effects.
    level
        The credible intervals' level.
    rng
        A seed or a numpy Generator.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.moved_confounder(n=500, rho=0.5, rng=1)
    >>> post = bl.bayes_mediate(
    ...     trial.data, treatment="Z", mediator="M", post_treatment="V", outcome="Y",
    ...     covariates=["C1", "C2"], rng=1,
    ... )
    >>> found = post.at(rho=0.5).summary()
    >>> bool((abs(found["estimate"] - trial.truth) < found["high"] - found["low"]).all())
    True
    """
    _check_effort(clusters, n_sweeps, n_draws, ratio_cap)
    check_share("level", level, 0.95)
    Rho.of(rho)
    for argument, name in (("mediator", mediator), ("post_treatment", post_treatment)):
        if not isinstance(name, Hashable):
            raise ArgumentError(
                f"{argument} must be one column's name, but is {name!r}. For several, use "
                "mediate, with the confounders among its mediators."
            )
    roles: dict[str, Any] = {
        "treatment": treatment,
        "outcome": outcome,
        "post_treatment": post_treatment,
        "covariates": as_list(covariates),
        "control": control,
        "treated": treated,
        "missing": Settings.of({"treatment": 0, "outcome": 0, "missing": missing}).missing,
        "not_missing": Settings.of(
            {"treatment": 0, "outcome": 0, "not_missing": not_missing}
        ).not_missing,
    }
    model, seed = (
        Model(check_trial(data, Settings.of(roles | {"mediators": [mediator]}))),
        resolve_seed(rng),
    )
    check_model(model)

    # These load numba, which takes as long as the rest of the package.
    from .chains import run_chains
    from .correction import draw_effects
    from .weights import Weights

    clusters = int(clusters[0]), int(clusters[1])
    cap = np.sqrt(len(model.trial.arm)) / 2 if ratio_cap is None else ratio_cap
    with one_thread():
        chains = run_chains(model, clusters, CHAINS, n_sweeps, n_draws, bool(moves), seed)
        weights = Weights.of(model)
        effects = draw_effects(model, weights, chains.mixtures, cap, seed)
    settings = roles | {
        "mediator": mediator,
        "rho": rho,
        "clusters": clusters,
        "moves": moves,
        "ratio_cap": cap,
        "n_sweeps": n_sweeps,
        "n_draws": n_draws,
        "level": level,
        "rng": seed,
    }
    return MediationPosterior(model, chains, weights, effects, settings)


def _check_effort(clusters: Any, n_sweeps: Any, n_draws: Any, ratio_cap: Any) -> None:
    if len(as_list(clusters)) != 2:
        raise ArgumentError(f"clusters must be a pair (outer, inner), but is {clusters!r}.")
    for size in clusters:
        check_count("Each of clusters", size, 1, MAX_CLUSTERS)
    check_count("n_draws", n_draws, MIN_DRAWS, MAX_DRAWS)
    check_count("n_sweeps", n_sweeps, n_draws, MAX_SWEEPS, "It cannot be below n_draws.")
    if not (ratio_cap is None or (isinstance(ratio_cap, Real) and float(ratio_cap) >= 1)):
        raise ArgumentError(
            f"ratio_cap must be None, or a number of 1 or more, but is {ratio_cap!r}."
        )
