"""The blocked Gibbs sampler (Ishwaran and James 2001), with rows in every inner loop."""

import math
from collections.abc import Sequence

import numpy as np
from numpy import float32
from numpy.random import Generator

from ..core.arrays import Singles
from ..core.running import progress
from .kernels import compiled, decay
from .mixture import Mixture
from .model import CHAINS, Model, Prior, Rows, State
from .moves import reallocate, reorder
from .parameters import draw_parameters

WARM_UP = 0.2
BLOCK = 512  # rows whose chances fit in the processor's cache


def run_chains(
    model: Model, components: Sequence[int], n_sweeps: int, n_draws: int, moves: bool, seed: int
) -> list[Mixture]:
    """Return well-spaced draws of the mixture, one chain after another."""
    (n_outer, n_inner), (n_columns, n) = map(int, components), model.rows.columns.shape
    prior, kept_in_chain, mixtures = model.prior(), n_draws // CHAINS, []
    stops = np.linspace(WARM_UP * n_sweeps, n_sweeps, kept_in_chain).round().astype(int)
    stretches = np.diff(stops, prepend=0).tolist() * CHAINS
    for number, stretch in enumerate(progress(stretches, CHAINS * n_sweeps, "Sampling", int)):
        if number % kept_in_chain == 0:
            rng = np.random.default_rng([seed, 0, number])
            rows = model.rows._replace(columns=model.rows.columns.copy())
            # Gibbs empties a spare cluster sooner than it fills one, so start with plenty.
            outer, inner = (rng.choice(-(-size // 2), size=(n,)) for size in components)
            state = State.start(outer * n_inner + inner, n_outer, n_inner, n_columns)
            draw_parameters(state, rows, prior, rng)
        sweep(state, rows, prior, stretch, moves, rng)
        mixtures.append(Mixture.of(state, model.has_confounder))
    return mixtures


@compiled
def sweep(
    state: State, rows: Rows, prior: Prior, n_sweeps: int, moves: bool, rng: Generator
) -> None:
    for _ in range(n_sweeps):
        outer_fit = draw_labels(state, rows, rng)
        if moves:
            reallocate(state, outer_fit, rng)
        draw_missing(state, rows, rng)
        reorder(state, rng)
        draw_parameters(state, rows, prior, rng)


@compiled
def draw_labels(state: State, rows: Rows, rng: Generator) -> Singles:
    """Give each row a cluster. Return the log likelihood of its M and Y in each outer one.

    Most clusters weigh next to nothing. So rows in open clusters choose among those, and any other
    row waits. That is still an exact Gibbs step, since only the weights say which are open.
    """
    (n_outer, n_inner), (size, n) = state.log_weights.shape, rows.columns.shape
    p, n_labels, n_open = size - 3, len(state.densities), 0
    choices = np.zeros(n_labels, np.intp)
    for label in range(n_labels):
        choices[n_open] = label
        n_open += state.is_open[label]
    densities = np.zeros((n_open, 2 * p), float32)
    scaled = np.zeros((n_open + 2 * n_outer, size), float32)
    log_sd = np.zeros(len(scaled), float32)
    for place in range(len(scaled)):
        r = choices[place] if place < n_open else n_labels + place - n_open
        log_sd[place] = math.log(state.variances[r]) / 2
        for c in range(size):
            scaled[place, c] = state.coefficients[r, c] / math.sqrt(2 * state.variances[r])
        if place < n_open:
            for c in range(2 * p):
                densities[place, c] = state.densities[r, c]
            densities[place, 0] += state.log_weights[r // n_inner, r % n_inner]

    outer_fit = np.zeros((n_outer, n), float32)
    for start in range(0, n, BLOCK):
        stop = min(start + BLOCK, n)
        columns = rows.columns[:, start:stop].copy()
        powers = np.empty((2 * p, stop - start), float32)
        for c in range(p):
            for i, value in enumerate(columns[c]):
                powers[c, i], powers[p + c, i] = value, value * value
        residuals, chances = np.dot(scaled, columns), np.dot(densities, powers)
        for place in range(n_open, len(scaled)):
            which, k = divmod(place - n_open + n_outer, n_outer)
            counted = rows.counted[which, start:stop]
            _add_normal(outer_fit[k, start:stop], residuals[place], log_sd[place], counted)
        for place in range(n_open):
            own, outer = chances[place], outer_fit[choices[place] // n_inner, start:stop]
            _add_normal(own, residuals[place], log_sd[place], rows.counted[0, start:stop])
            for i in range(len(own)):
                own[i] += outer[i]
        for i, chosen in enumerate(_choose(chances, rng)):
            if state.is_open[state.labels[start + i]]:
                state.labels[start + i] = choices[int(chosen)]
    return outer_fit


@compiled
def _add_normal(total: Singles, residuals: Singles, log_sd: float32, counted: Singles) -> None:
    for i in range(len(total)):
        total[i] -= counted[i] * (log_sd + residuals[i] * residuals[i])


@compiled
def _choose(chances: Singles, rng: Generator) -> Singles:
    """Draw a position in each column of log chances."""
    size, n = chances.shape
    best, total, passed = np.zeros(n, float32), np.zeros(n, float32), np.zeros(n, float32)
    for place in range(size):
        for i in range(n):
            best[i] = max(best[i], chances[place, i]) if place else chances[0, i]
    for place in range(size):
        for i in range(n):
            total[i] += decay(best[i] - chances[place, i])
            chances[place, i] = total[i]
    for i in range(n):
        total[i] *= 1 - rng.random()
    for place in range(size - 1):
        for i in range(n):
            passed[i] += float32(chances[place, i] < total[i])
    return passed


@compiled
def draw_missing(state: State, rows: Rows, rng: Generator) -> None:
    """Draw each missing V or M from the normal that its cluster's three regressions imply."""
    n_outer, n_inner = state.log_weights.shape
    size = len(rows.columns)
    for missing in range(2):
        column = size - 3 + missing
        for i, label in enumerate(state.labels):
            if not rows.imputed[missing, i]:
                continue
            precision = pull = 0.0
            for which in range(3):
                r = (n_inner + which - 1) * n_outer + label // n_inner if which else label
                gap = 0.0
                for c in range(size):
                    gap += state.coefficients[r, c] * rows.columns[c, i]
                weight = rows.counted[which, i] * state.coefficients[r, column] / state.variances[r]
                precision += weight * state.coefficients[r, column]
                pull += weight * gap
            rows.columns[column, i] += (
                math.sqrt(precision) * rng.standard_normal() - pull
            ) / precision
