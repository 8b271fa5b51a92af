"""From the latent model to τ, η and γ, for a population or for the trial's own people."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import scipy

from ..core.arrays import Floats
from . import copula
from .cumulative_link import People, link_named, one_hot, padded
from .gibbs import truncated_normal

CELLS = 60_000
MIN_NODES, MAX_NODES = 4, 16


@dataclass(frozen=True)
class Draws:
    """Cutpoints [draw, arm, cut] and slopes [draw, arm, slope]. Chains lie end to end."""

    people: People
    link: str
    cutpoints: Floats
    slopes: Floats
    seed: int
    row_weights: Callable[[int], Iterator[Floats]]  # each draw's, in batches of this size

    def normal_scores(self, edges: Floats) -> Floats:
        if self.link == "probit":
            return edges
        return -np.sign(edges) * scipy.special.ndtri(link_named(self.link).cdf(-np.abs(edges)))

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """Values of x'b as [draw, arm, node], and their weights, that stand for everybody.

        A row matters only through its two values of x'b. Row weights allow for sampling the rows.
        """
        if not self.slopes.size:
            return np.zeros((len(self.slopes), 2, 1)), np.ones((len(self.slopes), 1))
        rows, which = np.unique(self.people.covariates, axis=0, return_inverse=True)
        spread = (self.people.covariates @ self.slopes.mean(axis=0).T).std(axis=0).max()
        n_nodes = int(np.clip(np.ceil(2 + 4 * spread), MIN_NODES, MAX_NODES))
        batches, pooling, parts = self._batches(len(which)), one_hot(which.ravel()), []
        for draws, drawn in zip(batches, self.row_weights(batches[0].stop), strict=True):
            values, weights = self.slopes[draws] @ rows.T, drawn @ pooling / drawn.sum(1)[:, None]
            few = len(rows) <= 2 * n_nodes
            parts.append((values, weights) if few else _gauss_rule(values, weights, n_nodes))
        nodes, weights = map(np.vstack, zip(*parts, strict=True))
        return nodes, weights

    def scores(self, draws: slice) -> tuple[Floats, Floats]:
        """Return the control and the treated normal scores, as [draw, node, cut]."""
        edges = self.cutpoints[draws, :, None] - self.grid[0][draws, ..., None]
        scores = self.normal_scores(edges).clip(-12, 12)
        return scores[:, 0], scores[:, 1]

    def margins(self) -> Floats:
        """Return the probabilities [draw, arm, category]."""
        below = [
            np.einsum("adnk,dn->dak", scipy.special.ndtr(self.scores(d)), self.grid[1][d])
            for d in self._batches(self._cells)
        ]
        return np.diff(np.vstack(below), axis=2, prepend=0, append=1).clip(min=0)

    def super_population(self, rho: Floats) -> Floats:
        """From ρ as [value, draw or 1], return [value, draw, estimand]."""
        parts = []
        for draws in self._batches(3 * self._cells):
            found = copula.estimands(*self.scores(draws), _own(rho, draws)[..., None])
            parts.append(np.einsum("rdne,dn->rde", found, self.grid[1][draws]))
        return np.concatenate(parts, axis=1).clip([0, 0, -1], 1)

    def finite_population(self, rho: Floats) -> Floats:
        """Impute each person's other outcome, given the one that was seen, and count."""
        arm, known, covariates, weights, *_ = self.people
        unseen, weights = np.isnan(known), weights / weights.sum()
        rng, parts = np.random.default_rng([self.seed, 2]), []
        for draws in self._batches(len(arm)):
            means, cutpoints = self.slopes[draws] @ covariates.T, padded(self.cutpoints[draws])
            own, opposite = (means[:, world, np.arange(len(arm))] for world in (arm, 1 - arm))
            outcome = np.tile(np.nan_to_num(known).astype(np.intp), (len(own), 1))
            errors = link_named(self.link).quantile(rng.random((len(own), unseen.sum())))
            passed = cutpoints[:, arm[unseen], 1:-1] < (own[:, unseen] + errors)[..., None]
            outcome[:, unseen] = passed.sum(axis=2)
            each = np.arange(len(own))[:, None]
            low, high, other_low, other_high = (
                self.normal_scores(cutpoints[each, world, outcome + step] - mean)
                for world, mean in ((arm, own), (1 - arm, opposite))
                for step in (0, 1)
            )
            seen, noise = truncated_normal(low, high, rng), rng.normal(size=own.shape)
            treated, by_rho = arm == 1, []
            for value in _own(rho, draws)[..., None]:
                other = value * seen + np.sqrt(1 - value**2) * noise
                worse, better = other > other_high, other <= other_low
                helped = (worse & treated | better & ~treated) @ weights
                harmed = (worse | better) @ weights - helped
                by_rho.append(np.column_stack([1 - harmed, helped, helped - harmed]))
            parts.append(by_rho)
        return np.concatenate(parts, axis=1).round(12)

    @property
    def _cells(self) -> int:
        return int(self.grid[1].shape[1] * self.cutpoints.shape[2])

    def _batches(self, cells: int) -> list[slice]:
        size = max(CELLS // cells, 1)
        return [slice(start, start + size) for start in range(0, len(self.cutpoints), size)]


def _own(rho: Floats, draws: slice) -> Floats:
    return rho if rho.shape[1] == 1 else rho[:, draws]


def _gauss_rule(values: Floats, weights: Floats, n_nodes: int) -> tuple[Floats, Floats]:
    """Stand for the values [draw, arm, row] by a few pairs, along the line that they lie nearest.

    Along it, the nodes share the rows' first 2n - 1 moments (Golub-Welsch). Across it,
    they follow the best polynomial, one residual standard deviation to either side.
    """
    axes = np.linalg.eigh((values * weights[:, None]) @ values.swapaxes(1, 2))[1]
    root, dot = np.sqrt(weights + 1e-30), partial(np.einsum, "di,di->d")
    across, along = (axes.swapaxes(1, 2) @ values).swapaxes(0, 1)
    jacobi, fit = np.zeros((len(values), n_nodes, n_nodes)), np.zeros((len(values), 1, n_nodes))
    now, before, size, across = root, 0 * root, np.zeros(len(values)), root * across
    for k in range(n_nodes):
        moved = along * now
        jacobi[:, k, k], fit[:, 0, k] = dot(moved, now), dot(across, now)
        if k + 1 < n_nodes:
            moved -= jacobi[:, k, k, None] * now + size[:, None] * before
            size = jacobi[:, k + 1, k] = np.sqrt(dot(moved, moved))
            now, before = moved / np.maximum(size, 1e-150)[:, None], now
    nodes, vectors = np.linalg.eigh(jacobi)
    curve = (fit @ vectors)[:, 0] / np.where(vectors[:, 0] == 0, 1, vectors[:, 0])
    residual = np.sqrt((dot(across, across) - (fit**2).sum(axis=(1, 2))).clip(min=0))
    sides = [np.stack([curve + side * residual[:, None], nodes], axis=1) for side in (-1, 1)]
    return axes @ np.concatenate(sides, axis=2), np.tile(vectors[:, 0] ** 2 / 2, 2)
