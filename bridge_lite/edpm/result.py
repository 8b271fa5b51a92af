"""What :func:`bridge_lite.bayes_mediate` returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.convergence import convergence, unsettled
from ..core.estimands import NATURAL_EFFECTS, PLAIN_NAMES
from ..core.messages import Note
from ..core.outliers import outlier_cautions
from ..core.results import Description, interval_table
from ..core.rho import Rho, intervals_by_rho, union_interval
from ..data.trial import TrialResult
from ..plots import posteriors
from ..plots.effects import plot_intervals
from ..plots.theme import Axes
from . import diagnostics
from .model import CHAINS, Model
from .propensity import Weights, dropout_model

if TYPE_CHECKING:
    from .correction import Effects
    from .mediation import MixtureSettings
    from .mixture import Mixture

REPLICAS = 20
# Each chain keeps a few dozen mixtures, so its R-hat is noisier than a long chain's.
MAX_R_HAT, MIN_EFFECTIVE = 1.05, 100
VERSIONS = {"corrected": True, "uncorrected": False}


@dataclass(frozen=True, eq=False, repr=False)
class MediationPosterior(TrialResult):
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

    _settings: MixtureSettings
    _model: Model
    _mixtures: list[Mixture]
    _weights: Weights
    _effects: Effects

    def summary(self, corrected: bool = True) -> pd.DataFrame:
        """Return rows NDE, NIE and TE, with columns estimate, low, high and meaning."""
        draws = self._effects.at(self._rho_values, corrected)
        table = union_interval(draws, self._settings.level, NATURAL_EFFECTS)
        name = self._settings.mediator
        meanings = [
            f"Direct: give the treatment, but keep each person's {name} as under control",
            f"Indirect: under treatment, move each person's {name} to its treated value",
            "Total: NDE + NIE",
        ]
        return table.assign(meaning=meanings)

    def at(self, rho: Any) -> MediationPosterior:
        """Return the same fit under another ``rho``, with no refit."""
        return replace(self, _settings=replace(self._settings, rho=rho))

    def by_rho(self, values: Sequence[float], corrected: bool = True) -> pd.DataFrame:
        """Return rows (rho, estimand) for each of several values, with estimate, low and high."""
        draws_at = partial(self._effects.at, corrected=corrected)
        return intervals_by_rho(values, draws_at, self._settings.level, NATURAL_EFFECTS)

    @property
    def draws(self) -> pd.DataFrame:
        """The draws, with columns (corrected or uncorrected, effect), indexed by their rho."""
        rho = self._rho_values
        tables = {
            name: pd.DataFrame(self._effects.at(rho, flag).reshape(-1, 3), columns=NATURAL_EFFECTS)
            for name, flag in VERSIONS.items()
        }
        index = np.repeat(rho, len(tables["corrected"]) // rho.size)
        return pd.concat(tables, axis=1).set_axis(pd.Index(index, name="rho"))

    def convergence(self) -> pd.DataFrame:
        """Return each effect's R-hat and effective sample size, corrected and not.

        They count one draw for each kept mixture, so the size is at most about ``n_draws``.
        """
        tables = {v: convergence(self._by_chain(c), NATURAL_EFFECTS) for v, c in VERSIONS.items()}
        return pd.concat(tables)

    @property
    def clusters(self) -> pd.DataFrame:
        """For each kept mixture, how many outer and inner clusters hold someone."""
        index = pd.MultiIndex.from_product([range(CHAINS), range(len(self._mixtures) // CHAINS)])
        counts = [mixture.occupied for mixture in self._mixtures]
        return pd.DataFrame(counts, index.set_names(["chain", "draw"]), ["outer", "inner"])

    @property
    def overlap(self) -> pd.Series:
        """The mean of the density ratio among the treated, which should be 1, and its extremes."""
        own = self._weights.complete[self._trial.arm == 1]
        return diagnostics.overlap(self._ratio, own, self._settings.ratio_cap)

    @property
    def counts(self) -> pd.DataFrame:
        """How many rows of each arm were complete, and how many had each kind of gap."""
        trial, counts = self._trial, self._trial.counts()
        for kind, own in zip(["no mediator", "no confounder"], trial.mediators[::-1], strict=False):
            counts.loc[kind] = np.bincount(trial.arm[own.gaps], minlength=2)
        return counts

    def replicas(self) -> pd.DataFrame:
        """Simulate the trial again from twenty of the mixtures, for the same people and arms.

        People drop out of a replica as they did from the trial, by chances that depend on their
        other values.
        """
        from .mixture import Arm

        model, rng, tables = self._model, np.random.default_rng(self.seed), {}
        blank, names = dropout_model(model, self._weights.order), [v.name for v in model.measured]
        for replica, i in enumerate(np.linspace(0, len(self._mixtures) - 1, REPLICAS, dtype=int)):
            new = Arm(self._mixtures[i], model.rows.columns[:-3], model.trial.arm).simulate(rng)
            new = blank(new, rng)[-len(names) :].T * model.scale + model.centre
            tables[replica] = pd.DataFrame(new, model.trial.arm, names)
        return pd.concat(tables, names=["replica", "arm"])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the corrected effects and their intervals."""
        return plot_intervals(self.summary(), self._axis_label, ax)

    def plot_posteriors(self, ax: Any = None) -> list[Axes]:
        """Draw each effect's posterior before and after the correction. ``ax`` takes three axes."""
        return posteriors.plot_posteriors(self.draws, self._axis_label, ax)

    def plot_rho(self, ax: Any = None) -> list[Axes]:
        """Draw the corrected NDE and NIE against rho. ``ax`` takes two axes."""
        values = np.linspace(min(Rho.of(self._settings.rho).low, 0), 1, 21)
        titles = {label: PLAIN_NAMES[label] for label in NATURAL_EFFECTS[:2]}
        return posteriors.plot_against_rho(
            self.by_rho(values.tolist()), titles, self._axis_label, ax
        )

    def plot_trace(self, ax: Any = None) -> list[Axes]:
        """Draw the chains of the uncorrected effects and of the clusters. ``ax`` takes four."""
        effects = self._by_chain(corrected=False)
        traces = {f"{e}, uncorrected": effects[..., i] for i, e in enumerate(NATURAL_EFFECTS[:2])}
        for level, counts in self.clusters.items():
            traces[f"{level} clusters in use"] = counts.to_numpy().reshape(CHAINS, -1)
        return posteriors.plot_traces(traces, ax)

    def plot_predictive(self, ax: Any = None) -> list[Axes]:
        """Draw each arm's data over its replicas. ``ax`` takes one axes for each variable."""
        seen = pd.DataFrame({v.name: v.values for v in self._model.measured}, self._trial.arm)
        return posteriors.plot_predictive(seen, self.replicas(), ax)

    def plot_overlap(self, ax: Any = None) -> list[Axes]:
        """Draw the mediator in each arm, and the treated rows' weights. ``ax`` takes two axes."""
        trial = self._trial
        mediator = pd.Series(trial.mediators[-1].values, trial.arm, name=trial.mediators[-1].name)
        ratio = np.where(self._weights.complete[trial.arm == 1] > 0, self._ratio, np.nan)
        return posteriors.plot_ratio(mediator, ratio, self._settings.ratio_cap, ax)

    @property
    def _axis_label(self) -> str:
        return f"effect on {self._trial.outcome.name}"

    @property
    def _rho_values(self) -> Floats:
        rho = Rho.of(self._settings.rho if self._model.has_confounder else 0)
        return rho.values(
            self._effects.corrected[0, ..., 0].size, np.random.default_rng([self.seed, 2])
        )

    @property
    def _ratio(self) -> Floats:
        return self._effects.ratio_at(self._rho_values.mean())

    def _by_chain(self, corrected: bool) -> Floats:
        draws = self._effects.at(self._rho_values.mean(keepdims=True), corrected)
        return draws.reshape(CHAINS, -1, *self._effects.corrected.shape[2:])[:, :, 0]

    def describe(self) -> Description:
        trial, settings, model = self._trial, self._settings, self._model
        mixing, kind = self.convergence(), "an enriched Dirichlet process mixture"
        units = "took rows as independent"
        if trial.cluster is not None:
            units = f"weighted {trial.cluster.max() + 1:,} clusters, with a small-sample allowance"
        methods = {
            "model": f"We fitted {kind if max(settings.components) > 1 else 'linear regressions'}, "
            f"{trial.adjustment}, and gave each posterior draw a one-step correction by the "
            f"influence function (Zhang and Daniels 2026). The correction {units}.",
            "sampling": f"We ran {CHAINS} chains of {settings.n_sweeps:,} sweeps from seed "
            f"{self.seed}, and kept {len(self._mixtures):,} draws. The effects' largest R-hat was "
            f"{mixing['r_hat'].max():.2f}, and their smallest effective sample size "
            f"{mixing['ess'].min():,.0f}, before or after the correction.",
        }
        if model.has_confounder:
            methods["rho"] = (
                f"The post-treatment confounder was {settings.post_treatment}. A Gaussian copula "
                "with correlation rho joined each person's values of it in the two arms. "
                f"The intervals were for {Rho.of(settings.rho)}."
            )
        facts = [*trial.describe_rows(self.counts), *diagnostics.missingness(model, self._weights)]
        sticks = np.mean([mixture.last_sticks for mixture in self._mixtures], axis=0)
        notes = unsettled(mixing, "n_sweeps and n_draws", MAX_R_HAT, MIN_EFFECTIVE)
        notes += diagnostics.overlap_cautions(model, self._weights, self.overlap)
        for variable in model.measured:
            notes += outlier_cautions(variable.name, variable.values, "sways every effect")
        notes += diagnostics.truncation_cautions(sticks, settings.components)
        return Description(
            f"Natural effects of {trial.treatment} on {settings.outcome}, "
            f"through {settings.mediator}",
            [*facts, *map(Note, methods.values(), methods)],
            interval_table(self.summary(), settings.level),
            [*notes, *trial.notes, *diagnostics.assumptions(model)],
        )
