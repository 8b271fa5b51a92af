"""What should change the reading of a posterior: its gaps, its overlap and its assumptions."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.messages import Caution, Note, joined
from ..data.gaps import effective_size
from .model import Model
from .propensity import Weights

POOR_OVERLAP, HEAVY_STICK, FEW_EFFECTIVE, UNLIKELY_ARM = 0.9, 0.05, 0.25, 0.05


def overlap(ratio: Floats, own: Floats, cap: float) -> pd.Series:
    """Sum up the density ratio of the complete treated rows, each with its ``own`` weight."""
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


def overlap_cautions(model: Model, weights: Weights, overlap: pd.Series) -> Iterator[Caution]:
    mediator = model.trial.mediators[-1].name
    if overlap["mean ratio"] < POOR_OVERLAP or overlap["effective share"] < FEW_EFFECTIVE:
        text = (
            f"Poor overlap: few treated people have the values of {mediator} that they would have "
            f"had untreated. The density ratio averages {overlap['mean ratio']:.2f} where it "
            f"should be 1, and leaves {overlap['effective share']:.0%} of the arm's information. "
            f"The split rests partly on extrapolation, which the correction cannot mend."
        )
        yield Caution(text, "overlap", mediator)
    if (unlikely := np.mean(abs(weights.propensity - 0.5) > 0.5 - UNLIKELY_ARM / 2)) > UNLIKELY_ARM:
        text = (
            f"Poor overlap: the covariates all but decide the arm of {unlikely:.0%} of the rows, "
            f"so every effect rests partly on extrapolation."
        )
        yield Caution(text, "overlap", "covariates")


def truncation_cautions(last_sticks: Floats, components: Sequence[int]) -> Iterator[Caution]:
    for level, weight, size in zip(("outer", "inner"), last_sticks, components, strict=True):
        if weight > HEAVY_STICK:
            text = (
                f"The mixture may want more than {size} {level} cluster{'s' * (size > 1)}: the "
                f"last holds {weight:.0%} of the weight. Raise components={components} to compare."
            )
            yield Caution(text, "truncation", "components")


def missingness(model: Model, weights: Weights) -> Iterator[Note]:
    if weights.stand_ins:
        size = effective_size(weights.stand_ins.weights[model.trial.is_complete])
        yield Note(
            "A gap could depend on all that was seen of its row, the outcome included. In the "
            f"correction, weighted complete rows stood for such rows, and were worth {size:,.0f}.",
            "missing",
        )
    elif not model.seen.all():
        names = [model.measured[v - 3].name for v in weights.order if v or model.has_confounder]
        yield Note(
            f"Values were taken to go missing at random, in the order {joined(names)}: losing one "
            "could depend on the treatment, the covariates and those before it.",
            "missing",
        )


def assumptions(model: Model) -> Iterator[Note]:
    confounders = [variable.name for variable in model.measured[:-2]]
    known = joined(["the treatment", "the covariates", *confounders])
    yield Note(
        f"The split assumes that nothing besides {known} affects both the mediator and the "
        "outcome. Randomisation does not ensure that.",
        "confounding",
    )
    for name in confounders:
        yield Note(
            f"rho, how alike a person's {name} would be in the two arms given the covariates, "
            "is an assumption that no data can check, as is the normal shape of that link.",
            "rho",
        )
