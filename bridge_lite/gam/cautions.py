"""What in the data should change how the effects are read."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats
from ..core.estimands import ARMS, AVERAGE_DIRECT, AVERAGE_INDIRECT, DIRECT, INDIRECT, TOTAL
from ..core.messages import Caution, Note, joined
from ..core.outliers import outlier_cautions, winsorise
from ..data.trial import Trial
from ..data.variables import Kind, Variable

# Two normal arms reach this when their means lie about 1.7 standard deviations apart.
POOR_OVERLAP = 0.25
FAR_BEYOND = 2  # times the other arm's range
FEW_EVENTS = 10
UNMATCHED = 0.05  # of the incomplete rows that have an outcome
ROWS_PER_SKEWNESS = 25  # Cochran's rule, on its square

ASSUMPTION = Note(
    "The split into direct and indirect assumes that nothing besides the treatment and the "
    "covariates affects both a mediator and the outcome. Randomisation does not ensure that.",
    "assumption",
)


def data_cautions(trial: Trial) -> Iterator[str]:
    """Findings in the data that make the effects less trustworthy than their intervals say."""
    for mediator, arm in itertools.product(trial.mediators, (0, 1)):
        yield from _extrapolation(trial, mediator, arm)
    yield from outlier_cautions(trial.outcome.name, trial.outcome.values, "sways every effect")
    y, beyond = pd.Series(trial.outcome.values), 0
    for _, own in y.groupby(trial.arm):
        complete = own[trial.is_complete[own.index]]
        beyond += ((own < complete.min()) | (own > complete.max())).sum()
    if beyond >= max(FEW_EVENTS, UNMATCHED * y[~trial.is_complete].count()):
        yield Caution(
            f"Poor overlap: {beyond:,} incomplete rows have values of {trial.outcome.name} beyond "
            "any complete row's in their arm, so nobody can stand for them. The total counts "
            "them, but the split rests on extrapolation.",
            "positivity",
        )
    skewness = scipy.stats.skew(winsorise(seen := trial.outcome.seen, 20))
    if trial.outcome.kind != Kind.BINARY and len(seen) < ROWS_PER_SKEWNESS * skewness**2:
        yield Caution(
            f"Skewed outcome: a few large values of {trial.outcome.name} carry its mean, so in a "
            "trial of this size the intervals may be a little too short.",
            "skewness",
        )
    for arm in (0, 1) if trial.outcome.kind == Kind.BINARY else ():
        outcome = trial.outcome.values[trial.is_complete & (trial.arm == arm)]
        n_rarer = min(np.sum(outcome == outcome[0]), np.sum(outcome != outcome[0]))
        if n_rarer < FEW_EVENTS:
            yield Caution(
                f"Few events: only {n_rarer} of {trial.arm_name(arm)} have the rarer outcome, "
                "so the intervals may be too narrow.",
                "events",
            )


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
    so = f"so the {(DIRECT, INDIRECT)[arm]} and the rest of the split rest on extrapolation."

    beyond = np.maximum(fitted_on.min() - needed_at, needed_at - fitted_on.max())
    if beyond.max() > FAR_BEYOND * np.ptp(fitted_on):
        yield Caution(
            f"Extreme value: {mediator.name} reaches {needed_at[beyond.argmax()]:g} in the {name} "
            f"arm, far outside the other arm's {fitted_on.min():g} to {fitted_on.max():g}, {so} "
            "Check that the value is right.",
            "outlier",
            mediator.name,
        )
    if (outside := share_outside(trial, mediator, arm)) > POOR_OVERLAP:
        yield Caution(
            f"Poor overlap: {outside:.0%} of the {name} arm have values of {mediator.name} that "
            f"are rare or absent in the other arm, {so}",
            "overlap",
            mediator.name,
        )


def no_proportion(natural: pd.DataFrame) -> str:
    """Say why the indirect effect is no share of the total, if it is not."""
    sign = np.sign(natural["low"]) * (natural["low"] * natural["high"] > 0)
    if sign[TOTAL] == 0:
        return "the total effect's interval includes zero"
    opposed = sign[[AVERAGE_DIRECT, AVERAGE_INDIRECT]] == -sign[TOTAL]
    return "the parts of the total effect clearly have opposite signs" * bool(opposed.any())


def gap_notes(trial: Trial, effective_size: float) -> Iterator[str]:
    """Say what was done about each kind of gap, and what that assumes."""
    if filled := [c.name for c in trial.covariates if c.filled is not None and c.trusted]:
        text = f"Gaps in {joined(filled)} were filled from the other covariates and the mediators."
        yield Note(text, "missing")
    if not trial.is_complete.all():
        text = "A gap was taken to depend only on what was seen of its row."
        if (n_complete := trial.is_complete.sum()) > effective_size + 0.5:
            text += (
                f" The {n_complete:,} rows that were complete{' or filled in' * bool(filled)} were "
                "weighted to stand for incomplete ones, which left an effective sample size of "
                f"{effective_size:,.0f}."
            )
        yield Note(text, "missing")
