r"""G-computation, and the efficient influence function, under one draw of the mixture.

The targets are :math:`\chi(0, 0)`, :math:`\chi(1, 1)` and, for each :math:`\rho`,

.. math:: \chi(1, 0) = E\,\mu_2\big(V(1), V(0)\big), \qquad
    \mu_2(v, v') = \int \mu(m, v, 1, C)\, p(m \mid v', 0, C)\, dm.

A row's influence is what its V adds to the forecast from its covariates, plus what its M adds,
plus what its Y adds. For :math:`\chi(1, 0)`, and before dividing by the chance of the row's arm,

====  ====================================  =========================================
      treated row                           control row
====  ====================================  =========================================
V     :math:`H_1(s) - E H_1`                :math:`H_0(s') - E H_0`
M     0                                     :math:`g(M, V) - E[g \mid V]`
Y     :math:`(Y - \mu)\, q(M | V) / p`      0
====  ====================================  =========================================

Here :math:`H(s) = E[\mu_2 \mid s] - \int^s k`, where :math:`k` is the copula's drift: a change
in one arm's distribution of V also changes everyone's rank in it.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Singles
from .copula import Copula
from .mixture import Arm, GivenConfounder, Mixture

N_SCORES, N_POINTS = 13, 20


class Terms(NamedTuple):
    """Each is [target, row]. The ``given`` ones are the V and M terms' expectation, given that."""

    plug_in: Floats
    given_v: Floats
    given_m: Floats
    given_both: Floats
    ratio: Floats
    residual: Floats


def terms(
    mixture: Mixture, columns: Singles, arm: int, copula: Copula | None, n_points: int = N_POINTS
) -> Terms:
    """Evaluate rows of one arm. With no ``copula`` there is no confounder."""
    baseline, (v, m, y) = columns[:-3], columns[-3:, None]
    arms = [Arm(mixture, baseline, z) for z in (0, 1)]
    worlds = _OneWorld() if copula is None else _TwoWorlds(copula, arms[arm].scores(v)[0])
    # The row's own V is one more node, so the correction also mends the grid's small errors.
    control, treated = given = [
        GivenConfounder(own, np.vstack([worlds.nodes(own, n_points), v])) for own in arms
    ]
    grid = arms[0].mediator_grid(n_points)
    mu2 = np.einsum("axn,bxn->abn", treated.at(grid)[1], control.masses(grid))
    density, mu = np.stack([own.at(m) for own in given], axis=1)[..., 0, :]

    by_own_node = (mu2 if arm else mu2.transpose(1, 0, 2))[:, :-1]
    given_score = worlds.expect(by_own_node)
    h = given_score - worlds.integrated_drift(by_own_node)
    means = [own.mean_outcome() for own in arms]

    # [node, target, row]. A row says nothing about the other arm's own mean.
    from_v, from_m = np.zeros((2, len(h), 2 + h.shape[1], len(baseline.T)), np.float32)
    ratio = np.zeros_like(from_v[0])
    given_v = given[arm].mean_outcome()
    from_v[:, arm], from_m[:, arm], ratio[arm] = given_v - means[arm], mu[arm] - given_v, 1
    from_v[:, 2:] = h - np.tensordot(worlds.mean, h[:-1], 1)
    if arm:
        ratio[2:] = worlds.expect(density[0, None, :-1])[-1].clip(0) / density[1, -1]
    else:
        from_m[:, 2:] = worlds.expect(mu[1, None, :-1]) - given_score

    both = from_v + from_m
    v_given_m = worlds.mean[:, None] * density[arm, :-1]
    return Terms(
        plug_in=np.vstack([*means, np.tensordot(worlds.mean, given_score[:-1], 1)]),
        given_v=from_v[-1],
        given_m=np.einsum("an,atn->tn", v_given_m / v_given_m.sum(axis=0), both[:-1]),
        given_both=both[-1],
        ratio=ratio,
        residual=np.broadcast_to(y - mu[arm, -1], ratio.shape),
    )


class _TwoWorlds:
    """Takes [own node, other arm's node, row] to [own node, rho, row]. The row's node is last."""

    def __init__(self, copula: Copula, score: Singles) -> None:
        self._copula, self.mean = copula, copula.mean
        self._basis = copula.basis(score.astype(float)).T.astype("f4")
        self._expect_at_row = np.tensordot(copula.expect, self._basis, (0, 0))

    def nodes(self, arm: Arm, n_points: int) -> Singles:
        return arm.quantiles(self._copula.nodes, n_points)

    def expect(self, f: Singles) -> Singles:
        at_row = np.einsum("rbn,bn->rn", self._expect_at_row, f[-1])
        return np.vstack([self._copula.expect @ f[: len(self.mean)], at_row[None]])

    def integrated_drift(self, f: Singles) -> Singles:
        at_nodes = np.tensordot(self._copula.integral, self._copula.drift @ f[:-1], 1)
        return np.vstack([at_nodes, np.einsum("an,arn->rn", self._basis, at_nodes)[None]])


class _OneWorld:
    """With no confounder, V is 0 in both worlds."""

    mean = np.ones(1, np.float32)

    def nodes(self, arm: Arm, n_points: int) -> Singles:
        return np.zeros_like(arm.v_mean[:1])

    def expect(self, f: Singles) -> Singles:
        return f[[0, 0]]

    def integrated_drift(self, f: Singles) -> Singles:
        return np.zeros_like(f)
