r"""The default sampler: independent proposals that are nearly the posterior itself.

Write each set of category probabilities as :math:`g / \sum g`. Without slopes, the :math:`g_k` are
independent gamma variables, and the draws are exact. With them, the same log-gammas are moved and
turned to match the posterior's mode and curvature, and a Metropolis-Hastings step corrects what is
left. A normal proposal would fail on a long scale, where most categories are thin.
"""

from collections.abc import Callable, Iterable

import numpy as np
import scipy

from ..core.arrays import Floats, Ints
from .cumulative_link import Model

CELLS = 200_000
# Slopes are proposed from a t distribution, whose heavier tails keep a chain from sticking.
SLOPE_DF = 12
# Proposals whose importance weights are less even than this are run for longer, and thinned.
GOOD_EFFICIENCY, MAX_THINNING = 0.5, 16


def sample(
    model: Model, n_chains: int, n_draws: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return cutpoints [chain, draw, set, cut] and slopes [chain, draw, slope]."""
    posterior = Posterior(model)
    if not model.design.size:
        gammas = rng.standard_gamma(posterior.shapes, (n_chains, n_draws, *model.counts.shape))
        cutpoints = model.link.cutpoints(gammas / gammas.sum(axis=-1, keepdims=True))
        return cutpoints, np.empty((n_chains, n_draws, 0))

    mode, turn = posterior.approximation()
    points, ratios = posterior.propose(mode, turn, n_chains * n_draws, rng)
    efficiency = 1 / (len(ratios) * (scipy.special.softmax(ratios) ** 2).sum())
    thinning = int(min(np.ceil(GOOD_EFFICIENCY / efficiency**2), MAX_THINNING))
    if thinning > 1:
        mode = posterior.recentred(mode, turn, points, ratios)
        points, ratios = posterior.propose(mode, turn, thinning * n_chains * n_draws, rng)
    chains = [
        own[_accepted(ratios[own], rng)[thinning - 1 :: thinning]]
        for own in np.arange(len(ratios)).reshape(n_chains, -1)
    ]
    _, cutpoints, slopes = posterior.unpacked(points[np.array(chains)])
    return cutpoints, slopes


def refit(
    model: Model, row_weights: Callable[[int], Iterable[Floats]], rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return cutpoints and slopes as [draw, ...], for rows that are clustered or weighted.

    Each draw is one Newton step from the mode, under its own row weights and a redrawn prior.
    So the draws have the sandwich's covariance.
    """
    posterior, parts = Posterior(model), []
    mode, turn = posterior.approximation()
    prior, shapes = model.prior_counts.ravel(), posterior.shapes.ravel()
    at_mode = posterior.gradient(mode, model.weights[None])
    for drawn in row_weights(1 + CELLS // model.pooling.shape[0]):
        weights, gammas = drawn @ model.pooling, rng.standard_gamma(prior, (len(drawn), prior.size))
        slopes = rng.normal(size=(len(drawn), len(model.ridge))) * np.sqrt(model.prior_precision)
        pull = posterior.gradient(mode, weights) - at_mode + np.hstack([gammas - prior, slopes])
        ratio = np.c_[(weights @ model.cells + gammas) / shapes, np.ones(slopes.shape)]
        parts.append((np.log(ratio.clip(1e-100)), pull @ turn.T @ turn - (ratio - 1)))
    # The categories' own totals move the gammas exactly, which is all that happens without slopes.
    # The rest of the step is taken in a straight line in the cutpoints, as the slopes' is.
    exact, rest = map(np.vstack, zip(*parts, strict=True))
    moved, nudged, start = (posterior.unpacked(mode + h)[1] for h in (exact, 1e-5 * rest, 0))
    return np.sort(moved + (nudged - start) / 1e-5), (mode + rest)[:, prior.size :]


def choose_ridges(model: Model) -> None:
    if model.ridge.any():
        mode, turn = Posterior(model).approximation()
        slopes = slice(model.counts.size, None)
        model.shrink(mode[slopes], turn[:, slopes].T @ turn[:, slopes])


def _accepted(log_ratios: Floats, rng: np.random.Generator) -> Ints:
    """Return the proposal that a chain holds at each step. It starts at a draw by importance."""
    state = int(np.argmax(log_ratios + rng.gumbel(size=len(log_ratios))))
    ratios, states = log_ratios.tolist(), []
    for step, slack in enumerate(rng.exponential(size=len(ratios)).tolist()):
        if ratios[step] + slack > ratios[state]:
            state = step
        states.append(state)
    return np.array(states)


class Posterior:
    """The density of a point: the log-gammas, and then the slopes."""

    def __init__(self, model: Model) -> None:
        self.model, self.shapes = model, model.counts + model.prior_counts
        self._split = self.shapes.size

    def unpacked(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        logs = points[..., : self._split].reshape(*points.shape[:-1], *self.shapes.shape)
        cutpoints = self.model.link.cutpoints(scipy.special.softmax(logs, axis=-1))
        return logs, cutpoints, points[..., self._split :]

    def log_density(self, points: Floats) -> Floats:
        model = self.model
        logs, cutpoints, slopes = self.unpacked(points)
        density: Floats = (
            np.log(model.link.between(*model.edges(cutpoints, slopes))) @ model.weights
        )
        # The gammas' total is free, so it is given the law that it has without slopes.
        density += scipy.special.logsumexp(logs, axis=-1) @ model.counts.sum(axis=1)
        density += (model.prior_counts * logs - np.exp(logs)).sum(axis=(-2, -1))
        if model.shared:
            density -= model.link.log_density(cutpoints).sum(axis=(-2, -1))
        return np.asarray(density - slopes**2 @ model.prior_precision / 2)

    def gradient(self, point: Floats, weights: Floats) -> Floats:
        """Return the gradient under each set of the distinct rows' weights, as [set, parameter]."""
        model, link = self.model, self.model.link
        logs, cutpoints, slopes = self.unpacked(point)
        low, high = model.edges(cutpoints, slopes)
        share = weights / link.between(low, high)
        at_low, at_high = (share * np.exp(link.log_density(edge)) for edge in (low, high))
        below, above, counts = (
            (own @ model.cells).reshape(-1, *logs.shape) for own in (at_low, at_high, weights)
        )
        by_cut = above[..., :-1] - below[..., 1:]
        if model.shared:
            by_cut -= (
                link.log_density(cutpoints + 1e-4) - link.log_density(cutpoints - 1e-4)
            ) / 2e-4
        by_share = by_cut * np.exp(-link.log_density(cutpoints))
        by_probability = by_share @ np.tri(logs.shape[1] - 1, logs.shape[1])
        p = scipy.special.softmax(logs, axis=1)
        by_log = p * (by_probability - (p * by_probability).sum(axis=2, keepdims=True))
        by_log += p * counts.sum(axis=2, keepdims=True) + model.prior_counts - np.exp(logs)
        by_slope = (at_low - at_high) @ model.design - model.prior_precision * slopes
        return np.hstack([by_log.reshape(len(weights), -1), by_slope])

    def approximation(self) -> tuple[Floats, Floats]:
        """Return the mode, and a matrix that turns standard noise into the posterior's."""
        model, weights = self.model, self.model.weights[None]
        information = model.weights @ model.design**2 + model.prior_precision
        unit = np.append(self.shapes, information) ** -0.5
        start = np.append(np.log(self.shapes), 0 * information)
        found = scipy.optimize.minimize(
            lambda u: -self.log_density(start + unit * u),
            np.zeros(len(start)),
            jac=lambda u: -unit * self.gradient(start + unit * u, weights)[0],
            method="L-BFGS-B",
            bounds=[(-25 / size, 25 / size) for size in unit],
        )
        mode = start + unit * found.x
        steps = np.diag(1e-4 * unit)
        changes = [
            self.gradient(mode - h, weights) - self.gradient(mode + h, weights) for h in steps
        ]
        curvature = unit * np.vstack(changes) / 2e-4
        # An empty category's log-gamma has a very long tail, which must not leak into the rest.
        empty = np.flatnonzero(model.counts.ravel() == 0)
        curvature[empty] = curvature[:, empty] = 0
        curvature[empty, empty] = 1
        sizes, axes = np.linalg.eigh((curvature + curvature.T) / 2)
        return mode, (axes / np.sqrt(np.maximum(sizes, 1e-6))) @ axes.T * unit

    def propose(
        self, mode: Floats, turn: Floats, size: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Return points, and the log of their posterior density over their proposal density."""
        shapes, n_slopes = self.shapes.ravel(), len(mode) - self._split
        # A gamma of small shape underflows, so its logarithm is drawn in two parts.
        logs = np.log(rng.standard_gamma(shapes + 1, (size, len(shapes))))
        logs -= rng.exponential(size=logs.shape) / shapes
        df = max(SLOPE_DF, n_slopes)
        slopes = rng.standard_t(df, (size, n_slopes))
        proposal = (shapes * logs - np.exp(logs)).sum(axis=1)
        proposal -= (df + 1) / 2 * np.log1p(slopes**2 / df).sum(axis=1)
        points = mode + np.hstack([(logs - np.log(shapes)) * np.sqrt(shapes), slopes]) @ turn
        parts = np.array_split(points, min(size, 1 + size * len(self.model.weights) // CELLS))
        return points, np.concatenate([self.log_density(part) for part in parts]) - proposal

    def recentred(self, mode: Floats, turn: Floats, points: Floats, ratios: Floats) -> Floats:
        """Move the proposals by a ridge regression of their log ratios on their own scores."""
        scores, root = (
            np.linalg.solve(turn.T, (points - mode).T),
            np.sqrt(self.shapes.reshape(-1, 1)),
        )
        scores[: self._split] = root * np.expm1(scores[: self._split] / root)
        gram = scores @ scores.T + len(mode) * np.eye(len(mode))
        rise = (ratios - np.median(ratios)).clip(min=-10)
        return np.asarray(mode + np.linalg.solve(gram, scores @ rise) @ turn)
