r"""The one-step posterior of Yiu, Fong, Holmes and Rousseau (2025).

For each draw :math:`P` of the mixture, and Dirichlet(1, ..., 1) weights :math:`w`,

.. math:: \tilde\chi = \chi(P) + \sum_i w_i\, \mathrm{IF}_P(O_i).

The uncorrected draw is :math:`\sum_i w_i\, \mu_4(C_i)`, with the same weights.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ..core.arrays import Floats, Ints
from ..core.estimands import natural
from ..core.row_weights import Resampler
from ..core.running import progress
from ..data.clusters import widening
from .copula import Copula
from .influence import N_SCORES, Terms, terms
from .mixture import Mixture
from .model import Model
from .propensity import Weights

WEIGHTS_PER_DRAW, BLOCK = 25, 384
KNOTS = np.array([-1, -0.8, -0.5, -0.25, 0, 0.25, 0.5, 0.7, 0.8, 0.9, 1])


@dataclass(frozen=True)
class Effects:
    """The NDE, NIE and TE, as [knot, draw of the mixture, draw of the weights, effect].

    Each draw is a smooth function of rho, so a spline through the knots gives it everywhere.
    With no confounder there is one knot.
    """

    uncorrected: Floats
    corrected: Floats
    ratio: Floats  # [knot, treated row]: the density ratio before the cap, averaged over draws

    def at(self, rho: Floats, corrected: bool) -> Floats:
        """From [value, 1] or [value, draw] values of rho, return [value, draw, effect]."""
        draws = self.corrected if corrected else self.uncorrected
        return np.einsum("vdk,kde->vde", self._basis(rho), draws.reshape(len(draws), -1, 3))

    def ratio_at(self, rho: float) -> Floats:
        return (self._basis(np.array(rho)) @ self.ratio).clip(0)

    def _basis(self, rho: Floats) -> Floats:
        if len(self.corrected) == 1:
            return np.ones((*rho.shape, 1))
        return scipy.interpolate.CubicSpline(KNOTS, np.eye(len(KNOTS)))(rho)


def draw_effects(
    model: Model, weights: Weights, mixtures: list[Mixture], cap: float, level: float, seed: int
) -> Effects:
    in_arm = [np.flatnonzero(model.trial.arm == arm) for arm in (0, 1)]
    blocks = [
        (arm, np.ascontiguousarray(model.rows.columns[:, part]))
        for arm, rows in enumerate(in_arm)
        for part in np.array_split(rows, -(-len(rows) // BLOCK))
    ]
    order = np.concatenate(in_arm)
    stages, arm = weights.stages[:, order], model.trial.arm[order]
    cluster = None if model.trial.cluster is None else model.trial.cluster[order]
    copula = Copula(KNOTS, N_SCORES) if model.has_confounder else None
    resampler, draws, ratio = Resampler(arm, cluster), [], np.zeros(1)
    for number, mixture in progress(enumerate(mixtures), len(mixtures), "Correcting"):
        parts = [terms(mixture, columns, z, copula) for z, columns in blocks]
        found = Terms(*(np.hstack(part, dtype=float) for part in zip(*parts, strict=True)))
        rng = np.random.default_rng([seed, 1, number])
        w = resampler.bayesian(WEIGHTS_PER_DRAW, rng)
        if weights.stand_ins:
            w = weights.stand_ins(w[:, np.argsort(order)])[:, order]
        w = w.T
        plug_in = found.plug_in @ w / w.sum(axis=0)
        # Each term is divided by the sum of its own weights, which steadies it.
        step = sum(
            ((values * own) @ w) / np.maximum(own @ w, 1e-12)
            for values, own in weighted_terms(found, arm, stages, weights.order[0] == 1, cap)
        )
        draws.append([plug_in, plug_in + step])
        ratio = ratio + found.ratio[2:, arm == 1] / len(mixtures)
    chi = model.scale[-1] * np.transpose(draws, (1, 2, 0, 3))
    uncorrected, corrected = natural(chi[:, :1], chi[:, 2:], chi[:, 1:2])
    if cluster is not None:
        # Dirichlet weights on g clusters vary less than resamples do, by g / (g + 1).
        fewest = min(len(np.unique(cluster[arm == z])) for z in (0, 1))
        centre = corrected.mean(axis=(1, 2), keepdims=True)
        corrected = centre + (corrected - centre) * widening(model.trial, level) * np.sqrt(
            1 + 1 / fewest
        )
    return Effects(uncorrected, corrected, ratio)


def weighted_terms(
    found: Terms, arm: Ints, stages: Floats, mediator_first: bool, cap: float
) -> list[tuple[Floats, Floats]]:
    """Return (values, weights) pairs. Their products add up to the influence of what was seen.

    Each stage of drop-out has what its measurement adds, weighted by the chance of getting there.
    """
    first = found.given_m if mediator_first else found.given_v
    pairs = [
        (values, stage * (arm == z))
        for values, stage in ((first, stages[0]), (found.given_both - first, stages[1]))
        for z in (0, 1)
    ]
    return [*pairs, (found.residual, np.minimum(found.ratio, cap) * stages[2])]
