"""What both results share. A display leads with γ, and sets the harmed beside the helped."""

from abc import abstractmethod
from typing import Any

import pandas as pd

from ..core.arrays import Floats
from ..core.checks import as_list
from ..core.estimands import ARMS
from ..core.messages import Note, joined
from ..core.results import Description
from ..data.trial import TrialResult
from ..plots.ordinal import plot_arms
from ..plots.theme import Axes
from .design import needs_resampling

SHOWN = {
    "net benefit (gamma)": "The share helped, less the share harmed",
    "helped (eta)": "Better off if treated, chance included. Read it only beside the share harmed",
    "harmed (1 - tau)": "Worse off if treated, chance included",
}


def as_shown(summary: pd.DataFrame) -> pd.DataFrame:
    """Return rows for the net benefit, the helped and the harmed."""
    numbers = summary.drop(columns="meaning", errors="ignore")
    swapped = {"low": "high", "high": "low", "bound_low": "bound_high", "bound_high": "bound_low"}
    # A share of 1e-9 is only what is left of an integral.
    helped, harmed = numbers.loc["eta"].round(4), (1 - numbers.loc["tau"]).rename(swapped).round(4)
    shown = pd.DataFrame([numbers.loc["gamma"], helped, harmed])
    return shown.set_axis([*SHOWN]).assign(meaning=[*SHOWN.values()])


class OrdinalResult(TrialResult):
    @property
    def counts(self) -> pd.DataFrame:
        """How many rows of each arm were complete, and how many had each kind of gap."""
        return self._trial.counts().drop("no mediator")

    def plot_arms(self, ax: Axes | None = None) -> Axes:
        """Draw the two arms' distributions, adjusted for any covariates."""
        return plot_arms(self._by_arm(), self._trial.outcome.name, ax)

    @abstractmethod
    def _margins(self) -> Floats:
        """Return the shares [arm, category]."""

    @property
    def _categories(self) -> list[Any]:
        return as_list(self._settings.best_to_worst)

    def _by_arm(self) -> pd.DataFrame:
        return pd.DataFrame(self._margins(), list(ARMS), self._categories)

    def _joint(self, table: Floats) -> pd.DataFrame:
        named = pd.DataFrame(table, self._categories, self._categories)
        return named.rename_axis(index="if treated", columns="if control")

    def _sampling(self, n_resamples: int) -> str:
        resamples = f"rested on {self._trial.describe_resamples(n_resamples)}"
        independent = ["took rows as independent"] * (self._trial.cluster is None)
        return joined([resamples] * needs_resampling(self._trial) + independent)

    def _described(
        self, facts: list[Note], table: list[list[str]], notes: list[str]
    ) -> Description:
        """Add the verdict, and what is to be said of the trial."""
        trial, (best, *_, worst) = self._trial, self._categories
        low, high = self.summary().loc["gamma", ["low", "high"]]
        treatment = f"the treatment ({trial.treatment} = {trial.arm_labels[1]})"
        found = "helped than harmed" if low > 0 else "harmed than helped"
        title = f"More people are {found} by {treatment}"
        if low <= 0 <= high:
            title = f"No verdict on whether {treatment} helps or harms the larger share"
        scale = f"{len(self._categories)} categories, from {best} (best) to {worst} (worst)"
        outcome = Note(f"The outcome, {trial.outcome.name}, had {scale}.", "outcome")
        notes = [*notes, *trial.notes]
        if trial.outcome.gaps.any():
            like = "their arm and covariates" if trial.covariates else "their arm"
            text = f"People without an outcome are taken to be like others with {like}."
            notes.append(Note(text, "missing", trial.outcome.name))
        if not trial.has_covariates.all():
            text = (
                "Rows with every covariate were weighted to stand for those without. That assumes "
                "that a gap depends only on what was seen, the outcome included."
            )
            notes.append(Note(text, "missing", "covariates"))
        return Description(title, [*trial.describe_rows(), outcome, *facts], table, notes)
