r"""From a fitted outcome model to the mean of each cell, over the mediators that were observed.

:math:`\theta(a, b)` is the mean of :math:`\mu(a, M_i, C_i)` over arm :math:`b`, under the weights
:math:`\omega` that make that arm's covariates match the whole trial's.
"""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import scipy

from ..core.arrays import Floats
from ..core.estimands import CELLS, THETA_00, Cell
from ..core.families import Family
from ..core.gram import WeightedGram
from ..core.splines import spread_knots
from .balancing import Balance, Balanced
from .terms import MARGIN_SIZE, Terms

QUADRATURE_NODES = 16


class GComputation:
    """Averages each participant's prediction. Arrays are indexed [fit, ...]."""

    def __init__(self, terms: Terms, family: Family, mediators: Floats, balance: Balance) -> None:
        self.terms, self.family, self.balance = terms, family, balance
        self.mediators = [mediators[arm.rows] for arm in balance.arms]
        self.columns = [terms.mediator_columns(mediators[a.rows], a.rows) for a in balance.arms]

    def __call__(self, cells: Sequence[Cell], weights: Floats, coefficients: Floats) -> Floats:
        """Return [cell, fit]."""
        balanced = self.balance(weights)
        beta = [self.terms.in_arm(coefficients, arm) for arm in (0, 1)]
        means = self._together(balanced, beta)
        if apart := [*dict.fromkeys(cell.apart for cell in cells if cell.apart is not None)]:
            means |= self._apart(apart, balanced, beta[0], means[THETA_00])
        return np.array([means[cell] for cell in cells])

    def _together(self, balanced: Balanced, beta: list[Floats]) -> dict[Cell, Floats]:
        split, mean, theta = self.terms.n_mediated, self.family.inverse_link, {}
        for a in (0, 1):
            from_covariates = beta[a][:, split:] @ self.terms.baseline.T
            # The part that depends on C alone is averaged over all rows, and needs no regression.
            known = mean(beta[a][:, :1] + from_covariates)
            overall = _dot(balanced.shares, known)
            for b, arm in enumerate(self.balance.arms):
                linear = beta[a][:, :split] @ self.columns[b].T + from_covariates.take(arm.rows, 1)
                rest = _dot(balanced.omega[b], mean(linear) - known.take(arm.rows, 1))
                theta[Cell(a, b)] = self.family.bounded(overall + rest)
        return theta

    def _apart(
        self, mediators: list[int], balanced: Balanced, beta: Floats, together: Floats
    ) -> dict[Cell, Floats]:
        """Each control keeps their other mediators, and takes this one at each node in turn."""
        terms, control, columns = self.terms, self.balance.arms[0], self.columns[0]
        linear, theta = beta @ np.hstack([columns, terms.baseline[control.rows]]).T, {}
        # Both averages of the controls as they are, so that every cell is on one footing.
        shift = together - _dot(balanced.omega[0], self.family.inverse_link(linear))
        for j in mediators:
            own = terms.mediator_slices[j]
            # The predictor is linear in this mediator's columns, with slopes set by its partners.
            partners = [
                (surface, columns[:, terms.mediator_slices[k]][:, :MARGIN_SIZE])
                for k, surface in terms.surfaces_of(j, beta)
            ]
            partners.append((beta[:, None, terms.products_of(j)], terms.modifiers[control.rows]))
            without = linear - beta[:, own] @ columns[:, own].T
            for surface, partner in partners:
                products = columns[:, own][:, : surface.shape[1], None] * partner[:, None]
                without -= surface.reshape(len(beta), -1) @ products.reshape(len(partner), -1).T

            nodes, shares = self._quadrature[j]
            under = [
                arm.coefficients(balanced.weights, in_arm)
                for arm, in_arm in zip(self.balance.arms, shares, strict=True)
            ]
            sums = []
            for at_node in terms.bases[j](nodes):
                moved = without + (beta[:, own] @ at_node)[:, None]
                for surface, partner in partners:
                    moved += (at_node[: surface.shape[1]] @ surface) @ partner.T
                sums.append(
                    (balanced.omega[0] * self.family.inverse_link(moved)) @ control.adjusters
                )
            for b in (0, 1):
                theta[Cell(0, 0, j, b)] = shift + np.einsum("nfa,fan->f", sums, under[b])
        return theta

    @cached_property
    def _quadrature(self) -> list[tuple[Floats, list[Floats]]]:
        """Each mediator's nodes, and each arm's weights on them."""
        nodes = [spread_knots(x, QUADRATURE_NODES) for x in np.vstack(self.mediators).T]
        return [
            (own, [_interpolation(own, in_arm[:, j]) for in_arm in self.mediators])
            for j, own in enumerate(nodes)
        ]


class LinearGComputation(GComputation):
    """Under the identity link a cell is linear in the coefficients, so the columns' means do."""

    def _together(self, balanced: Balanced, beta: list[Floats]) -> dict[Cell, Floats]:
        baseline = balanced.shares @ self.terms.baseline
        means = [np.hstack([own, baseline]) for own in self._column_means(balanced)]
        return {cell: _dot(beta[cell.treatment], means[cell.mediators]) for cell in CELLS}

    def _apart(
        self, mediators: list[int], balanced: Balanced, beta: Floats, together: Floats
    ) -> dict[Cell, Floats]:
        terms, means, theta = self.terms, self._column_means(balanced), {}
        # Given C the two draws are independent, so a product's mean is a product of regressions.
        moments = self._adjusters_gram(balanced.shares) if terms.pairs else np.empty(0)
        margins = {
            j: [
                arm.coefficients(
                    balanced.weights, own[:, terms.mediator_slices[j]][:, :MARGIN_SIZE]
                )
                for arm, own in zip(self.balance.arms, self.columns, strict=True)
            ]
            for j in {j for pair in terms.pairs for j in pair}
        }
        for j, b in itertools.product(mediators, (0, 1)):
            moved, own = means[0].copy(), np.r_[terms.mediator_slices[j], terms.products_of(j)]
            moved[:, own] = means[b][:, own]
            for pair, columns in zip(terms.pairs, terms.pair_slices, strict=True):
                if j in pair:
                    first, second = (margins[k][b if k == j else 0] for k in pair)
                    moved[:, columns] = (first.swapaxes(1, 2) @ moments @ second).reshape(
                        len(beta), -1
                    )
            theta[Cell(0, 0, j, b)] = together + _dot(beta[:, : terms.n_mediated], moved - means[0])
        return theta

    def _column_means(self, balanced: Balanced) -> list[Floats]:
        return [*map(np.matmul, balanced.omega, self.columns)]

    @cached_property
    def _adjusters_gram(self) -> WeightedGram:
        return WeightedGram(self.balance.adjusters)


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("fi,fi->f", first, second)


def _interpolation(nodes: Floats, values: Floats) -> Floats:
    """Return the weights that interpolate any smooth function from the nodes to each value.

    The spline runs over the nodes' ranks, so the weights stay small beside a distant outlier.
    """
    ranks = np.arange(len(nodes))
    position = scipy.interpolate.PchipInterpolator(nodes, ranks)(values)
    return scipy.interpolate.CubicSpline(ranks, np.eye(len(nodes)))(position)
