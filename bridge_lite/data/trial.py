"""A trial as checked arrays: what every method starts from."""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints, Mask
from ..core.estimands import ARMS
from ..core.messages import Caution, Note, joined
from ..core.results import Result
from .settings import Settings
from .variables import Kind, Variable


@dataclass(frozen=True)
class Trial:
    """The rows of two arms. A mediator or the outcome may be NaN, and a covariate filled in."""

    treatment: Hashable
    arm_labels: tuple[Any, Any]  # control, treated
    arm: Ints  # 0 or 1
    mediators: tuple[Variable, ...]
    outcome: Variable
    covariates: tuple[Variable, ...]
    without_subgroup: int = 0
    without_treatment: int = 0
    in_other_arms: int = 0
    cluster: Ints | None = None  # numbered from 0
    subgroup: Variable | None = None
    notes: tuple[str, ...] = ()

    @property
    def assignment(self) -> Variable:
        return Variable(self.treatment, self.arm.astype(float), kind=Kind.BINARY)

    @property
    def mediator_values(self) -> Floats:
        return np.reshape([mediator.values for mediator in self.mediators], (-1, len(self.arm))).T

    @property
    def has_mediators(self) -> Mask:
        return np.asarray(~np.isnan(self.mediator_values).any(axis=1))

    @property
    def has_covariates(self) -> Mask:
        """Whose covariates were all seen, or filled with values to be trusted."""
        return np.all([v.is_known for v in (self.assignment, *self.covariates)], axis=0)

    @property
    def is_complete(self) -> Mask:
        return np.asarray(self.has_mediators & self.has_covariates & self.outcome.is_known)

    @property
    def has_no_gap(self) -> Mask:
        """The complete rows in which nothing was filled in."""
        return ~np.any([v.gaps for v in (self.outcome, *self.mediators, *self.covariates)], axis=0)

    def arm_name(self, arm: int) -> str:
        return f"{ARMS[arm]} ({self.treatment} = {self.arm_labels[arm]})"

    def counts(self) -> pd.DataFrame:
        """Count the rows that lack nothing, and each kind of gap, by arm."""
        gaps = {
            "no outcome": self.outcome.gaps,
            "no mediator": ~self.has_mediators,
            "no covariate": np.any([v.gaps for v in (self.assignment, *self.covariates)], axis=0),
        }
        kinds = {"complete": self.has_no_gap} | gaps
        counts = {kind: np.bincount(self.arm[rows], minlength=2) for kind, rows in kinds.items()}
        return pd.DataFrame(counts, index=list(ARMS)).T

    def describe_resamples(self, n_resamples: int) -> str:
        units = "" if self.cluster is None else f" of {self.cluster.max() + 1:,} clusters"
        return f"{n_resamples:,} resamples{units}"

    def describe_rows(self, counts: pd.DataFrame | None = None) -> list[str]:
        """Say who was analysed and who was not. ``counts`` may tell more kinds of gap apart."""
        (control, treated), counts = (
            np.bincount(self.arm),
            self.counts() if counts is None else counts,
        )
        wording = {
            "no outcome": "the outcome",
            "no mediator": "a mediator",
            "no covariate": "a covariate",
        }
        gaps = [
            f"{a + b:,} without {wording.get(kind, kind[3:])} ({a:,} control, {b:,} treated)"
            for kind, a, b in counts.drop("complete").itertuples()
            if a + b
        ]
        left_out = {
            "without a treatment": self.without_treatment,
            "without a subgroup": self.without_subgroup,
            "in other arms": self.in_other_arms,
        }
        lines = [
            f"{len(self.arm):,} rows used: {control:,} {self.arm_name(0)} "
            f"and {treated:,} {self.arm_name(1)}."
        ]
        if gaps:
            lines.append(f"Used as far as they go, despite missing values: {'; '.join(gaps)}.")
        if others := "; ".join(f"{n:,} {why}" for why, n in left_out.items() if n):
            lines.append(f"Left out: {others}.")
        return [Note(line, "participants") for line in lines]

    @property
    def adjustment(self) -> str:
        names = [
            f"{c.name} ({len(c.levels)} levels)" if c.levels else c.name for c in self.covariates
        ]
        return f"adjusted for {joined(names)}" if names else "with no covariates"


@dataclass(frozen=True, eq=False, repr=False)
class TrialResult(Result):
    """What the analysis of a trial returns. A subclass narrows the type of ``_settings``."""

    _trial: Trial
    _settings: Settings

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that give this result again, passed after the data as ``**settings``."""
        return deepcopy(self._settings.arguments())

    @property
    def seed(self) -> int:
        """The seed of the resamples, also when ``rng`` was None or a Generator."""
        return self._settings.rng

    @property
    def contrast(self) -> str:
        """The two arms, as in "arm = drug with arm = placebo"."""
        control, treated = (f"{x:g}" if isinstance(x, float) else x for x in self._trial.arm_labels)
        return f"{self._trial.treatment} = {treated} with {self._trial.treatment} = {control}"

    @property
    def counts(self) -> pd.DataFrame:
        """How many rows of each arm were complete, and how many had each kind of gap."""
        return self._trial.counts()

    @property
    def notes(self) -> list[str]:
        """What to keep in mind when reading the result, the most serious first."""
        return [*self.describe().notes]

    @property
    def cautions(self) -> list[Caution]:
        """The notes on findings that make the result less certain than its intervals say."""
        return self.describe().cautions
