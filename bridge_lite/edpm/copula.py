r"""The Gaussian copula, as matrices that act on a function's values at a grid of normal scores.

Given one arm's score :math:`s`, the other's is :math:`S' = \rho s + \sqrt{1 - \rho^2}\,\epsilon`.
Between the nodes a function is a natural cubic spline, so its expectations, derivatives and
integrals are all linear in its values.
"""

import numpy as np
from scipy import interpolate, special

from ..core.arrays import Floats

FURTHEST_SCORE = 3.5
NOISE, NOISE_WEIGHTS = special.roots_hermitenorm(60)
NOISE_WEIGHTS /= NOISE_WEIGHTS.sum()


class Copula:
    r"""``expect[i, r] @ f`` is :math:`E[f(S') \mid s_i]` under the r-th value of rho.

    ``drift`` gives :math:`\rho E[f'(S') \mid s_i]` likewise. By Stein's lemma that equals
    :math:`\rho / \sqrt{1 - \rho^2}\, E[\epsilon f(S') \mid s_i]`, but it is also defined at 1.
    """

    def __init__(self, rho: Floats, n_scores: int) -> None:
        self.nodes = np.linspace(-FURTHEST_SCORE, FURTHEST_SCORE, n_scores)
        self._spline = interpolate.CubicSpline(self.nodes, np.eye(n_scores), bc_type="natural")
        fine, rho = np.linspace(-6, 6, 601), rho[:, None]
        self.mean = (special.softmax(-(fine**2) / 2) @ self.basis(fine)).astype("f4")
        self.integral = self._spline.antiderivative()(self.nodes).astype("f4")
        other = rho * self.nodes[:, None, None] + np.sqrt(1 - rho**2) * NOISE
        self.expect = (NOISE_WEIGHTS @ self.basis(other)).astype("f4")
        slopes = self._spline(other.clip(-FURTHEST_SCORE, FURTHEST_SCORE), 1)
        self.drift = (rho * (NOISE_WEIGHTS @ slopes)).astype("f4")

    def basis(self, scores: Floats) -> Floats:
        """Return [..., node] weights that interpolate. Past the last node, the line goes on."""
        inside = np.clip(scores, -FURTHEST_SCORE, FURTHEST_SCORE)
        return self._spline(inside) + (scores - inside)[..., None] * self._spline(inside, 1)
