"""Draws every cluster's parameters and weight, given the rows that it holds."""

import math

import numpy as np
from numpy.random import Generator

from ..core.arrays import Floats, Ints, Singles
from .kernels import compiled, compiled_sums
from .model import Prior, Rows, State

# Variances are scaled inverse chi-squared. A covariate's mean is N(0, 2 * its variance).
DEGREES, COVARIATE_VARIANCE, MEAN_WEIGHT = 3.0, 0.5, 0.5
# A cluster sits out a sweep if its weight would not give it this share of one row.
NEGLIGIBLE = 0.05


@compiled
def draw_parameters(state: State, rows: Rows, prior: Prior, rng: Generator) -> None:
    n_outer, n_inner = state.log_weights.shape
    n_labels, size = n_outer * n_inner, len(rows.columns)
    order, starts = _by_label(state.labels, n_labels)
    _draw_weights(state, starts, rng)
    work, columns = np.empty((2, size, size)), _in_order(rows.columns, order)
    counted = _in_order(rows.counted, order)
    for r in range(n_labels + 2 * n_outer):
        if r < n_labels:
            which, start, stop = 0, starts[r], starts[r + 1]
            if start == stop and not state.is_open[r]:
                continue  # nothing reads this cluster's parameters before they are drawn again
            _draw_density(state.densities[r], columns, rows.factors, start, stop, rng)
        else:
            which, k = divmod(r - n_labels + n_outer, n_outer)
            start, stop = starts[k * n_inner], starts[(k + 1) * n_inner]
        response = size - 3 + which
        _fill_gram(work[0], columns, counted[which, start:stop], start, response)
        state.variances[r] = _draw_regression(
            state.coefficients[r], state.variances[r], work, prior, which, rng
        )


@compiled
def _draw_weights(state: State, starts: Ints, rng: Generator) -> None:
    n_outer, n_inner = state.log_weights.shape
    least = math.log(NEGLIGIBLE / len(state.labels))
    outer = np.empty(n_outer)
    state.concentrations[-1] = _break_stick(
        outer, starts, 0, n_inner, state.concentrations[-1], rng
    )
    for k in range(n_outer):
        state.concentrations[k] = _break_stick(
            state.log_weights[k], starts, k * n_inner, 1, state.concentrations[k], rng
        )
        for j in range(n_inner):
            state.log_weights[k, j] += outer[k]
            state.is_open[k * n_inner + j] = state.log_weights[k, j] > least


@compiled
def _by_label(labels: Ints, n_labels: int) -> tuple[Ints, Ints]:
    """Sort the rows by label, and say where each label's begin."""
    starts, order = np.zeros(n_labels + 2, np.intp), np.zeros(len(labels), np.intp)
    for label in labels:
        starts[label + 2] += 1
    for label in range(n_labels):
        starts[label + 2] += starts[label + 1]
    for i, label in enumerate(labels):
        order[starts[label + 1]] = i
        starts[label + 1] += 1
    return order, starts


@compiled
def _in_order(columns: Singles, order: Ints) -> Singles:
    """Put each cluster's rows side by side, where sums over them are quick."""
    ordered = np.empty(columns.shape, np.float32)
    for c in range(len(columns)):
        for place, i in enumerate(order):
            ordered[c, place] = columns[c, i]
    return ordered


@compiled_sums
def _fill_gram(gram: Floats, columns: Singles, counted: Singles, start: int, response: int) -> None:
    for a in range(response + 1):
        for b in range(a + 1):
            left, right, total = columns[a, start:], columns[b, start:], 0.0
            for i in range(len(counted)):
                total += counted[i] * left[i] * right[i]
            gram[a, b] = total


@compiled
def _draw_regression(
    beta: Floats, variance: float, work: Floats, prior: Prior, which: int, rng: Generator
) -> float:
    """Draw ``beta`` given the variance, and return a variance drawn given ``beta``."""
    gram, root, p = work[0], work[1], len(beta) - 3 + which
    # A Cholesky factor and two triangular solves. At this size, a call to LAPACK costs more.
    for a in range(p):
        solved = prior.precision_times_mean[which, a] + gram[p, a] / variance
        for b in range(a + 1):
            entry = prior.precision[which, a, b] + gram[a, b] / variance
            for c in range(b):
                entry -= root[a, c] * root[b, c]
            root[a, b] = entry / root[b, b] if b < a else math.sqrt(entry)
        for b in range(a):
            solved -= root[a, b] * beta[b]
        beta[a] = solved / root[a, a]
    for a in range(p - 1, -1, -1):
        solved = beta[a] + rng.standard_normal()
        for b in range(a + 1, p):
            solved -= root[b, a] * beta[b]
        beta[a] = solved / root[a, a]
    beta[p] = -1

    squares = DEGREES * prior.variance[which]
    for a in range(p + 1):
        for b in range(a + 1):
            squares += (1 + (b < a)) * beta[a] * gram[a, b] * beta[b]
    return squares / (2 * rng.standard_gamma((DEGREES + gram[0, 0]) / 2))


@compiled
def _draw_density(
    density: Floats, columns: Singles, factors: Ints, start: int, stop: int, rng: Generator
) -> None:
    """Draw Dirichlet(1, ..., 1) shares for Z and each factor, and a normal for each number."""
    p, n = len(density) // 2, stop - start
    density[0] = 0
    for f in range(len(factors) - 1):
        in_first_level, total = float(n), 0.0
        for c in range(factors[f], factors[f + 1]):
            count = 0.0
            for value in columns[c, start:stop]:
                count += value
            in_first_level -= count
            density[c] = rng.standard_gamma(1 + count)
            total += density[c]
        first = rng.standard_gamma(1 + in_first_level)
        density[0] += math.log(first / (first + total))
        for c in range(factors[f], factors[f + 1]):
            density[c] = math.log(density[c] / first)
    for c in range(factors[-1], p):
        total, squares, weight = 0.0, DEGREES * COVARIATE_VARIANCE, n + MEAN_WEIGHT
        for value in columns[c, start:stop]:
            total += value
            squares += value * value
        variance = (squares - total * total / weight) / (2 * rng.standard_gamma((DEGREES + n) / 2))
        mean = total / weight + math.sqrt(variance / weight) * rng.standard_normal()
        density[0] -= (math.log(variance) + mean * mean / variance) / 2
        density[c], density[p + c] = mean / variance, -0.5 / variance


@compiled
def _break_stick(
    log_weights: Floats, starts: Ints, first: int, step: int, alpha: float, rng: Generator
) -> float:
    """Fill in log weights given the counts, and return a new concentration given the weights."""
    size, log_left = len(log_weights), 0.0
    for k in range(size - 1):
        begin, end = starts[first + k * step], starts[first + (k + 1) * step]
        shape = alpha + starts[first + size * step] - end
        taken = math.log(rng.standard_gamma(1.0 + end - begin))
        # A gamma draw with a small shape would round to zero, so its log is drawn.
        left = math.log(rng.standard_gamma(shape + 1)) + math.log(1 - rng.random()) / shape
        both = max(taken, left) + math.log1p(math.exp(-abs(taken - left)))
        log_weights[k] = log_left + taken - both
        log_left += left - both
    log_weights[-1] = log_left
    return rng.standard_gamma(float(size)) / (1 - log_left)
