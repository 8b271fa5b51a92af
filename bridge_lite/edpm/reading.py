"""Plain words for a posterior: what each row means, and what should change its reading."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.outliers import outlier_cautions
from ..data.trial import ARMS
from .model import Model

if TYPE_CHECKING:
    from .weights import Weights

POOR_OVERLAP, HEAVY_STICK, FEW_EFFECTIVE, UNLIKELY_ARM = 0.9, 0.05, 0.25, 0.05


def meanings(model: Model) -> list[str]:
    name = model.trial.mediators[-1].name
    return [
        f"Direct: give the treatment, but keep each person's {name} as under control",
        f"Indirect: under treatment, move each person's {name} to its treated value",
        "Total: NDE + NIE",
    ]


def patterns(model: Model) -> pd.DataFrame:
    """Count the rows with each combination of missing values, by arm."""
    names, trial = np.array(["confounder", "mediator", "outcome"]), model.trial
    kinds, kind_of = np.unique(~model.seen.T, axis=0, return_inverse=True)
    counts = {
        "no " + " or ".join(names[lost]) if lost.any() else "complete": np.bincount(
            trial.arm[kind_of.ravel() == number], minlength=2
        )
        for number, lost in enumerate(kinds)
    }
    return pd.DataFrame(counts | {"no covariate": trial.without_covariate}, index=list(ARMS)).T


def overlap(model: Model, ratio: Floats, weights: Weights, cap: float) -> pd.Series:
    """Sum up the density ratio of the complete treated rows, weighted as the correction does."""
    own = weights.stages[2, model.trial.arm == 1]
    ratio, own = ratio[own > 0], own[own > 0]
    capped = own * np.minimum(ratio, cap)
    return pd.Series(
        {
            "mean ratio": np.average(ratio, weights=own),
            "largest ratio": ratio.max(),
            "share capped": np.mean(ratio > cap),
            "effective share": capped.sum() ** 2 / np.sum(capped**2) / len(own),
        }
    )


def cautions(
    model: Model,
    weights: Weights,
    overlap: pd.Series,
    last_sticks: Floats,
    clusters: tuple[int, int],
) -> Iterator[str]:
    mediator = model.trial.mediators[-1].name
    if overlap["mean ratio"] < POOR_OVERLAP or overlap["effective share"] < FEW_EFFECTIVE:
        yield (
            f"Poor overlap: few treated people have the values of {mediator} that they would have "
            f"had untreated. The density ratio averages {overlap['mean ratio']:.2f} where it "
            f"should be 1, and leaves {overlap['effective share']:.0%} of the arm's information. "
            f"The split rests partly on extrapolation, which the correction cannot mend."
        )
    if (unlikely := np.mean(abs(weights.propensity - 0.5) > 0.5 - UNLIKELY_ARM / 2)) > UNLIKELY_ARM:
        yield (
            f"Poor overlap: the covariates all but decide the arm of {unlikely:.0%} of the rows, "
            f"so every effect rests partly on extrapolation."
        )
    for variable in model.measured:
        yield from outlier_cautions(variable.name, variable.values, "sways every effect")
    for level, weight, size in zip(("outer", "inner"), last_sticks, clusters, strict=True):
        if weight > HEAVY_STICK:
            yield (
                f"The mixture may want more than {size} {level} cluster{'s' * (size > 1)}: the "
                f"last holds {weight:.0%} of the weight. Raise clusters={clusters}, and compare."
            )


def assumptions(model: Model, weights: Weights) -> Iterator[str]:
    names = [variable.name for variable in model.measured]
    if not model.seen.all():
        order = [*names[-2::-1], names[-1]] if weights.mediator_first else names
        out_of_order = int(
            (model.seen[-len(names) :].sum(0) + 3 - len(names) > weights.reached.sum(0)).sum()
        )
        yield (
            f"Values are assumed to go missing at random, in the order "
            f"{', '.join(map(str, order))}: losing one may depend on the treatment, the covariates "
            f"and those before it."
        ) + (
            f" In {out_of_order:,} rows a later one was seen after a gap. It informs the mixture, "
            "and not the correction."
            if out_of_order
            else ""
        )
    known = (
        f"the treatment, the covariates and {names[0]}"
        if model.has_confounder
        else "the treatment and the covariates"
    )
    yield (
        f"The split assumes that nothing besides {known} affects both the mediator and the "
        "outcome. Randomisation does not ensure that."
    )
    if model.has_confounder:
        yield (
            f"rho, how alike a person's {names[0]} would be in the two arms given the covariates, "
            f"is an assumption that no data can check, as is the normal shape of that link."
        )
