"""The Gibbs sampler of Albert and Chib (1993), for the probit link.

It draws each person's latent score, then the slopes, then each cutpoint between the scores on
either side. With many people that gap is tiny, so the cutpoints crawl.
"""

import numpy as np
import scipy

from ..core.arrays import Floats
from ..core.running import progress
from .cumulative_link import FAR, Model, padded
from .metropolis import Posterior

THINNING = 10
# The chains start twice as far from the mode as a posterior draw, so that R-hat can see a crawl.
OVERDISPERSION = 2


def sample(
    model: Model, n_chains: int, n_draws: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return cutpoints [chain, draw, set, cut] and slopes [chain, draw, slope], after a warm-up."""
    posterior = Posterior(model)
    mode, turn = posterior.approximation()
    noise = OVERDISPERSION * rng.normal(size=(n_chains, len(mode)))
    _, cutpoints, slopes = posterior.unpacked(mode + (noise @ turn).clip(-3, 3))

    person = np.repeat(np.arange(len(model.weights)), model.weights.astype(int))  # in order of cell
    design, filled = model.design[person], model.counts > 0
    starts = (np.cumsum(model.counts[filled]) - model.counts[filled]).astype(np.intp)
    covariance = np.linalg.inv(design.T @ design + np.diag(model.prior_precision))
    root = np.linalg.cholesky(covariance)
    lowest, highest = (np.full((n_chains, *filled.shape), end) for end in (FAR, -FAR))

    kept, warm_up = [], n_draws // 4
    for _ in progress(range(warm_up + n_draws), warm_up + n_draws, "Sampling"):
        for _sweep in range(THINNING):
            low, high = (edge[:, person] for edge in model.edges(cutpoints, slopes))
            scores = slopes @ design.T + truncated_normal(low, high, rng)
            slopes = scores @ design @ covariance + rng.normal(size=slopes.shape) @ root.T
            lowest[:, filled] = np.minimum.reduceat(scores, starts, axis=1)
            highest[:, filled] = np.maximum.reduceat(scores, starts, axis=1)
            cutpoints = _draw_cutpoints(model, cutpoints, highest[..., :-1], lowest[..., 1:], rng)
        kept.append((cutpoints, slopes))
    cutpoints, slopes = (np.stack(draws[warm_up:], axis=1) for draws in zip(*kept, strict=True))
    return cutpoints, slopes


def truncated_normal(low: Floats, high: Floats, rng: np.random.Generator) -> Floats:
    side = np.where(low > 0, -1.0, 1.0)  # the lower tail keeps its digits
    start, end = scipy.special.ndtr(side * low), scipy.special.ndtr(side * high)
    share = (start + (end - start) * rng.random(low.shape)).clip(1e-300, 1 - 1e-16)
    return np.asarray(side * scipy.special.ndtri(share))


def _draw_cutpoints(
    model: Model, cutpoints: Floats, floor: Floats, ceiling: Floats, rng: np.random.Generator
) -> Floats:
    if model.shared:
        return rng.uniform(floor, ceiling)
    # The Dirichlet prior ties neighbours, so every other cutpoint takes a Metropolis step in turn.
    for parity in (0, 1):
        ends = padded(cutpoints)
        before, after = ends[..., :-2], ends[..., 2:]
        proposed = truncated_normal(np.maximum(floor, before), np.minimum(ceiling, after), rng)
        below, above = model.prior_counts[:, :-1] - 1, model.prior_counts[:, 1:] - 1
        new, old = (
            below * np.log(model.link.between(before, cut))
            + above * np.log(model.link.between(cut, after))
            for cut in (proposed, cutpoints)
        )
        accepted = new - old > -rng.exponential(size=new.shape)
        in_turn = np.arange(cutpoints.shape[-1]) % 2 == parity
        cutpoints = np.where(accepted & in_turn, proposed, cutpoints)
    return cutpoints
