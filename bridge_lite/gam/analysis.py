"""A checked trial with its settings: all that is needed to fit it, or to fit it again otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Mask
from ..core.checks import check_count
from ..core.effects import effect_labels
from ..core.messages import DataError, listing
from ..core.row_weights import Resampler
from ..core.running import one_thread, progress
from ..data.redundancy import Redundancy
from ..data.trial import Trial
from . import reading
from .balancing import adjustment_columns
from .estimator import MEMORY_CELLS, Bootstrap, Estimator
from .reml import Fit

MIN_BASIS, MAX_BASIS = 4, 40


@dataclass(frozen=True)
class Analysis:
    """A subgroup's ``rows`` are its part of the whole trial, whose resamples it shares."""

    trial: Trial
    settings: dict[str, Any]
    resampler: Resampler
    rows: Mask | None = None
    subgroup: Any = None

    @classmethod
    def of(cls, trial: Trial, settings: dict[str, Any]) -> "Analysis":
        return cls(trial, settings, Resampler(trial.arm, trial.cluster))

    def changed(self, **settings: Any) -> "Analysis":
        return replace(self, settings=self.settings | settings)

    @property
    def mediators(self) -> Floats:
        return np.column_stack([mediator.values for mediator in self.trial.mediators])

    @property
    def covariates(self) -> list[Floats]:
        return [c.indicators() if c.levels else c.values for c in self.trial.covariates]

    @property
    def labels(self) -> list[str]:
        return effect_labels(self.settings["mediators"])

    def interval(
        self, estimate: Floats, resampled: Floats, jackknifed: Floats
    ) -> tuple[Floats, Floats, Mask]:
        return self._own_resampler.interval(estimate, resampled, jackknifed, self.settings["level"])

    @property
    def level(self) -> float:
        """The level to ask of the resamples."""
        return self._own_resampler.widened(self.settings["level"])

    @cached_property
    def _own_resampler(self) -> Resampler:
        return Resampler(self.trial.arm, self.trial.cluster)

    def estimator(self, mediators: Floats | None = None, like: Fit | None = None) -> Estimator:
        settings = self.settings
        if settings["model"] != "additive":
            _check_slopes_by_arm(self.trial)
        position = settings["mediators"].index
        return Estimator(
            self.trial.arm,
            self.mediators if mediators is None else mediators,
            self.trial.outcome.values,
            self.covariates,
            pairs=[(position(a), position(b)) for a, b in settings["pairs"]],
            like=like,
            **{key: settings[key] for key in ("model", "basis_size", "three_way")},
        )

    def weights(self, batch: int) -> tuple[Iterator[Floats], Iterator[Floats]]:
        """Return the jackknife's weights and the bootstrap's: the same each time, read in order."""
        rng, n_resamples = np.random.default_rng(self.settings["rng"]), self.settings["n_resamples"]
        if self.rows is not None:
            batch = min(batch, MEMORY_CELLS // len(self.rows))
        resamples = self.resampler.bootstrap(n_resamples, batch, rng)
        return (
            map(self._own_rows, self.resampler.jackknife(batch, rng)),
            map(self._own_rows, progress(resamples, n_resamples, "Resampling", len)),
        )

    def bootstrap(self) -> Bootstrap:
        with one_thread():
            estimator = self.estimator()
            return estimator.bootstrap(*self.weights(estimator.batch), self.interval)

    def without_baseline(self, values: Floats, rows: Mask, keep: int | None = None) -> Floats:
        """Remove from some rows what the arm and covariates explain, but for one to ``keep``."""
        covariates = [c for position, c in enumerate(self.covariates) if position != keep]
        size = 2 if self.settings["model"] == "linear" else self.settings["basis_size"]
        adjusters = adjustment_columns(covariates, len(rows), size)[0]
        design = np.column_stack([self.trial.arm, adjusters])[rows]
        return values[rows] - design @ np.linalg.lstsq(design, values[rows], rcond=None)[0]

    def table(self, estimate: Floats, low: Floats, high: Floats) -> pd.DataFrame:
        columns = {"estimate": estimate, "low": low, "high": high}
        return pd.DataFrame(columns | {"meaning": reading.meanings(self.trial)}, index=self.labels)

    def _own_rows(self, weights: Floats) -> Floats:
        return weights if self.rows is None else weights[:, self.rows]


def check_basis_size(size: int) -> None:
    advice = 'For straight lines, pass model="linear".'
    check_count("basis_size", size, MIN_BASIS, MAX_BASIS, advice)


def _check_slopes_by_arm(trial: Trial) -> None:
    """A mediator that is stuck in one arm has no slope there, and any answer would be arbitrary."""
    names = [mediator.name for mediator in trial.mediators]
    for arm in (0, 1):
        within = Redundancy(trial.mediators, trial.is_complete & (trial.arm == arm))
        if stuck := within.most_redundant(names, among=names):
            name, sources = stuck
            how = f"can be computed from {listing(sources)}" if sources else "has only one value"
            raise DataError(
                f"The mediator {name!r} {how} in the arm {trial.arm_name(arm)}, so the data cannot "
                "say what it does there. To assume that it acts alike in both arms, pass "
                'model="additive".'
            )
