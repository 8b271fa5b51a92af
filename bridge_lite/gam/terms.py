r"""The outcome model's columns and penalties.

.. math:: g(\mu) = T + \sum_j s(M_j) + \sum_j T\,s'(M_j) + \sum_{j<k} ti(M_j, M_k) + \sum_l s(C_l)

The columns run: constant, mediators, pairs, covariates. The first ``n_by`` of them come again at
the end, multiplied by the treatment.
"""

import itertools
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import scipy

from ..core.arrays import Floats
from ..core.splines import BASIS_SIZE, Basis, spline_basis
from ..data.covariates import calibrated
from ..data.trial import Trial
from ..data.variables import Variable

MODELS = ("interaction", "additive", "linear")
# A pair's surface is built from each mediator's line and its three smoothest curves.
MARGIN_SIZE = 4
MAX_MEDIATORS_ALL_PAIRED = 3


def default_pairs(mediators: Sequence[Hashable]) -> list[tuple[Hashable, Hashable]]:
    few = len(mediators) <= MAX_MEDIATORS_ALL_PAIRED
    return list(itertools.combinations(mediators, 2)) if few else []


class Terms:
    """Which columns the model has, and how rough each is. ``baseline`` has the covariates' own."""

    def __init__(
        self,
        trial: Trial,
        model: str,
        pairs: Sequence[tuple[int, int]],
        basis_size: int = BASIS_SIZE,
        three_way: bool = False,
    ) -> None:
        self.basis_size = size = 2 if model == "linear" else basis_size
        self.pairs = list(pairs)
        self.bases = [spline_basis(m, size) for m in trial.mediator_values[trial.has_mediators].T]
        covariates = [covariate_term(trial, covariate, size) for covariate in trial.covariates]
        self.baseline = np.hstack([np.empty((len(trial.arm), 0)), *(c for c, _ in covariates)])

        # One matrix for each term, with a row for each of its penalties.
        smooths = [basis.roughness[None] for basis in self.bases]
        surfaces = [_surface_roughness(self.bases[j], self.bases[k]) for j, k in pairs]
        baseline = [roughness[None] for _, roughness in covariates]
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
        surfaces = [_surface(smooths[j], smooths[k]) for j, k in self.pairs]
        return np.hstack([np.ones((len(mediators), 1)), *smooths, *surfaces])

    def in_arm(self, coefficients: Floats, arm: int) -> Floats:
        """The coefficients of the shared columns when the treatment is set to ``arm``."""
        shared = coefficients[:, : self.n_shared].copy()
        shared[:, : self.n_by] += arm * coefficients[:, self.n_shared :]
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
