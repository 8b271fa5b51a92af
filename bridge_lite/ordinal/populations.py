"""From the latent model to τ, η and γ, for a population or for the trial's own people."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ..core.arrays import Floats
from . import copula
from .cumulative_link import People, link_named, padded
from .gibbs import truncated_normal

CELLS = 60_000
MIN_NODES, MAX_NODES = 4, 16


@dataclass(frozen=True)
class Draws:
    """Cutpoints [draw, arm, cut] and slopes [draw, slope]. Chains lie end to end."""

    people: People
    link: str
    cutpoints: Floats
    slopes: Floats
    seed: int

    def normal_scores(self, edges: Floats) -> Floats:
        if self.link == "probit":
            return edges
        return -np.sign(edges) * scipy.special.ndtri(link_named(self.link).cdf(-np.abs(edges)))

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """Values of x'b and their weights, as [draw, node], that stand for everybody.

        A row matters only through x'b. Bayesian-bootstrap weights allow for sampling the rows.
        """
        if not self.slopes.size:
            return np.zeros((len(self.slopes), 1)), np.ones((len(self.slopes), 1))
        rows, counts = np.unique(self.people.covariates, axis=0, return_counts=True)
        spread = (self.people.covariates @ self.slopes.mean(axis=0)).std()
        n_nodes = int(np.clip(np.ceil(2 + 4 * spread), MIN_NODES, MAX_NODES))
        rng, parts = np.random.default_rng([self.seed, 1]), []
        for draws in self._batches(len(rows)):
            values = self.slopes[draws] @ rows.T
            weights = rng.standard_gamma(counts, values.shape)
            weights /= weights.sum(axis=1, keepdims=True)
            few = len(rows) <= 2 * n_nodes
            parts.append((values, weights) if few else _gauss_rule(values, weights, n_nodes))
        nodes, weights = map(np.vstack, zip(*parts, strict=True))
        return nodes, weights

    def scores(self, draws: slice) -> tuple[Floats, Floats]:
        """Return the control and the treated normal scores, as [draw, node, cut]."""
        edges = self.cutpoints[draws, :, None] - self.grid[0][draws, None, :, None]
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
        (arm, known, covariates), unseen = self.people, np.isnan(self.people.outcome)
        rng, parts = np.random.default_rng([self.seed, 2]), []
        for draws in self._batches(len(arm)):
            mean, cutpoints = self.slopes[draws] @ covariates.T, padded(self.cutpoints[draws])
            outcome = np.tile(np.nan_to_num(known).astype(np.intp), (len(mean), 1))
            errors = link_named(self.link).quantile(rng.random((len(mean), unseen.sum())))
            passed = cutpoints[:, arm[unseen], 1:-1] < (mean[:, unseen] + errors)[..., None]
            outcome[:, unseen] = passed.sum(axis=2)
            each = np.arange(len(mean))[:, None]
            low, high, other_low, other_high = (
                self.normal_scores(cutpoints[each, world, outcome + step] - mean)
                for world in (arm, 1 - arm)
                for step in (0, 1)
            )
            seen, noise = truncated_normal(low, high, rng), rng.normal(size=mean.shape)
            treated, by_rho = arm == 1, []
            for value in _own(rho, draws)[..., None]:
                other = value * seen + np.sqrt(1 - value**2) * noise
                worse, better = other > other_high, other <= other_low
                helped = (worse & treated | better & ~treated).mean(axis=1)
                harmed = (worse | better).mean(axis=1) - helped
                by_rho.append(np.column_stack([1 - harmed, helped, helped - harmed]))
            parts.append(by_rho)
        return np.concatenate(parts, axis=1).round(12)

    @property
    def _cells(self) -> int:
        return int(self.grid[0].shape[1] * self.cutpoints.shape[2])

    def _batches(self, cells: int) -> list[slice]:
        size = max(CELLS // cells, 1)
        return [slice(start, start + size) for start in range(0, len(self.cutpoints), size)]


def _own(rho: Floats, draws: slice) -> Floats:
    return rho if rho.shape[1] == 1 else rho[:, draws]


def _gauss_rule(values: Floats, weights: Floats, n_nodes: int) -> tuple[Floats, Floats]:
    """For each row, find nodes and weights that share its first 2n - 1 moments (Golub-Welsch)."""
    jacobi = np.zeros((len(values), n_nodes, n_nodes))
    now, before, size = np.sqrt(weights), np.zeros(values.shape), np.zeros(len(values))
    for k in range(n_nodes):
        moved = values * now
        jacobi[:, k, k] = np.einsum("di,di->d", moved, now)
        if k + 1 < n_nodes:
            moved -= jacobi[:, k, k, None] * now + size[:, None] * before
            size = jacobi[:, k + 1, k] = np.sqrt(np.einsum("di,di->d", moved, moved))
            now, before = moved / np.maximum(size, 1e-150)[:, None], now
    nodes, vectors = np.linalg.eigh(jacobi)
    return nodes, vectors[:, 0] ** 2
