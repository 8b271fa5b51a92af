"""The public call for natural effects, with a confounder that the treatment affects."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import (
    RandomSource,
    as_list,
    check_count,
    check_limit,
    require,
)
from ..core.messages import DataError, LimitError, verbatim
from ..core.rho import Rho
from ..core.running import one_thread
from ..data.gate import check_trial
from ..data.settings import Declared, Settings
from ..data.trial import Trial
from ..data.variables import Kind, Variable
from .model import Model
from .propensity import Weights
from .result import MediationPosterior

MIN_DRAWS, MAX_DRAWS, MAX_SWEEPS, MAX_COMPONENTS = 40, 4000, 1_000_000, 60
MAX_ROWS, MAX_COLUMNS, ROWS_PER_COLUMN = 100_000, 40, 5
# The share of an arm that may hold one value: of the confounder, and of the mediator or outcome.
MAX_TIED_RANKS, MAX_TIED = 0.25, 0.5


@dataclass(frozen=True, kw_only=True)
class MixtureSettings(Settings):
    mediator: Hashable
    rho: Any
    components: tuple[int, ...]
    moves: bool
    ratio_cap: Any
    n_sweeps: int
    n_draws: int

    def __post_init__(self) -> None:
        several = "For several, use mediate, with the confounders among its mediators."
        for role in ("mediator", "post_treatment"):
            name = getattr(self, role)
            require(isinstance(name, Hashable), role, "be one column's name", name, several)
        sizes, cap = as_list(self.components), self.ratio_cap
        require(len(sizes) == 2, "components", "be a pair (outer, inner)", self.components)
        for size in sizes:
            check_count("components", size, 1, MAX_COMPONENTS)
        check_count("n_draws", self.n_draws, MIN_DRAWS, MAX_DRAWS)
        check_count("n_sweeps", self.n_sweeps, self.n_draws // 2, MAX_SWEEPS, "Or lower {n_draws}.")
        holds = cap is None or (isinstance(cap, Real) and float(cap) >= 1)
        require(holds, "ratio_cap", "be None, or a number of 1 or more", cap)
        Rho.of(self.rho)
        vars(self).update(mediators=[self.mediator], components=tuple(map(int, sizes)))


def bayes_mediate(
    data: pd.DataFrame,
    *,
    treatment: Hashable,
    mediator: Hashable,
    outcome: Hashable,
    post_treatment: Hashable = None,
    covariates: Sequence[Hashable] = (),
    categorical: Sequence[Hashable] = (),
    cluster: Hashable = None,
    control: Any = None,
    treated: Any = None,
    rho: Any = (0, 0.9),
    missing: Declared = None,
    not_missing: Declared = None,
    components: tuple[int, int] = (15, 8),
    moves: bool = True,
    ratio_cap: float | None = None,
    n_sweeps: int = 4000,
    n_draws: int = 240,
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

    The confounder, mediator and outcome must be continuous, and may be missing at random. The first
    call after installing compiles the sampler.

    Parameters
    ----------
    data, treatment, outcome, categorical, control, treated, missing, not_missing
        As in :func:`mediate`. The treatment may depend on the covariates.
    mediator
        One column.
    post_treatment
        A column that comes after the treatment, and affects both the mediator and the outcome.
        With None there is no such confounder, and ``rho`` plays no part.
    covariates
        Columns measured before the treatment. Text, and a number with up to 7 values, is nominal.
    cluster
        The school, clinic or other group of each row. The correction then weights whole groups.
        Without it, rows are taken to be independent.
    rho
        The copula's correlation, given the covariates. A number to assume. Or a pair, for intervals
        that hold at every value between the two, with the estimate averaged over them. Or a frozen
        ``scipy.stats`` distribution, to average over.
    components
        The mixture's most outer clusters, and most inner ones in each. ``(1, 1)`` is linear.
    moves
        Whether the sampler also tries to move whole inner clusters.
    ratio_cap
        The most weight that the correction gives one row's outcome. The default is half the square
        root of the number of rows, and ``numpy.inf`` lifts the cap.
    n_sweeps
        The length of each of four chains. The first fifth is warm-up.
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
    settings = MixtureSettings.of(locals())
    model = _checked_model(data, settings)

    # These load numba, which takes as long as the rest of the package.
    from .correction import draw_effects
    from .gibbs import run_chains

    settings = replace(settings, ratio_cap=ratio_cap or np.sqrt(len(model.trial.arm)) / 2)
    with one_thread():
        mixtures = run_chains(model, components, n_sweeps, n_draws, bool(moves), settings.rng)
        weights = Weights.of(model)
        effects = draw_effects(model, weights, mixtures, settings.ratio_cap, level, settings.rng)
    return MediationPosterior(model.trial, settings, model, mixtures, weights, effects)


def check_call(data: pd.DataFrame, **arguments: Any) -> None:
    """Refuse whatever :func:`bayes_mediate` would, without fitting anything."""
    _checked_model(data, MixtureSettings.of((bayes_mediate.__kwdefaults__ or {}) | arguments))


def _checked_model(data: pd.DataFrame, settings: MixtureSettings) -> Model:
    """Refuse a trial that a mixture of normal regressions cannot represent."""
    trial = check_trial(data, settings)
    check_limit(len(trial.arm), MAX_ROWS, "rows for bayes_mediate", "mediate takes more.")
    model = Model(trial)
    names = verbatim(repr([variable.name for variable in trial.mediators]))
    instead = f"Use mediate(mediators={names}), whose interventional effects take such data."
    needs = [
        ("post-treatment confounder", MAX_TIED_RANKS, "A copula needs ranks, which ties lack."),
        *((role, MAX_TIED, "Its regressions are normal.") for role in ("mediator", "outcome")),
    ][-len(model.measured) :]
    for (role, most, why), variable in zip(needs, model.measured, strict=True):
        if found := _too_discrete(trial, variable, most):
            problem = f"The {role} must be continuous, but {found}. {why}"
            raise DataError(problem, instead, about="post_treatment")
    n_columns = len(model.rows.columns) - 5
    if n_columns + 3 > min(MAX_COLUMNS + 3, int(trial.is_complete.sum()) // ROWS_PER_COLUMN):
        raise LimitError(
            f"The limits are {MAX_COLUMNS} slopes for the covariates, and {ROWS_PER_COLUMN} "
            f"complete rows for each slope, but they need {n_columns}, and "
            f"{trial.is_complete.sum():,} rows are complete. Pass fewer, or merge their levels."
        )
    return model


def _too_discrete(trial: Trial, variable: Variable, most_tied: float) -> str:
    if variable.kind <= Kind.RATING:
        return f"{variable.name!r} has only {len({*variable.seen})} values, not {Kind.RATING + 1}"
    for arm in (0, 1):
        own = variable.among(trial.arm == arm).seen
        values, counts = np.unique(own, return_counts=True)
        # A small arm can tie this often by chance.
        if counts.max() > most_tied * len(own) + np.sqrt(len(own)):
            value, share = values[counts.argmax()], counts.max() / len(own)
            return f"{variable.name!r} is {value:g} in {share:.0%} of {trial.arm_name(arm)}"
    return ""
