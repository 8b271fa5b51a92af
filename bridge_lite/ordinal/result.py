"""What :func:`bridge_lite.ordinal_posterior` returns."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats
from ..core.checks import as_list, check_option
from ..core.convergence import convergence, unsettled
from ..core.messages import ArgumentError
from ..core.results import Description, Result, interval_table
from ..core.rho import Rho, intervals_by_rho, union_interval
from ..core.running import one_thread
from ..data.trial import Trial
from ..plots.ordinal import TITLES, plot_arms, plot_joint, plot_shares, plot_slopes
from ..plots.posteriors import plot_against_rho, plot_traces
from ..plots.theme import Axes
from . import copula, reading
from .latent import FAR, covariate_columns
from .populations import Draws
from .sharing import sharing_p_value
from .sharp import ESTIMANDS, sharp_bounds

CHAINS = 4
POPULATIONS = {"super": "people like those in the trial", "finite": "the people in the trial"}
TABLE_CELLS = 400_000
POOR_SHARING = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class OrdinalPosterior(Result):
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

    _draws: Draws
    _effect: Floats | None
    _arguments: dict[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        return deepcopy(self._settings)

    @property
    def seed(self) -> int:
        return int(self._settings["rng"])

    def summary(self) -> pd.DataFrame:
        """Return rows tau, eta and gamma, with columns estimate, low, high and meaning."""
        table = union_interval(self._estimands, self._settings["level"], ESTIMANDS)
        return table.assign(meaning=reading.MEANINGS)

    def at(self, rho: Any = None, *, population: str | None = None) -> OrdinalPosterior:
        """Return the same fit under another ``rho`` or ``population``, with no refit."""
        given = {"rho": rho, "population": population}
        settings = self._settings | {
            key: value for key, value in given.items() if value is not None
        }
        Rho.of(settings["rho"])
        check_option("population", settings["population"], POPULATIONS)
        return replace(self, _arguments=settings)

    def by_rho(self, values: Sequence[float]) -> pd.DataFrame:
        """Return rows (rho, estimand) for each of several values, with estimate, low and high."""
        return intervals_by_rho(values, self._under, self._settings["level"], ESTIMANDS)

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
        columns = pd.MultiIndex.from_product([["control", "treated"], self._categories])
        return pd.DataFrame(self._draws.margins().reshape(-1, len(columns)), columns=columns)

    @property
    def parameters(self) -> pd.DataFrame:
        """The draws of the cutpoints, of beta if they are shared, and of the covariates' slopes.

        Cutpoints are at the mean covariates, and a numeric slope is for one standard deviation.
        A higher latent score is worse.
        """
        draws, columns = self._draws, {}
        arms = ["control cut", "treated cut"] if self._effect is None else ["cut"]
        if self._effect is not None:
            columns["beta"] = self._effect
        for arm, name in enumerate(arms):
            columns |= {f"{name} {k}": cut for k, cut in enumerate(draws.cutpoints[:, arm].T, 1)}
        names = covariate_columns(draws.trial.covariates, len(draws.trial.arm))[1]
        return pd.DataFrame(
            columns | {f"b[{n}]": b for n, b in zip(names, draws.slopes.T, strict=True)}
        )

    def convergence(self) -> pd.DataFrame:
        """Return each parameter's R-hat and effective sample size, as r_hat and ess."""
        draws = self.parameters
        draws = draws.loc[:, draws.abs().median() < FAR]  # beyond these, nobody was seen
        return convergence(draws.to_numpy().reshape(CHAINS, -1, draws.shape[1]), list(draws))

    @cached_property
    def sharing_p_value(self) -> float:
        """A test of whether shared cutpoints fit. It is NaN with only two categories."""
        with one_thread():
            return sharing_p_value(self._trial, len(self._categories), self._draws.link)

    @property
    def counts(self) -> pd.DataFrame:
        """How many rows of each arm were complete, and how many lacked what."""
        return self._trial.counts().drop("no mediator")

    @property
    def notes(self) -> list[str]:
        """What to keep in mind when reading the shares, the most serious first."""
        rho = Rho.of(self._settings["rho"])
        is_exact = (
            self._settings["sampler"] == "fast"
            and self._effect is None
            and not self._draws.slopes.size
        )
        notes = [] if is_exact else unsettled(self.convergence())
        if self._effect is not None and self.sharing_p_value < POOR_SHARING:
            notes.append(
                f"Shared cutpoints fit poorly (p = {self.sharing_p_value:.2g}): the treatment does "
                'more than shift the scale. Pass cutpoints="by_arm".'
            )
        low, high = self._bounds.loc["gamma"]
        assumption = (
            "rho, how alike a person's two outcomes are, is an assumption that no data can check, "
            "as is the normal shape of their joint distribution. "
        ) + (
            "With two categories, the net benefit needs neither."
            if len(self._categories) == 2
            else f"Without them, the bounds on the net benefit are {low:z.2f} to {high:z.2f}."
        )
        if rho.high - rho.low < 0.9 or rho.prior is not None:
            assumption += " The intervals can be far off if rho is. The default, (0, 1), is safer."
        return [*notes, *reading.notes(self._trial), assumption]

    def table(self) -> pd.DataFrame:
        """Return the population's joint table, averaged over rho and over some hundreds of draws.

        Rows are the category if treated, and columns the category if not.
        """
        draws = self._draws
        cells = draws.grid[0].shape[1] * len(self._categories) ** 2
        some = slice(
            None, None, 1 + len(draws.cutpoints) // int(np.clip(TABLE_CELLS // cells, 40, 400))
        )
        rho = self._rho_values[:, some, None]
        tables = copula.joint_table(*draws.scores(some), rho).mean(axis=0)
        weights = draws.grid[1][some]
        return reading.joint(np.tensordot(weights, tables, 2) / len(weights), self._categories)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the net benefit, the helped and the harmed, over the sample's bounds."""
        return plot_shares(reading.as_shown(self._bounds), reading.as_shown(self.summary()), ax)

    def plot_arms(self, ax: Axes | None = None) -> Axes:
        """Draw the two arms' distributions, as the model has them."""
        fitted = reading.by_arm(self._draws.margins().mean(axis=0), self._categories)
        return plot_arms(fitted, self._settings["outcome"], ax)

    def plot_table(self, ax: Axes | None = None) -> Axes:
        """Draw the joint table."""
        return plot_joint(self.table(), ax)

    def plot_rho(self, ax: Any = None) -> list[Axes]:
        """Draw γ, τ and η against rho, over the sample's bounds. ``ax`` takes three axes."""
        values = np.linspace(min(Rho.of(self._settings["rho"]).low, 0), 1, 21)
        return plot_against_rho(
            self.by_rho(values.tolist()), TITLES, "share of people", ax, self._bounds
        )

    def plot_slopes(self, rho: float = 0.5, ax: Any = None) -> list[Axes]:
        """Draw how fast τ and η change with rho. ``ax`` takes two axes.

        The first panel runs over rho. The second holds it at ``rho``, and shifts the control arm's
        latent scores by other effects.
        """
        if not -1 < Rho.number(rho) < 1:
            raise ArgumentError(
                "The slopes can be infinite at rho = 1 or -1. Pass a value between."
            )
        control, treated = scipy.special.ndtri(
            self._draws.margins().mean(0).cumsum(1)[:, :-1].clip(1e-9, 1 - 1e-9)
        )
        values, effects = np.linspace(0, 0.95, 60), np.linspace(-3, 3, 121)
        along_rho = copula.slopes(control, treated, values)
        along_effect = copula.slopes(control[None], control - effects[:, None], rho)
        curves = (
            pd.DataFrame(*own, ESTIMANDS) for own in ((along_rho, values), (along_effect, effects))
        )
        return plot_slopes(next(curves), next(curves), rho, ax)

    def plot_trace(self, names: Sequence[str] | None = None, ax: Any = None) -> list[Axes]:
        """Draw the chains of some parameters, by default the two that mix worst."""
        draws = self.parameters
        names = (
            self.convergence()["ess"].nsmallest(2).index.tolist()
            if names is None
            else as_list(names)
        )
        for name in names:
            check_option("A name", name, list(draws))
        return plot_traces({name: draws[name].to_numpy().reshape(CHAINS, -1) for name in names}, ax)

    @property
    def _settings(self) -> dict[str, Any]:
        return self._arguments

    @property
    def _trial(self) -> Trial:
        return self._draws.trial

    @property
    def _categories(self) -> list[Any]:
        return list(self._settings["best_to_worst"])

    @property
    def _bounds(self) -> pd.DataFrame:
        counts = reading.count_outcomes(self._trial, len(self._categories))[0]
        bounds = sharp_bounds(*counts / counts.sum(axis=1, keepdims=True))
        return pd.DataFrame(bounds, ESTIMANDS, ["bound_low", "bound_high"])

    @cached_property
    def _rho_values(self) -> Floats:
        rng = np.random.default_rng([self.seed, 3])
        return Rho.of(self._settings["rho"]).values(len(self._draws.cutpoints), rng)

    @cached_property
    def _estimands(self) -> Floats:
        return self._under(self._rho_values)

    def _under(self, rho: Floats) -> Floats:
        with one_thread():
            if self._settings["population"] == "finite":
                return self._draws.finite_population(rho)
            return self._draws.super_population(rho)

    def describe(self) -> Description:
        trial, settings, summary = self._trial, self._settings, self.summary()
        names = ", ".join(str(covariate.name) for covariate in trial.covariates)
        cutpoints = "shared by the arms" if self._effect is not None else "for each arm"
        facts = [
            *reading.facts(trial, self._categories),
            f"Shares of {POPULATIONS[settings['population']]}, for {Rho.of(settings['rho'])}.",
            f"Ordered {settings['link']}, with cutpoints {cutpoints}"
            + (f", adjusted for {names}" if names else "")
            + f". {len(self._draws.cutpoints):,} draws, seed {self.seed}.",
        ]
        table = interval_table(reading.as_shown(summary), settings["level"])
        return Description(reading.verdict(trial, summary), facts, table, self.notes)
