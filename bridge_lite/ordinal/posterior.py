"""The public call for the Bayesian analysis of an ordinal outcome."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import (
    RandomSource,
    as_list,
    check_count,
    check_option,
    check_share,
    resolve_seed,
)
from ..core.messages import ArgumentError, DataError, LimitError
from ..core.rho import Rho
from ..core.running import one_thread
from ..data.gate import check_trial
from ..data.settings import Declared, Settings
from ..data.trial import Trial
from . import fast, gibbs
from .latent import Model
from .populations import Draws
from .result import CHAINS, POPULATIONS, OrdinalPosterior

SAMPLERS = {"fast": fast.sample, "gibbs": gibbs.sample}
MIN_DRAWS, MAX_DRAWS, MAX_SLOPES = 400, 100_000, 60


def ordinal_posterior(
    data: pd.DataFrame,
    *,
    treatment: Hashable,
    outcome: Hashable,
    best_to_worst: Sequence[Any] | None = None,
    covariates: Sequence[Hashable] = (),
    control: Any = None,
    treated: Any = None,
    rho: Any = (0, 1),
    population: str = "super",
    cutpoints: str = "by_arm",
    link: str = "probit",
    sampler: str = "fast",
    missing: Declared = None,
    not_missing: Declared = None,
    n_draws: int = 4000,
    level: float = 0.95,
    rng: RandomSource = None,
) -> OrdinalPosterior:
    r"""Estimate the shares of people helped and harmed, given how alike their two outcomes are.

    Behind each of a person's two outcomes is a latent score,

    .. math:: Z(w) = \beta w + x'b + e(w), \qquad \operatorname{corr}\big(e(0), e(1)\big) = \rho,

    which cutpoints divide into categories (Dey, Sarkar and Dasgupta 2026). The data say nothing
    about :math:`\rho`, so it is an assumption. :func:`ordinal_bounds` defines τ, η and γ, and needs
    none. Rows are assumed to be independent.

    Parameters
    ----------
    data, treatment, outcome, best_to_worst, control, treated, missing, not_missing
        As in :func:`ordinal_bounds`.
    covariates
        Columns measured before the treatment. Numbers enter as lines, and text as levels. So does
        a column with up to 12 values, since an ordinal one's steps need not be equal. ``rho`` is
        then the correlation that the covariates leave.
    rho
        A number to assume. Or a pair, for intervals that hold at every value between the two, with
        the estimate averaged over them. Or a frozen ``scipy.stats`` distribution, to average over.
    population
        ``"super"`` for people like those in the trial, or ``"finite"`` for those very people.
    cutpoints
        ``"by_arm"`` lets each arm have any distribution. ``"shared"`` is the paper's model, in
        which the treatment only shifts the latent score.
    link
        ``"probit"`` or ``"logit"``: the errors are normal or logistic. Their copula is Gaussian.
    sampler
        ``"fast"``, or the paper's ``"gibbs"``, which needs the probit link and mixes slowly.
    n_draws
        How many posterior draws to keep, over four chains.
    level
        The credible intervals' level.
    rng
        A seed or a numpy Generator.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> post = bl.ordinal_posterior(
    ...     bl.datasets.streptomycin(), treatment="arm", control="Control",
    ...     outcome="rad_num", best_to_worst=[6, 5, 4, 3, 2, 1], cutpoints="shared", rng=1,
    ... )
    >>> post.at(rho=0).summary()["estimate"].round(1).to_dict()
    {'tau': 0.8, 'eta': 0.7, 'gamma': 0.5}
    """
    check_option("population", population, POPULATIONS)
    check_option("cutpoints", cutpoints, ["by_arm", "shared"])
    check_option("link", link, ["probit", "logit"])
    check_option("sampler", sampler, SAMPLERS)
    if sampler == "gibbs" and link != "probit":
        raise ArgumentError('The Gibbs sampler draws normal scores, so it needs link="probit".')
    check_count("n_draws", n_draws, MIN_DRAWS, MAX_DRAWS)
    check_share("level", level, 0.95)
    Rho.of(rho)
    roles: dict[str, Any] = {
        "treatment": treatment,
        "outcome": outcome,
        "best_to_worst": Settings.of(
            {"treatment": 0, "outcome": 0, "best_to_worst": best_to_worst}
        ).best_to_worst,
        "covariates": as_list(covariates),
        "control": control,
        "treated": treated,
        "missing": Settings.of({"treatment": 0, "outcome": 0, "missing": missing}).missing,
        "not_missing": Settings.of(
            {"treatment": 0, "outcome": 0, "not_missing": not_missing}
        ).not_missing,
    }
    trial, seed = check_trial(data, Settings.of(roles)), resolve_seed(rng)
    if cutpoints == "shared":
        _check_arms_overlap(trial)
    model = Model(trial, len(roles["best_to_worst"]), shared=cutpoints == "shared", link=link)
    if (n_slopes := model.design.shape[1]) > min(MAX_SLOPES, model.weights.sum() // 3):
        raise LimitError(
            f"The limits are {MAX_SLOPES} slopes, and one for every three complete rows, but the "
            f"covariates need {n_slopes}. Pass fewer, or merge their levels."
        )
    with one_thread():
        cuts, slopes = SAMPLERS[sampler](
            model, CHAINS, n_draws // CHAINS, np.random.default_rng(seed)
        )
    by_arm = (
        part.reshape(CHAINS * part.shape[1], *part.shape[2:]) for part in model.by_arm(cuts, slopes)
    )
    settings = roles | {
        "rho": rho,
        "population": population,
        "cutpoints": cutpoints,
        "link": link,
        "sampler": sampler,
        "n_draws": n_draws,
        "level": level,
        "rng": seed,
    }
    effect = slopes[..., 0].ravel() if model.shared else None
    return OrdinalPosterior(Draws(trial, link, next(by_arm), next(by_arm), seed), effect, settings)


def _check_arms_overlap(trial: Trial) -> None:
    control, treated = (trial.outcome.values[trial.is_complete & (trial.arm == a)] for a in (0, 1))
    if control.max() <= treated.min() or treated.max() <= control.min():
        raise DataError(
            "Nobody in one arm did better than anybody in the other, so under shared cutpoints the "
            'data put no limit on the effect. Pass cutpoints="by_arm".'
        )
