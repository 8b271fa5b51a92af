r"""The outcome model's columns and penalties.

.. math:: g(\mu) = f(M, C) + (T - \tfrac12)\, d(M, C)

:math:`f` has a constant, a curve for each mediator, a surface for each pair, each mediator's
products with the covariates, and a curve for each covariate. :math:`d` has some of these again.
"""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy

from ..core.arrays import Floats, Ints
from ..core.splines import BASIS_SIZE, Basis, natural_basis, spline_basis
from ..data.covariates import calibrated
from ..data.trial import Trial
from ..data.variables import Variable, linear_columns

MODELS = ("interaction", "additive", "linear")
# A pair's surface is built from each mediator's line and its three smoothest curves.
MARGIN_SIZE = 4
MAX_MEDIATORS_ALL_PAIRED = 3
# Products of a mediator and a covariate: the most to fit, and the most to let differ by arm.
MAX_PRODUCTS, MAX_PRODUCTS_BY_ARM = 200, 50


def default_pairs(mediators: Sequence[Hashable]) -> list[tuple[Hashable, Hashable]]:
    few = len(mediators) <= MAX_MEDIATORS_ALL_PAIRED
    return list(itertools.combinations(mediators, 2)) if few else []


class Terms:
    """Which columns the model has, and how rough each is.

    The shared columns run: constant, mediators, pairs, products, and the covariates' ``baseline``.
    Those listed in ``by_arm`` come again at the end. With ``straight``, the mediators get lines.
    """

    def __init__(
        self,
        trial: Trial,
        model: str,
        pairs: Sequence[tuple[int, int]],
        basis_size: int = BASIS_SIZE,
        three_way: bool = False,
        straight: bool = False,
    ) -> None:
        self.basis_size = size = 2 if model == "linear" else basis_size
        self.pairs = [] if straight else list(pairs)
        mediators = trial.mediator_values[trial.has_mediators].T
        self.bases = [spline_basis(values, 2 if straight else size) for values in mediators]
        covariates = [covariate_term(trial, covariate, size) for covariate in trial.covariates]
        self.baseline = np.hstack([np.empty((len(trial.arm), 0)), *(c for c, _ in covariates)])
        roughness = np.concatenate([[], *(own for _, own in covariates)])
        lines, bends = np.flatnonzero(roughness == 0), np.flatnonzero(roughness == 1)
        n_products = len(self.bases) * len(lines)
        self.modifiers = self.baseline[
            :, lines if model == "interaction" and n_products <= MAX_PRODUCTS else []
        ]

        # One matrix for each term, with a row for each of its penalties. A row of ones is a ridge.
        constant, smooths = np.zeros((1, 1)), [basis.roughness[None] for basis in self.bases]
        surfaces = [_surface_roughness(self.bases[j], self.bases[k]) for j, k in self.pairs]
        products = np.ones((1, len(smooths) * self.modifiers.shape[1]))
        shared = [constant, *map(_free_first_curve, smooths), *surfaces, products]
        shared += [own[None] for _, own in covariates]
        edges = np.cumsum([term.shape[1] for term in shared]).tolist()
        slices = (slice(*edge) for edge in itertools.pairwise(edges))
        self.mediator_slices, self.pair_slices, (self.product_slice,), self.covariate_slices = (
            [next(slices) for _ in own] for own in (smooths, surfaces, [products], covariates)
        )
        self.n_mediated, self.n_shared = self.product_slice.stop, edges[-1]

        again: list[tuple[Floats, Any]] = [(constant, [0])]
        if model != "additive":
            again += zip(smooths, self.mediator_slices, strict=True)
        if three_way:
            again += zip(surfaces, self.pair_slices, strict=True)
        if n_products <= MAX_PRODUCTS_BY_ARM:
            again.append((products, self.product_slice))
        if model != "linear":
            again += [(np.ones((1, len(own))), self.n_mediated + own) for own in (lines, bends)]
        self.by_arm: Ints = np.concatenate([np.arange(self.n_shared)[own] for _, own in again])
        penalties = scipy.linalg.block_diag(*shared, *(penalty for penalty, _ in again))
        self.penalties: Floats = penalties[penalties.any(axis=1)]

    def mediator_columns(self, mediators: Floats, rows: Ints) -> Floats:
        """The first ``n_mediated`` columns, for some rows with these values of their mediators."""
        smooths = [basis(x) for basis, x in zip(self.bases, mediators.T, strict=True)]
        surfaces = [_surface(smooths[j], smooths[k]) for j, k in self.pairs]
        products = [smooth[:, :1] * self.modifiers[rows] for smooth in smooths]
        return np.hstack([np.ones((len(mediators), 1)), *smooths, *surfaces, *products])

    def products_of(self, mediator: int) -> slice:
        start = self.product_slice.start + mediator * self.modifiers.shape[1]
        return slice(start, start + self.modifiers.shape[1])

    def in_arm(self, coefficients: Floats, arm: int) -> Floats:
        """The coefficients of the shared columns when the treatment is set to ``arm``."""
        shared = coefficients[:, : self.n_shared].copy()
        shared[:, self.by_arm] += (2 * arm - 1) * coefficients[:, self.n_shared :]
        return shared

    def predictor(self, beta: Floats, at: Mapping[int, Floats]) -> Floats:
        """Return [fit, point] for some mediators' values, with every other term at its average."""
        smooths = {j: self.bases[j](values) for j, values in at.items()}
        linear = beta[:, :1] + sum(
            beta[:, self.mediator_slices[j]] @ s.T for j, s in smooths.items()
        )
        for (j, k), columns in zip(self.pairs, self.pair_slices, strict=True):
            if j in at and k in at:
                linear += beta[:, columns] @ _surface(smooths[j], smooths[k]).T
        return linear

    def surfaces_of(self, mediator: int, coefficients: Floats) -> list[tuple[int, Floats]]:
        """Each partner of a mediator, with their surface's coefficients as [fit, own, partner]."""
        found = []
        for (j, k), columns in zip(self.pairs, self.pair_slices, strict=True):
            height = min(self.bases[j].size, MARGIN_SIZE)
            surface = coefficients[:, columns].reshape(len(coefficients), height, -1)
            if mediator == j:
                found.append((k, surface))
            elif mediator == k:
                found.append((j, surface.swapaxes(1, 2)))
        return found


def shows_bends(trial: Trial, pairs: Sequence[tuple[int, int]], alpha: float) -> bool:
    """Whether an F test finds any mediator's bend, or any pair's product, that lines leave out."""
    rows = trial.is_complete
    lines = linear_columns(trial.mediators)[rows]
    baseline = linear_columns([trial.assignment, *trial.covariates], constant=True)[rows]
    design = np.hstack([baseline, lines, lines * baseline[:, 1:2]])
    extras = [natural_basis(line)[:, 1:] for line in lines.T]
    extras += [lines[:, [j]] * lines[:, [k]] for j, k in pairs]

    def misfit(columns: Floats) -> tuple[float, int]:
        y = trial.outcome.values[rows] - trial.outcome.values[rows].mean()
        beta, _, rank, _ = np.linalg.lstsq(columns, y, rcond=1e-8)
        return np.sum((y - columns @ beta) ** 2) + 1e-12 * y @ y, len(y) - rank

    before, df = misfit(design)
    return any(
        0 < left < df
        and scipy.special.betainc(left / 2, (df - left) / 2, after / before) < alpha / len(extras)
        for after, left in (misfit(np.hstack([design, extra])) for extra in extras)
    )


def covariate_term(trial: Trial, covariate: Variable, size: int) -> tuple[Floats, Floats]:
    """Return centred columns and their roughness. No level is a reference, so none can be lost."""
    if covariate.levels:
        columns, roughness = covariate.indicators(), np.zeros(len(covariate.levels))
    else:
        basis = spline_basis(covariate.values[~covariate.gaps], size)
        columns, roughness = basis(covariate.values), basis.roughness
    columns = calibrated(trial, covariate, columns)
    return columns - columns.mean(axis=0), roughness


def _free_first_curve(roughness: Floats) -> Floats:
    """REML flattens a bend that is too faint to detect, and that biases the split."""
    return np.where(np.arange(roughness.shape[1]) == 1, 0, roughness)


def _surface(first: Floats, second: Floats) -> Floats:
    return (first[:, :MARGIN_SIZE, None] * second[:, None, :MARGIN_SIZE]).reshape(len(first), -1)


def _surface_roughness(first: Basis, second: Basis) -> Floats:
    along = np.meshgrid(
        first.roughness[:MARGIN_SIZE], second.roughness[:MARGIN_SIZE], indexing="ij"
    )
    return np.reshape(along, (2, -1))
