"""Plain words for a result: what each row means, and what should change its reading."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.outliers import outlier_cautions
from ..data.trial import ARMS, Trial
from ..data.variables import Variable

# Two normal arms reach this when their means lie about 1.7 standard deviations apart.
POOR_OVERLAP = 0.25
FAR_BEYOND = 2  # times the other arm's range
FEW_EVENTS = 10

ASSUMPTION = (
    "The split into direct and indirect assumes that nothing besides the treatment and the "
    "covariates affects both a mediator and the outcome. Randomisation does not ensure that."
)


def meanings(trial: Trial) -> list[str]:
    names = [mediator.name for mediator in trial.mediators]
    if len(names) == 1:
        moved, each = names[0], ["Equal to the JIIE, since there is only one mediator"]
    else:
        moved = "the mediators"
        each = [f"Through {n} alone; zero if it acts only through another mediator" for n in names]
    return [
        f"Direct: give the treatment, but keep {moved} as under control",
        f"Indirect: withhold the treatment, but move {moved} as under treatment",
        "The extra effect when the direct and the indirect change come together",
        "Total: IDE + JIIE + interaction",
        *each,
    ]


def cautions(trial: Trial, binary: bool) -> list[str]:
    """Findings in the data that make the effects less trustworthy than their intervals say."""
    found = [
        note
        for mediator in trial.mediators
        for arm in (0, 1)
        for note in _extrapolation(trial, mediator, arm)
    ]
    found += outlier_cautions(trial.outcome.name, trial.outcome.values, "sways every effect")
    for arm in (0, 1) if binary else ():
        outcome = trial.outcome.values[trial.is_complete & (trial.arm == arm)]
        n_rarer = min(np.sum(outcome == outcome[0]), np.sum(outcome != outcome[0]))
        if n_rarer < FEW_EVENTS:
            found.append(
                f"Few events: only {n_rarer} of {trial.arm_name(arm)} have the rarer outcome, "
                "so the intervals may be too narrow."
            )
    return found


def share_outside(trial: Trial, mediator: Variable, arm: int) -> float:
    """The share of one arm that lies outside the middle 98% of the other."""
    fitted_on, needed_at = _fitted_and_needed(trial, mediator, arm)
    low = np.quantile(fitted_on, 0.01, method="lower")
    high = np.quantile(fitted_on, 0.99, method="higher")
    return float(np.mean((needed_at < low) | (needed_at > high)))


def _fitted_and_needed(trial: Trial, mediator: Variable, arm: int) -> tuple[Floats, Floats]:
    fitted_on = mediator.values[trial.is_complete & (trial.arm == 1 - arm)]
    return fitted_on, mediator.values[trial.has_mediators & (trial.arm == arm)]


def _extrapolation(trial: Trial, mediator: Variable, arm: int) -> Iterator[str]:
    """One arm's curve is read at the other arm's values. Say so if it has no data there."""
    fitted_on, needed_at = _fitted_and_needed(trial, mediator, arm)
    name = ARMS[arm]
    so = f"so the {('IDE', 'JIIE')[arm]} and the rest of the split rest on extrapolation."

    beyond = np.maximum(fitted_on.min() - needed_at, needed_at - fitted_on.max())
    if beyond.max() > FAR_BEYOND * np.ptp(fitted_on):
        yield (
            f"Extreme value: {mediator.name} reaches {needed_at[beyond.argmax()]:g} in the {name} "
            f"arm, far outside the other arm's {fitted_on.min():g} to {fitted_on.max():g}, {so} "
            "Check that the value is right."
        )
    if (outside := share_outside(trial, mediator, arm)) > POOR_OVERLAP:
        yield (
            f"Poor overlap: {outside:.0%} of the {name} arm have values of {mediator.name} that "
            f"are rare or absent in the other arm, {so}"
        )


def proportion_mediated(summary: pd.DataFrame) -> tuple[float | None, str]:
    """Return JIIE / TE where that is a share of something, and a sentence either way."""
    total, estimate = summary.loc["TE"], summary["estimate"]
    none = "No proportion mediated is given, because"
    if total["low"] <= 0 <= total["high"]:
        return None, f"{none} the total effect's interval includes zero."
    direct, indirect = estimate[["IDE", "JIIE"]] / total["estimate"]
    if min(direct, indirect) < 0 or indirect > 1:
        return None, f"{none} the parts of the total effect have opposite signs."
    return float(indirect), f"The proportion mediated (JIIE / TE) is estimated at {indirect:.0%}."
