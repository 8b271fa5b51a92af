r"""The outcome model's columns and penalties.

.. math:: g(\mu) = T + \sum_j s(M_j) + \sum_j T\,s'(M_j) + \sum_{j<k} ti(M_j, M_k) + \sum_l s(C_l)

The columns run: constant, mediators, pairs, covariates. The first ``n_by`` of them come again at
the end, multiplied by the treatment.
"""

import itertools
from collections.abc import Hashable, Sequence

import numpy as np
import scipy

from ..core.arrays import Floats, Ints
from ..core.gram import WeightedGram
from ..core.splines import BASIS_SIZE, Basis, spline_basis

MODELS = ("interaction", "additive", "linear")
# A pair's surface is built from each mediator's line and its three smoothest curves.
MARGIN_SIZE = 4
MAX_MEDIATORS_ALL_PAIRED = 3


def default_pairs(mediators: Sequence[Hashable]) -> list[tuple[Hashable, Hashable]]:
    few = len(mediators) <= MAX_MEDIATORS_ALL_PAIRED
    return list(itertools.combinations(mediators, 2)) if few else []


class Terms:
    """Which columns the model has, and how rough each is.

    ``mediators`` has a column for each. A covariate is a vector, or a matrix of indicators.
    """

    def __init__(
        self,
        mediators: Floats,
        covariates: Sequence[Floats],
        model: str,
        pairs: Sequence[tuple[int, int]],
        basis_size: int = BASIS_SIZE,
        three_way: bool = False,
    ) -> None:
        self.basis_size = size = 2 if model == "linear" else basis_size
        self.pairs = list(pairs)
        self.bases = [spline_basis(mediator, size) for mediator in mediators.T]
        self.covariate_bases = [spline_basis(c, size) if c.ndim == 1 else None for c in covariates]

        # One matrix for each term, with a row for each of its penalties.
        smooths = [basis.roughness[None] for basis in self.bases]
        surfaces = [_surface_roughness(self.bases[j], self.bases[k]) for j, k in pairs]
        baseline = [
            basis.roughness[None] if basis else np.zeros((1, covariate.shape[1]))
            for basis, covariate in zip(self.covariate_bases, covariates, strict=True)
        ]
        constant = np.zeros((1, 1))
        shared = [constant, *map(_free_first_curve, smooths), *surfaces, *baseline]
        by_arm = [constant] if model == "additive" else [constant, *smooths]
        by_arm += surfaces if three_way else []
        penalties = scipy.linalg.block_diag(*shared, *by_arm)
        self.penalties: Floats = penalties[penalties.any(axis=1)]

        edges = np.cumsum([term.shape[1] for term in shared]).tolist()
        slices = [slice(*edge) for edge in itertools.pairwise(edges)]
        self.mediator_slices = slices[: len(smooths)]
        self.pair_slices = slices[len(smooths) : len(smooths) + len(surfaces)]
        self.covariate_slices = slices[len(smooths) + len(surfaces) :]
        self.n_mediated: int = edges[len(smooths) + len(surfaces)]
        self.n_shared: int = edges[-1]
        self.n_by = self.penalties.shape[1] - self.n_shared

    def mediator_columns(self, mediators: Floats) -> Floats:
        """The constant, each mediator's smooth and each pair's surface: ``n_mediated`` columns."""
        smooths = [basis(x) for basis, x in zip(self.bases, mediators.T, strict=True)]
        surfaces = [
            smooths[j][:, :MARGIN_SIZE, None] * smooths[k][:, None, :MARGIN_SIZE]
            for j, k in self.pairs
        ]
        n_rows = len(mediators)
        return np.hstack(
            [np.ones((n_rows, 1)), *smooths, *(s.reshape(n_rows, -1) for s in surfaces)]
        )

    def covariate_columns(self, covariates: Sequence[Floats], n_rows: int) -> Floats:
        """The covariates' centred columns. No level is a reference, so none can go missing."""
        blocks = [
            basis(covariate) if basis else covariate - covariate.mean(axis=0)
            for basis, covariate in zip(self.covariate_bases, covariates, strict=True)
        ]
        return np.hstack([np.empty((n_rows, 0)), *blocks])

    def in_arm(self, coefficients: Floats, arm: int) -> Floats:
        """The coefficients of the shared columns when the treatment is set to ``arm``."""
        shared = coefficients[:, : self.n_shared].copy()
        shared[:, : self.n_by] += arm * coefficients[:, self.n_shared :]
        return shared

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


def _free_first_curve(roughness: Floats) -> Floats:
    """REML flattens a bend that is too faint to detect, and that biases the split."""
    return np.where(np.arange(roughness.shape[1]) == 1, 0, roughness)


def _surface_roughness(first: Basis, second: Basis) -> Floats:
    along = np.meshgrid(
        first.roughness[:MARGIN_SIZE], second.roughness[:MARGIN_SIZE], indexing="ij"
    )
    return np.reshape(along, (2, -1))


class Design:
    """The design matrix, and its weighted Gram matrices.

    The columns multiplied by the treatment repeat others, so two narrow Gram matrices, one for
    each arm, hold everything at less than half the cost.
    """

    def __init__(self, shared: Floats, arm: Ints, n_by: int) -> None:
        self.matrix = np.hstack([shared, arm[:, None] * shared[:, :n_by]])
        self._rows = [np.flatnonzero(arm == a) for a in (0, 1)]
        self._grams = [WeightedGram(shared[rows]) for rows in self._rows]
        self._n_shared, self._n_by = shared.shape[1], n_by

    def gram(self, weights: Floats) -> Floats:
        control, treated = (
            gram(weights.take(rows, axis=1))
            for gram, rows in zip(self._grams, self._rows, strict=True)
        )
        m, by = self._n_shared, self._n_by
        whole = np.empty((len(weights), m + by, m + by))
        np.add(control, treated, out=whole[:, :m, :m])
        whole[:, :m, m:] = treated[:, :, :by]
        whole[:, m:, :m] = treated[:, :by]
        whole[:, m:, m:] = treated[:, :by, :by]
        return whole
