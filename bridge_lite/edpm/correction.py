r"""The one-step posterior of Yiu, Fong, Holmes and Rousseau (2025).

For each draw :math:`P` of the mixture, and Dirichlet(1, ..., 1) weights :math:`w`,

.. math:: \tilde\chi = \chi(P) + \sum_i w_i\, \mathrm{IF}_P(O_i).

The uncorrected draw is :math:`\sum_i w_i\, \mu_4(C_i)`, with the same weights.
"""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.estimands import natural
from ..core.running import progress
from .copula import Copula
from .effects import KNOTS, Effects
from .influence import N_SCORES, Terms, terms
from .mixture import Mixture
from .model import Model
from .weights import Weights

WEIGHTS_PER_DRAW = 25
BLOCK = 384


def draw_effects(
    model: Model, weights: Weights, mixtures: list[Mixture], cap: float, seed: int
) -> Effects:
    in_arm = [np.flatnonzero(model.trial.arm == arm) for arm in (0, 1)]
    blocks = [
        (arm, np.ascontiguousarray(model.rows.columns[:, part]))
        for arm, rows in enumerate(in_arm)
        for part in np.array_split(rows, -(-len(rows) // BLOCK))
    ]
    order = np.concatenate(in_arm)
    stages, arm = weights.stages[:, order], model.trial.arm[order]
    copula = Copula(KNOTS, N_SCORES) if model.has_confounder else None
    draws, ratio = [], np.zeros(1)
    for number, mixture in progress(enumerate(mixtures), len(mixtures), "Correcting"):
        parts = [terms(mixture, columns, z, copula) for z, columns in blocks]
        found = Terms(*(np.hstack(part, dtype=float) for part in zip(*parts, strict=True)))
        rng = np.random.default_rng([seed, 1, number])
        w = rng.standard_exponential((len(arm), WEIGHTS_PER_DRAW))
        plug_in = found.plug_in @ w / w.sum(axis=0)
        # Each term is divided by the sum of its own weights, which steadies it.
        step = sum(
            ((values * own) @ w) / np.maximum(own @ w, 1e-12)
            for values, own in weighted_terms(found, arm, stages, weights.mediator_first, cap)
        )
        draws.append([plug_in, plug_in + step])
        ratio = ratio + found.ratio[2:, arm == 1] / len(mixtures)
    chi = model.scale[-1] * np.transpose(draws, (1, 2, 0, 3))
    uncorrected, corrected = natural(chi[:, :1], chi[:, 2:], chi[:, 1:2])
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
