"""Every effect is a contrast of counterfactual means. Estimators and known truths share these."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from .arrays import Floats, Ints
from .checks import check_option, require

ARMS = ("control", "treated")
MAIN_EFFECTS = DIRECT, INDIRECT, TOTAL = ["IDE", "JIIE", "TE"]
NATURAL_EFFECTS, INTERACTION = ["NDE", "NIE", TOTAL], "interaction"
AVERAGE_DIRECT, AVERAGE_INDIRECT = "average direct", "average indirect"
PROPORTION = "proportion mediated"
PLAIN_NAMES = {
    label: f"{name} ({label})"
    for labels in (MAIN_EFFECTS, NATURAL_EFFECTS)
    for name, label in zip(("direct", "indirect", "total"), labels, strict=True)
}
PARTS = ["estimate", "low", "high"]


class Cell(NamedTuple):
    """Set the treatment, and draw the mediators as under one arm, given the covariates.

    Any mediator at position ``apart`` is drawn independently of the rest, ``under`` its own arm.
    """

    treatment: int
    mediators: int
    apart: int | None = None
    under: int = 0

    def arms(self, n_mediators: int) -> Ints:
        return np.array(
            [self.under if j == self.apart else self.mediators for j in range(n_mediators)]
        )


CELLS = THETA_00, THETA_01, THETA_10, THETA_11 = [Cell(a, b) for a in (0, 1) for b in (0, 1)]


@dataclass(frozen=True)
class Means:
    """Each cell's mean outcome: first in the data, and then in any resamples."""

    cells: Mapping[Cell, Floats]
    spread: Floats  # the outcome's pooled standard deviation within arms
    extremes: tuple[float, float]  # of the outcome
    is_binary: bool


class Scale(NamedTuple):
    """Contrasts and their limits are taken of ``link(mean, spread)``, and then turned ``back``."""

    link: Callable[[Floats, Floats], Floats]
    back: Callable[[Floats], Floats] = np.asarray
    is_ratio: bool = False


_TINY = 1e-9  # a resample with no events has a mean of zero
SCALES = {
    "difference": Scale(lambda mean, _: mean),
    "standardised": Scale(np.divide),
    "ratio": Scale(lambda mean, _: np.log(mean.clip(_TINY * mean.max())), np.exp, True),
    "odds_ratio": Scale(lambda p, _: scipy.special.logit(p.clip(_TINY, 1 - _TINY)), np.exp, True),
}


def on_scale(means: Means, scale: str) -> dict[Cell, Floats]:
    check_option("scale", scale, SCALES)
    cells, (lowest, highest) = means.cells, means.extremes
    if SCALES[scale].is_ratio and means.is_binary:
        cells = {cell: (mean - lowest) / (highest - lowest) for cell, mean in cells.items()}
    elif SCALES[scale].is_ratio:
        require(scale == "ratio", "scale", "suit an outcome that is not binary", scale)
        require(lowest >= 0, "scale", f"suit an outcome that falls to {lowest:g}", scale)
    if SCALES[scale].is_ratio:
        least = min(mean[0] for mean in cells.values())
        require(least > 0, "scale", f"suit a counterfactual mean of {least:.3g}", scale)
    return {cell: SCALES[scale].link(mean, means.spread) for cell, mean in cells.items()}


class Effect(NamedTuple):
    meaning: str
    contrast: Mapping[Cell, float]


Estimand = Mapping[str, Effect]  # by label


def contrasts(estimand: Estimand, cells: Mapping[Cell, Floats]) -> Floats:
    """Return the effects along a new last axis."""
    effects = []
    for effect in estimand.values():
        terms = np.broadcast_arrays(*(sign * cells[cell] for cell, sign in effect.contrast.items()))
        total = np.sum(terms, axis=0)
        # What the model rules out is exactly zero, and not rounding error.
        effects.append(total * (np.abs(total) > 1e-14 * np.abs(terms).sum(axis=0)) + 0.0)
    return np.stack(np.broadcast_arrays(*effects), axis=-1)


def cells_of(estimand: Estimand) -> list[Cell]:
    return [*dict.fromkeys(cell for effect in estimand.values() for cell in effect.contrast)]


def through(mediator: Hashable) -> str:
    return f"IIE[{mediator}]"


def interventional(mediators: Sequence[Hashable]) -> Estimand:
    """The effects of Vansteelandt and Daniel (2017), as BriDGE reports them."""
    moved = mediators[0] if len(mediators) == 1 else "the mediators"
    effects = {
        DIRECT: Effect(
            f"Direct: give the treatment, but keep {moved} as under control",
            {THETA_10: 1, THETA_00: -1},
        ),
        INDIRECT: Effect(
            f"Indirect: withhold the treatment, but move {moved} as under treatment",
            {THETA_01: 1, THETA_00: -1},
        ),
        INTERACTION: Effect(
            "The extra effect when the direct and the indirect change come together",
            {THETA_11: 1, THETA_10: -1, THETA_01: -1, THETA_00: 1},
        ),
        TOTAL: Effect("Total: IDE, JIIE and interaction together", {THETA_11: 1, THETA_00: -1}),
    }
    if len(mediators) == 1:
        meaning = "Equal to the JIIE, since there is only one mediator"
        return effects | {through(moved): effects[INDIRECT]._replace(meaning=meaning)}
    return effects | {
        through(name): Effect(
            f"Through {name} alone; zero if it acts only through another mediator",
            {Cell(0, 0, j, 1): 1, Cell(0, 0, j, 0): -1},
        )
        for j, name in enumerate(mediators)
    }


def natural_effects(mediator: Hashable) -> Estimand:
    """The effects of Pearl (2001), in which each person keeps a mediator of their own."""
    direct = f"Direct: give the treatment, but keep each person's {mediator} as under control"
    indirect = f"Indirect: under treatment, move each person's {mediator} to its treated value"
    effects = [
        Effect(direct, {THETA_10: 1, THETA_00: -1}),
        Effect(indirect, {THETA_11: 1, THETA_10: -1}),
        Effect("Total: NDE and NIE together", {THETA_11: 1, THETA_00: -1}),
    ]
    return dict(zip(NATURAL_EFFECTS, effects, strict=True))


def natural_both_ways(mediators: Sequence[Hashable]) -> Estimand:
    """Add the effects that hold the other route at its other arm, and the means of each pair."""
    moved = mediators[0] if len(mediators) == 1 else "mediators"
    direct = {THETA_10: 0.5, THETA_00: -0.5, THETA_11: 0.5, THETA_01: -0.5}
    indirect = {THETA_01: 0.5, THETA_00: -0.5, THETA_11: 0.5, THETA_10: -0.5}
    return {
        **natural_effects(moved),
        "total NDE": Effect(f"Direct, with the {moved} as if treated", {THETA_11: 1, THETA_01: -1}),
        "pure NIE": Effect("Indirect, with the treatment withheld", {THETA_01: 1, THETA_00: -1}),
        AVERAGE_DIRECT: Effect("The mean of the two direct effects", direct),
        AVERAGE_INDIRECT: Effect("The mean of the two indirect effects", indirect),
    }


def natural(control: Floats, crossed: Floats, treated: Floats) -> Floats:
    return contrasts(natural_effects(""), {THETA_00: control, THETA_10: crossed, THETA_11: treated})
