"""A trial as checked arrays: what every method starts from."""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints, Mask
from ..core.messages import Caution, Note, joined
from ..core.results import Result
from .settings import Settings
from .variables import Kind, Variable

ARMS = ("control", "treated")


@dataclass(frozen=True)
class Trial:
    """The rows of two arms that have their treatment and covariates.

    A mediator or the outcome may still be NaN, since such a row has something to tell.
    """

    treatment: Hashable
    arm_labels: tuple[Any, Any]  # control, treated
    arm: Ints  # 0 or 1
    mediators: tuple[Variable, ...]
    outcome: Variable
    covariates: tuple[Variable, ...]
    without_covariate: tuple[int, int] = (0, 0)  # rows left out, by arm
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
    def is_complete(self) -> Mask:
        return np.asarray(self.has_mediators & ~np.isnan(self.outcome.values))

    def arm_name(self, arm: int) -> str:
        return f"{ARMS[arm]} ({self.treatment} = {self.arm_labels[arm]})"

    def counts(self) -> pd.DataFrame:
        """Count each kind of row, by arm."""
        kinds = {
            "complete": self.is_complete,
            "no outcome": self.has_mediators & ~self.is_complete,
            "no mediator": ~self.has_mediators,
        }
        counts = {kind: np.bincount(self.arm[rows], minlength=2) for kind, rows in kinds.items()}
        counts["no covariate"] = np.array(self.without_covariate)
        return pd.DataFrame(counts, index=list(ARMS)).T

    def describe_resamples(self, n_resamples: int) -> str:
        units = "" if self.cluster is None else f" of {self.cluster.max() + 1:,} clusters"
        return f"{n_resamples:,} resamples{units}"

    def describe_rows(self, counts: pd.DataFrame | None = None) -> list[str]:
        """Say who was analysed and who was not. ``counts`` may tell more kinds of row apart."""
        control, treated = np.bincount(self.arm)
        counts = self.counts() if counts is None else counts

        def found(kind: str, wording: str) -> list[str]:
            control, treated = counts.loc[kind]
            if control + treated == 0:
                return []
            return [f"{control + treated:,} {wording} ({control:,} control, {treated:,} treated)"]

        wording = {"no outcome": "without the outcome", "no mediator": "without a mediator"}
        partial = [
            line
            for kind in counts.index[1:-1]
            for line in found(kind, wording.get(kind, f"with {kind}"))
        ]
        left_out = found("no covariate", "without a covariate")
        if self.without_treatment:
            left_out.append(f"{self.without_treatment:,} without a treatment")
        if self.in_other_arms:
            left_out.append(f"{self.in_other_arms:,} in other arms")

        lines = [
            f"{len(self.arm):,} rows used: {control:,} {self.arm_name(0)} "
            f"and {treated:,} {self.arm_name(1)}."
        ]
        if partial:
            lines.append(f"Used as far as they go, despite missing values: {'; '.join(partial)}.")
        if left_out:
            lines.append(f"Left out: {'; '.join(left_out)}.")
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
        """How many rows of each arm were complete, and how many lacked what."""
        return self._trial.counts()

    @property
    def notes(self) -> list[str]:
        """What to keep in mind when reading the result, the most serious first."""
        return [*self.describe().notes]

    @property
    def cautions(self) -> list[Caution]:
        """The notes on findings that make the result less certain than its intervals say."""
        return [note for note in self.notes if isinstance(note, Caution)]
