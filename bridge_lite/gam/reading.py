"""Plain words for a result: what each row means, and what should change its reading."""

import numpy as np
import pandas as pd

from ..data.trial import Trial

# Two normal arms reach this when their means lie about 1.7 standard deviations apart.
POOR_OVERLAP = 0.25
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
        f"Indirect: withhold the treatment, but move {moved} as it would",
        "The extra effect when the direct and the indirect change come together",
        "Total: IDE + JIIE + interaction",
        *each,
    ]


def cautions(trial: Trial, binary: bool) -> list[str]:
    """Findings in the data that make the effects less trustworthy than their intervals say."""
    found = []
    for mediator in trial.mediators:
        for arm in (0, 1):
            fitted_on = mediator.values[trial.is_complete & (trial.arm == 1 - arm)]
            needed_at = mediator.values[trial.has_mediators & (trial.arm == arm)]
            low = np.quantile(fitted_on, 0.01, method="lower")
            high = np.quantile(fitted_on, 0.99, method="higher")
            outside = np.mean((needed_at < low) | (needed_at > high))
            if outside > POOR_OVERLAP:
                found.append(
                    f"Poor overlap: {outside:.0%} of the {('control', 'treated')[arm]} arm have "
                    f"values of {mediator.name} that are rare or absent in the other arm, so the "
                    f"{('IDE', 'JIIE')[arm]} and the rest of the split rest on extrapolation."
                )
    for arm in (0, 1) if binary else ():
        outcome = trial.outcome.values[trial.is_complete & (trial.arm == arm)]
        n_rarer = min(np.sum(outcome == outcome[0]), np.sum(outcome != outcome[0]))
        if n_rarer < FEW_EVENTS:
            found.append(
                f"Few events: only {n_rarer} of {trial.arm_name(arm)} have the rarer outcome, "
                "so the intervals may be too narrow."
            )
    return found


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
