"""What both results share. A display leads with γ, and sets the harmed beside the helped."""

from abc import abstractmethod
from typing import Any

import pandas as pd

from ..core.arrays import Floats
from ..core.checks import as_list
from ..core.messages import Note
from ..core.results import Description
from ..data.trial import ARMS, TrialResult
from ..plots.ordinal import plot_arms
from ..plots.theme import Axes

SHOWN = {
    "net benefit (gamma)": "The share helped, less the share harmed",
    "helped (eta)": "Better off if treated, chance included. Read it only beside the share harmed",
    "harmed (1 - tau)": "Worse off if treated, chance included",
}


def as_shown(summary: pd.DataFrame) -> pd.DataFrame:
    """Return rows for the net benefit, the helped and the harmed."""
    numbers = summary.drop(columns="meaning", errors="ignore")
    swapped = {"low": "high", "high": "low", "bound_low": "bound_high", "bound_high": "bound_low"}
    harmed = (1 - numbers.loc["tau"]).rename(swapped)
    shown = pd.DataFrame([numbers.loc["gamma"], numbers.loc["eta"], harmed])
    return shown.set_axis([*SHOWN]).assign(meaning=[*SHOWN.values()])


class OrdinalResult(TrialResult):
    @property
    def counts(self) -> pd.DataFrame:
        """How many rows of each arm were complete, and how many lacked what."""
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
        if not trial.is_complete.all():
            like = "their arm and covariates" if trial.covariates else "their arm"
            text = f"People without an outcome are taken to be like others with {like}."
            notes.append(Note(text, "missing", trial.outcome.name))
        return Description(title, [*trial.describe_rows(), outcome, *facts], table, notes)
