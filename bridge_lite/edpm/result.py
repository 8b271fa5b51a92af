"""What :func:`bridge_lite.bayes_mediate` returns."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.convergence import convergence, unsettled
from ..core.estimands import NATURAL_EFFECTS, PLAIN_NAMES
from ..core.results import Description, Result, interval_table
from ..core.rho import Rho, intervals_by_rho, union_interval
from ..data.trial import Trial
from ..plots.effects import plot_intervals
from ..plots.posteriors import (
    plot_against_rho,
    plot_posteriors,
    plot_predictive,
    plot_ratio,
    plot_traces,
)
from ..plots.theme import Axes
from . import reading
from .effects import Effects
from .model import Model

if TYPE_CHECKING:
    from .chains import Chains
    from .weights import Weights

CHAINS, REPLICAS = 4, 20
# Each chain keeps a few dozen mixtures, so its R-hat is noisier than a long chain's.
MAX_R_HAT, MIN_EFFECTIVE = 1.1, 30
VERSIONS = {"corrected": True, "uncorrected": False}


@dataclass(frozen=True, eq=False, repr=False)
class MediationPosterior(Result):
    """What :func:`bayes_mediate` found. Print it, or end a notebook cell with it, to read it.

    A result cannot be changed. It can be pickled, and holds the analysed columns. Diagnostics that
    need one value of rho take the middle of its range, or its prior's mean.

    :func:`bayes_mediate` defines the effects.

    Examples
    --------
    >>> import bridge_lite as bl
    >>> trial = bl.simulate.weight_loss(n=200, rng=1)
    >>> post = bl.bayes_mediate(trial.data, **trial.model.roles, n_sweeps=200, rng=1)
    >>> post.at(rho=0.5).summary().index.tolist()
    ['NDE', 'NIE', 'TE']
    """

    _model: Model
    _chains: Chains
    _weights: Weights
    _effects: Effects
    _arguments: dict[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        return deepcopy(self._settings)

    @property
    def seed(self) -> int:
        return int(self._settings["rng"])

    def summary(self, corrected: bool = True) -> pd.DataFrame:
        """Return rows NDE, NIE and TE, with columns estimate, low, high and meaning."""
        draws = self._effects.at(self._rho_values, corrected)
        table = union_interval(draws, self._settings["level"], NATURAL_EFFECTS)
        return table.assign(meaning=reading.meanings(self._model))

    def at(self, rho: Any) -> MediationPosterior:
        """Return the same fit under another ``rho``, with no refit."""
        Rho.of(rho)
        return replace(self, _arguments=self._settings | {"rho": rho})

    def by_rho(self, values: Sequence[float], corrected: bool = True) -> pd.DataFrame:
        """Return rows (rho, estimand) for each of several values, with estimate, low and high."""
        draws_at = partial(self._effects.at, corrected=corrected)
        return intervals_by_rho(values, draws_at, self._settings["level"], NATURAL_EFFECTS)

    @property
    def draws(self) -> pd.DataFrame:
        """The draws, with columns (corrected or uncorrected, effect), indexed by their rho."""
        rho = self._rho_values
        tables = {
            name: pd.DataFrame(self._effects.at(rho, flag).reshape(-1, 3), columns=NATURAL_EFFECTS)
            for name, flag in VERSIONS.items()
        }
        index = pd.Index(np.broadcast_to(rho, (len(rho), self._n_draws)).ravel(), name="rho")
        return pd.concat(tables, axis=1).set_axis(index)

    def convergence(self) -> pd.DataFrame:
        """Return each effect's R-hat and effective sample size, corrected and not.

        They count one draw for each kept mixture, so the size is at most about ``n_draws``.
        """
        return pd.concat(
            {
                name: convergence(self._by_chain(flag), NATURAL_EFFECTS)
                for name, flag in VERSIONS.items()
            }
        )

    @property
    def clusters(self) -> pd.DataFrame:
        """For each kept mixture, how many outer and inner clusters hold someone."""
        index = pd.MultiIndex.from_product(
            [range(CHAINS), range(len(self._chains.occupied) // CHAINS)], names=["chain", "draw"]
        )
        return pd.DataFrame(self._chains.occupied, index, ["outer", "inner"], copy=True)

    @property
    def overlap(self) -> pd.Series:
        """The mean of the density ratio among the treated, which should be 1, and its extremes."""
        ratio = self._effects.ratio_at(self._typical_rho)
        return reading.overlap(self._model, ratio, self._weights, self._settings["ratio_cap"])

    @property
    def counts(self) -> pd.DataFrame:
        """How many rows of each arm were complete, and how many lacked what."""
        return reading.patterns(self._model)

    @property
    def notes(self) -> list[str]:
        """What to keep in mind when reading the effects, the most serious first."""
        assumptions = reading.assumptions(self._model, self._weights)
        return [*self.cautions, *self._trial.notes, *assumptions]

    @property
    def cautions(self) -> list[str]:
        """The notes on findings that make the effects less certain than their intervals say."""
        model, weights, sticks = self._model, self._weights, self._chains.last_sticks.mean(axis=0)
        mixing = self.convergence().loc["corrected"]
        return [
            *unsettled(mixing, "n_sweeps and n_draws", MAX_R_HAT, MIN_EFFECTIVE),
            *reading.cautions(model, weights, self.overlap, sticks, self._settings["clusters"]),
        ]

    def replicas(self) -> pd.DataFrame:
        """Simulate the trial again from twenty of the mixtures, for the same people and arms.

        People drop out of a replica as they did from the trial, by chances that depend on their
        earlier values.
        """
        from .replicas import invent_trials

        mixtures, rng = self._chains.mixtures, np.random.default_rng(self.seed)
        some = [mixtures[i] for i in np.linspace(0, len(mixtures) - 1, REPLICAS).astype(int)]
        return invent_trials(self._model, some, self._weights.order, rng)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the corrected effects and their intervals."""
        return plot_intervals(self.summary(), self._axis_label, ax)

    def plot_posteriors(self, ax: Any = None) -> list[Axes]:
        """Draw each effect's posterior before and after the correction. ``ax`` takes three axes."""
        return plot_posteriors(self.draws, self._axis_label, ax)

    def plot_rho(self, ax: Any = None) -> list[Axes]:
        """Draw the corrected NDE and NIE against rho. ``ax`` takes two axes."""
        values = np.linspace(min(Rho.of(self._settings["rho"]).low, 0), 1, 21)
        titles = {label: PLAIN_NAMES[label] for label in NATURAL_EFFECTS[:2]}
        return plot_against_rho(self.by_rho(values.tolist()), titles, self._axis_label, ax)

    def plot_trace(self, ax: Any = None) -> list[Axes]:
        """Draw the chains of the uncorrected effects and of the clusters. ``ax`` takes four."""
        effects = self._by_chain(corrected=False)
        traces = {f"{e}, uncorrected": effects[..., i] for i, e in enumerate(NATURAL_EFFECTS[:2])}
        for level, counts in self.clusters.items():
            traces[f"{level} clusters in use"] = counts.to_numpy().reshape(CHAINS, -1)
        return plot_traces(traces, ax)

    def plot_predictive(self, ax: Any = None) -> list[Axes]:
        """Draw each arm's data over its replicas. ``ax`` takes one axes for each variable."""
        model = self._model
        seen = pd.DataFrame({variable.name: variable.values for variable in model.measured})
        return plot_predictive(seen.set_axis(model.trial.arm), self.replicas(), ax)

    def plot_overlap(self, ax: Any = None) -> list[Axes]:
        """Draw the mediator in each arm, and the treated rows' weights. ``ax`` takes two axes."""
        trial = self._trial
        mediator = pd.Series(trial.mediators[-1].values, trial.arm, name=trial.mediators[-1].name)
        ratio = self._effects.ratio_at(self._typical_rho)
        ratio = np.where(self._weights.reached[2, trial.arm == 1], ratio, np.nan)
        return plot_ratio(mediator, ratio, self._settings["ratio_cap"], ax)

    @property
    def _settings(self) -> dict[str, Any]:
        return self._arguments

    @property
    def _trial(self) -> Trial:
        return self._model.trial

    @property
    def _axis_label(self) -> str:
        return f"effect on {self._trial.outcome.name}"

    @property
    def _n_draws(self) -> int:
        return self._effects.corrected[0, ..., 0].size

    @property
    def _rho_values(self) -> Floats:
        rho = Rho.of(self._settings["rho"] if self._model.has_confounder else 0)
        return rho.values(self._n_draws, np.random.default_rng([self.seed, 2]))

    @property
    def _typical_rho(self) -> float:
        return float(self._rho_values.mean())

    def _by_chain(self, corrected: bool) -> Floats:
        draws = self._effects.at(np.array([[self._typical_rho]]), corrected)
        return draws.reshape(CHAINS, -1, *self._effects.corrected.shape[2:])[:, :, 0]

    def describe(self) -> Description:
        trial, settings = self._trial, self._settings
        names = ", ".join(str(covariate.name) for covariate in trial.covariates)
        facts = trial.describe_rows(self.counts)
        if self._model.has_confounder:
            confounder = settings["post_treatment"]
            facts.append(f"Post-treatment confounder: {confounder}, for {Rho.of(settings['rho'])}.")
        facts.append(
            "Enriched Dirichlet process mixture with the one-step correction"
            + (f", adjusted for {names}" if names else "")
            + f". {CHAINS} chains of {settings['n_sweeps']:,} sweeps, seed {self.seed}."
        )
        title = (
            f"Natural effects of {trial.treatment} on {trial.outcome.name}, "
            f"through {settings['mediator']}"
        )
        table = interval_table(self.summary(), settings["level"])
        return Description(title, facts, table, self.notes)
