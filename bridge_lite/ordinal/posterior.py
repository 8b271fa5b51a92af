"""The public call for the Bayesian analysis of an ordinal outcome, and its result."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats
from ..core.checks import RandomSource, as_list, check_count, check_option, require
from ..core.convergence import convergence, unsettled
from ..core.estimands import ARMS
from ..core.messages import ArgumentError, Caution, DataError, LimitError, Note
from ..core.results import Description, interval_table, span
from ..core.rho import Rho, intervals_by_rho, union_interval
from ..core.running import one_thread
from ..data.clusters import widening
from ..data.gaps import effective_size
from ..data.gate import check_trial
from ..data.settings import Declared, Settings
from ..data.trial import Trial
from ..plots.ordinal import TITLES, plot_joint, plot_shares, plot_slopes
from ..plots.posteriors import plot_against_rho, plot_traces
from ..plots.theme import Axes
from . import copula, gibbs, metropolis
from .confidence_limits import Tally
from .cumulative_link import FAR, Model
from .design import as_people, needs_resampling, row_weights
from .populations import Draws
from .result import OrdinalResult, as_shown
from .sharp_bounds import ESTIMANDS, sharp_bounds

SAMPLERS = {"fast": metropolis.sample, "gibbs": gibbs.sample}
POPULATIONS = {"super": "people like those in the trial", "finite": "the people in the trial"}
CUTPOINTS = {"by_arm": "for each arm", "shared": "shared by the arms"}
MEANINGS = [
    "Not harmed: at least as well off if treated. High even when the treatment does nothing",
    "Helped: better off if treated. Quote it only beside the share harmed, which is 1 - tau",
    "Net benefit: the share helped, less the share harmed",
]
MIN_DRAWS, MAX_DRAWS, MAX_SLOPES, CHAINS = 400, 100_000, 250, 4
TABLE_CELLS = 400_000
POOR_SHARING, MAX_GROUPS, PEOPLE_IN_GROUP = 0.05, 8, 15  # the test of shared cutpoints


@dataclass(frozen=True, kw_only=True)
class PosteriorSettings(Settings):
    rho: Any
    population: str
    cutpoints: str
    link: str
    sampler: str
    n_draws: int

    def __post_init__(self) -> None:
        check_option("population", self.population, POPULATIONS)
        check_option("cutpoints", self.cutpoints, CUTPOINTS)
        check_option("link", self.link, ["probit", "logit"])
        check_option("sampler", self.sampler, SAMPLERS)
        if self.sampler == "gibbs" and self.link != "probit":
            problem = "The Gibbs sampler draws normal scores, so it"
            raise ArgumentError(problem, "needs {link}.", link="probit")
        if self.population == "finite" and self.cluster is not None:
            problem = "The shares of the trial's own people are not built for clusters."
            raise ArgumentError(problem, "Pass {population}.", population="super")
        check_count("n_draws", self.n_draws, MIN_DRAWS, MAX_DRAWS)
        Rho.of(self.rho)


def ordinal_posterior(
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
    none. Without ``cluster``, rows are taken to be independent.

    Parameters
    ----------
    data, treatment, outcome, best_to_worst, control, treated, missing, not_missing
        As in :func:`ordinal_bounds`, like ``categorical`` and ``cluster``.
    covariates
        Columns measured before the treatment. Numbers enter as lines, and text as levels. So does
        a column with up to 12 values, since an ordinal one's steps need not be equal. Each may
        change the effect, unless cutpoints are shared. ``rho`` is the correlation that they leave.
    rho
        A number to assume. Or a pair, for intervals that hold at every value between the two, with
        the estimate averaged over them. Or a frozen ``scipy.stats`` distribution, to average over.
    population
        ``"super"`` for people like those in the trial, or ``"finite"`` for those very people, if
        they are not in clusters.
    cutpoints
        ``"by_arm"`` lets each arm have any distribution. ``"shared"`` is the paper's model, in
        which the treatment only shifts the latent score.
    link
        ``"probit"`` or ``"logit"``: the errors are normal or logistic. Their copula is Gaussian.
    sampler
        ``"fast"``, or the paper's ``"gibbs"``, which mixes slowly, and needs the probit link and
        independent rows of equal weight.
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
    settings = PosteriorSettings.of(locals())
    trial, shared = check_trial(data, settings), cutpoints == "shared"
    if shared:
        _check_arms_overlap(trial)
    if sampler == "gibbs" and needs_resampling(trial):
        problem = "The Gibbs sampler cannot allow for clusters, or for these covariates' gaps."
        raise ArgumentError(problem, "Pass {sampler}.", sampler="fast")
    people = as_people(trial)
    model = Model(people, len(as_list(settings.best_to_worst)), shared=shared, link=link)
    if (n_slopes := (model.ridge == 0).sum()) > min(MAX_SLOPES, trial.is_complete.sum() // 3):
        raise LimitError(
            f"The limits are {MAX_SLOPES} slopes, and one for every three complete rows, but the "
            f"covariates need {n_slopes}.",
            "Pass fewer {covariates}, or merge their levels.",
        )
    generator = np.random.default_rng(settings.rng)
    weights = partial(row_weights, trial, settings.rng, n_draws // CHAINS * CHAINS)
    with one_thread():
        metropolis.choose_ridges(model)
        if needs_resampling(trial):
            cuts, slopes = metropolis.refit(model, weights, generator)
        else:
            chains = SAMPLERS[sampler](model, CHAINS, n_draws // CHAINS, generator)
            cuts, slopes = map(np.concatenate, chains)
    draws = Draws(people, link, *model.by_arm(cuts, slopes), settings.rng, weights)
    return OrdinalPosterior(trial, settings, draws, slopes[:, 0] if shared else None)


def _check_arms_overlap(trial: Trial) -> None:
    control, treated = (trial.outcome.values[trial.is_complete & (trial.arm == a)] for a in (0, 1))
    if control.max() <= treated.min() or treated.max() <= control.min():
        raise DataError(
            "Nobody in one arm did better than anybody in the other, so under shared cutpoints the "
            "data put no limit on the effect.",
            "Pass {cutpoints}.",
            cutpoints="by_arm",
        )


@dataclass(frozen=True, eq=False, repr=False)
class OrdinalPosterior(OrdinalResult):
    """What :func:`ordinal_posterior` found. Print it, or end a notebook cell with it, to read it.

    A result cannot be changed. It can be pickled, and holds the analysed columns.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> roles = dict(treatment="Treatment", control="Placebo", outcome="Improved")
    >>> roles["best_to_worst"] = ["Marked", "Some", "None"]
    >>> post = bl.ordinal_posterior(bl.datasets.arthritis(), **roles, rng=1)
    >>> post.by_rho([0, 0.5, 0.9])["estimate"].unstack()["tau"].is_monotonic_increasing
    True
    """

    _settings: PosteriorSettings
    _draws: Draws
    _effect: Floats | None

    def summary(self) -> pd.DataFrame:
        """Return rows tau, eta and gamma, with columns estimate, low, high and meaning."""
        table = union_interval(self._estimands, self._settings.level, ESTIMANDS)
        return table.assign(meaning=MEANINGS)

    def at(self, rho: Any = None, *, population: str | None = None) -> OrdinalPosterior:
        """Return the same fit under another ``rho`` or ``population``, with no refit."""
        given = {"rho": rho, "population": population}
        changes: dict[str, Any] = {k: value for k, value in given.items() if value is not None}
        return replace(self, _settings=replace(self._settings, **changes))

    def by_rho(self, values: Sequence[float]) -> pd.DataFrame:
        """Return rows (rho, estimand) for each of several values, with estimate, low and high."""
        return intervals_by_rho(values, self._under, self._settings.level, ESTIMANDS)

    @property
    def draws(self) -> pd.DataFrame:
        """The draws of tau, eta and gamma, each with its rho and the number of its parameters."""
        n_values, n_draws, _ = self._estimands.shape
        table = pd.DataFrame(self._estimands.reshape(-1, 3), columns=ESTIMANDS, copy=True)
        rho = np.broadcast_to(self._rho_values, (n_values, n_draws)).ravel()
        return table.assign(rho=rho, draw=np.tile(np.arange(n_draws), n_values))

    @property
    def margins(self) -> pd.DataFrame:
        """Each draw's probabilities, with columns (arm, category)."""
        columns = pd.MultiIndex.from_product([ARMS, self._categories])
        return pd.DataFrame(self._draws.margins().reshape(-1, len(columns)), columns=columns)

    @property
    def parameters(self) -> pd.DataFrame:
        """The draws of the cutpoints, of beta if they are shared, and of the covariates' slopes.

        Cutpoints are at the mean covariates, and a numeric slope is for one standard deviation.
        b is its mean over the arms, and d is the treated arm's less the control's. A higher latent
        score is worse.
        """
        draws, columns = self._draws, {}
        arms = ["control cut", "treated cut"] if self._effect is None else ["cut"]
        if self._effect is not None:
            columns["beta"] = self._effect
        for arm, name in enumerate(arms):
            columns |= {f"{name} {k}": cut for k, cut in enumerate(draws.cutpoints[:, arm].T, 1)}
        for name, (control, treated) in zip(draws.people.names, draws.slopes.T, strict=True):
            columns[f"b[{name}]"] = (control + treated) / 2
            if self._effect is None:
                columns[f"d[{name}]"] = treated - control
        return pd.DataFrame(columns)

    def convergence(self) -> pd.DataFrame:
        """Return each parameter's R-hat and effective sample size, as r_hat and ess."""
        draws = self.parameters
        draws = draws.loc[:, draws.abs().median() < FAR]  # beyond these, nobody was seen
        return convergence(draws.to_numpy().reshape(CHAINS, -1, draws.shape[1]), list(draws))

    @cached_property
    def sharing_p_value(self) -> float:
        """A test of whether shared cutpoints fit. It is NaN with only two categories."""
        people, weights = self._draws.people, self._draws.people.weights
        people = people._replace(weights=weights * effective_size(weights) / weights.sum())
        model = Model(people, len(self._categories), shared=True, link=self._draws.link)
        outcome, posterior = self._trial.outcome, metropolis.Posterior(model)
        n_groups = int(np.clip(len(outcome.seen) // PEOPLE_IN_GROUP, 3, MAX_GROUPS))
        chosen = outcome.among(self._trial.is_complete)
        group = chosen.bins(n_groups)[np.unique(chosen.values, return_index=True)[1]]
        with one_thread():
            _, cutpoints, slopes = posterior.unpacked(posterior.approximation()[0])
        return model.goodness_of_fit(cutpoints, slopes, group)

    def table(self) -> pd.DataFrame:
        """Return the population's joint table, averaged over rho and over some hundreds of draws.

        Rows are the category if treated, and columns the category if not.
        """
        draws = self._draws
        cells = draws.grid[1].shape[1] * len(self._categories) ** 2
        n_draws = int(np.clip(TABLE_CELLS // cells, 40, 400))
        some = slice(None, None, 1 + len(draws.cutpoints) // n_draws)
        rho = self._rho_values[:, some, None]
        tables = copula.joint_table(*draws.scores(some), rho).mean(axis=0)
        weights = draws.grid[1][some]
        return self._joint(np.tensordot(weights, tables, 2) / len(weights))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the net benefit, the helped and the harmed, over the sample's bounds."""
        return plot_shares(as_shown(self._bounds), as_shown(self.summary()), ax)

    def plot_table(self, ax: Axes | None = None) -> Axes:
        """Draw the joint table."""
        return plot_joint(self.table(), ax)

    def plot_rho(self, ax: Any = None) -> list[Axes]:
        """Draw each share against rho, over the sample's bounds. ``ax`` takes three axes."""
        found = self.by_rho(np.linspace(min(Rho.of(self._settings.rho).low, 0), 1, 21).tolist())
        shown = {rho: as_shown(found.loc[rho]).set_axis([*TITLES]) for rho in found.index.unique(0)}
        bounds = as_shown(self._bounds).set_axis([*TITLES])[["bound_low", "bound_high"]]
        return plot_against_rho(pd.concat(shown), TITLES, "share of people", ax, bounds)

    def plot_slopes(self, rho: float = 0.5, ax: Any = None) -> list[Axes]:
        """Draw how fast τ and η change with rho. ``ax`` takes two axes.

        The first panel runs over rho. The second holds it at ``rho``, and shifts the control arm's
        latent scores by other effects.
        """
        require(-1 < Rho.number(rho) < 1, "rho", "lie between -1 and 1, for finite slopes", rho)
        below = self._margins().cumsum(axis=1)[:, :-1]
        control, treated = scipy.special.ndtri(below.clip(1e-9, 1 - 1e-9))
        values, effects = np.linspace(0, 0.95, 60), np.linspace(-3, 3, 121)
        along_rho = pd.DataFrame(copula.slopes(control, treated, values), values, ESTIMANDS)
        shifted = copula.slopes(control[None], control - effects[:, None], rho)
        return plot_slopes(along_rho, pd.DataFrame(shifted, effects, ESTIMANDS), rho, ax)

    def plot_trace(self, names: Sequence[str] | None = None, ax: Any = None) -> list[Axes]:
        """Draw the chains of some parameters, by default the two that mix worst."""
        draws = self.parameters
        names = as_list(self.convergence()["ess"].nsmallest(2).index if names is None else names)
        for name in names:
            check_option("A name", name, list(draws))
        return plot_traces({name: draws[name].to_numpy().reshape(CHAINS, -1) for name in names}, ax)

    def _margins(self) -> Floats:
        return np.asarray(self._draws.margins().mean(axis=0))

    @property
    def _bounds(self) -> pd.DataFrame:
        whole = Tally(self._draws.people, 0 * self._trial.arm, len(self._categories))
        bounds = sharp_bounds(*whole.shares[0])
        return pd.DataFrame(bounds, ESTIMANDS, ["bound_low", "bound_high"])

    @cached_property
    def _rho_values(self) -> Floats:
        rng = np.random.default_rng([self.seed, 3])
        return Rho.of(self._settings.rho).values(len(self._draws.cutpoints), rng)

    @cached_property
    def _estimands(self) -> Floats:
        return self._under(self._rho_values)

    def _under(self, rho: Floats) -> Floats:
        finite = self._settings.population == "finite"
        with one_thread():
            found = (self._draws.finite_population if finite else self._draws.super_population)(rho)
        more = widening(self._trial, self._settings.level) - 1
        return np.clip(found + more * (found - found.mean(axis=1, keepdims=True)), [0, 0, -1], 1)

    def _notes(self) -> list[str]:
        settings, rho, shared = self._settings, Rho.of(self._settings.rho), self._effect is not None
        is_exact = settings.sampler == "fast" and not shared and not self._draws.slopes.size
        notes = [] if is_exact else unsettled(self.convergence())
        if shared and self.sharing_p_value < POOR_SHARING:
            text = (
                f"Shared cutpoints fit poorly (p = {self.sharing_p_value:.2g}): the treatment does "
                'more than shift the scale. Pass cutpoints="by_arm".'
            )
            notes.append(Caution(text, "fit", "cutpoints"))
        low, high = self._bounds.loc["gamma"]
        assumption = (
            "rho, how alike a person's two outcomes are, is an assumption that no data can check, "
            "as is the normal shape of their joint distribution. "
        ) + (
            "With two categories, the net benefit needs neither."
            if len(self._categories) == 2
            else f"Without them, and ignoring sampling error, the bounds on the net benefit are "
            f"{span(low, high, 'z.2f')}."
        )
        if rho.high - rho.low < 0.9 or rho.prior is not None:
            assumption += " The intervals can be far off if rho is. The default, (0, 1), is safer."
        return [*notes, Note(assumption, "assumption", "rho")]

    def describe(self) -> Description:
        settings = self._settings
        model = (
            f"A Bayesian ordered {settings.link} model (after Dey, Sarkar and Dasgupta 2026) was "
            f"fitted, with cutpoints {CUTPOINTS[settings.cutpoints]}, {self._trial.adjustment}."
        )
        if self._effect is None and self._trial.covariates:
            model += " Slopes could differ by arm, and were shrunk towards each other by REML."
        rho = (
            "A Gaussian copula joined each person's two latent scores. The shares were those of "
            f"{POPULATIONS[settings.population]}, for {Rho.of(settings.rho)}."
        )
        size = len(self._draws.slopes)
        draws = f"The intervals, from {size:,} draws with seed {self.seed}, {self._sampling(size)}."
        facts = [Note(model, "model"), Note(rho, "rho"), Note(draws, "intervals")]
        table = interval_table(as_shown(self.summary()), settings.level)
        return self._described(facts, table, self._notes())
