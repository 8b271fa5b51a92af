r"""Metropolis-Hastings moves of whole clusters.

With the sticks integrated out, counts :math:`n_1, \dots, n_K` have prior probability

.. math:: \prod_{k < K} \alpha B(1 + n_k, \alpha + n_{k + 1} + \dots + n_K),

at the outer level and within each outer cluster. The sticks must be drawn afresh afterwards.
"""

import math

import numpy as np
from numpy.random import Generator

from ..core.arrays import Floats, Ints, Singles
from .kernels import compiled
from .model import State

# From an outer cluster with several inner ones to an active or an empty one; or from being alone.
TRANSFER, SPLIT, MERGE = 0, 1, 2
# In place of an outer cluster, when a move has yet to pick one.
ANYWHERE = -1


@compiled
def reallocate(state: State, outer_fit: Singles, rng: Generator) -> None:
    """Try to carry an inner cluster to another outer one, twice (Zhang and Daniels 2026).

    It keeps its parameters, so only ``outer_fit``, the [outer, row] log likelihoods, matter.
    """
    n_inner, counts = state.log_weights.shape[1], _counts(state)
    for step in range(2):
        splits = rng.random() < _chance_of_split(counts)
        move = TRANSFER if step == 0 else SPLIT if splits else MERGE
        sources = _slots(counts, move, ANYWHERE)
        if len(sources) == 0:
            continue
        source = sources[int(rng.random() * len(sources))]
        targets = _slots(counts, move, source // n_inner)
        if len(targets) == 0:
            continue
        target = targets[int(rng.random() * len(targets))]
        (k, j), (new_k, new_j) = divmod(source, n_inner), divmod(target, n_inner)
        after = counts.copy()
        after[k, j], after[new_k, new_j] = 0, counts[k, j]

        back = TRANSFER if move == TRANSFER else SPLIT + MERGE - move
        log_ratio = math.log(chance_of(after, back, new_k) / chance_of(counts, move, k))
        log_ratio += _log_prior(after, state.concentrations, k, new_k)
        log_ratio -= _log_prior(counts, state.concentrations, k, new_k)
        for i, label in enumerate(state.labels):
            if label == source:
                log_ratio += outer_fit[new_k, i] - outer_fit[k, i]
        if math.log(1 - rng.random()) < log_ratio:
            _carry(state, source, target)
            counts = after
            state.accepted[move] += 1


@compiled
def chance_of(counts: Ints, move: int, k: int) -> float:
    """The probability of proposing one particular move out of outer cluster ``k``."""
    split = _chance_of_split(counts)
    tried = 1.0 if move == TRANSFER else split if move == SPLIT else 1 - split
    return tried / (len(_slots(counts, move, ANYWHERE)) * len(_slots(counts, move, k)))


@compiled
def _counts(state: State) -> Ints:
    counts = np.zeros(state.log_weights.size, np.intp)
    for label in state.labels:
        counts[label] += 1
    return counts.reshape(state.log_weights.shape)


@compiled
def _chance_of_split(counts: Ints) -> float:
    return 0.5 * (counts.sum(axis=1).min() == 0)


@compiled
def _slots(counts: Ints, move: int, origin: int) -> Ints:
    """List the empty labels that a move from ``origin`` may fill, or the full ones it may take."""
    found, n_found = np.empty(counts.size, np.intp), 0
    for k, own in enumerate(counts):
        n_held = 0
        for count in own:
            n_held += count > 0
        suits = (n_held == 1) == (move == MERGE) if origin < 0 else (n_held == 0) == (move == SPLIT)
        for j in range(len(own) if suits and k != origin else 0):
            found[n_found] = k * len(own) + j
            n_found += (own[j] > 0) == (origin < 0)
    return found[:n_found]


@compiled
def _log_prior(counts: Ints, alphas: Floats, k: int, other: int) -> float:
    """The part of the labels' log prior that a move between two outer clusters can change."""
    inner = _log_sticks(counts[k], alphas[k]) + _log_sticks(counts[other], alphas[other])
    return _log_sticks(counts.sum(axis=1), alphas[-1]) + inner


@compiled
def _log_sticks(counts: Ints, alpha: float) -> float:
    total, later = 0.0, counts[-1]
    for k in range(len(counts) - 2, -1, -1):
        total += math.lgamma(1.0 + counts[k]) + math.lgamma(alpha + later)
        later += counts[k]
        total -= math.lgamma(1 + alpha + later)
    return total


@compiled
def _carry(state: State, source: int, target: int) -> None:
    """Swap the two slots' parameters, which leaves their prior as it was, and move the rows."""
    for i, label in enumerate(state.labels):
        if label == source:
            state.labels[i] = target
    for table in (state.densities, state.coefficients, state.variances.reshape(-1, 1)):
        for c in range(table.shape[1]):
            table[source, c], table[target, c] = table[target, c], table[source, c]


@compiled
def reorder(state: State, rng: Generator) -> None:
    """Let neighbours trade places on their stick (Papaspiliopoulos and Roberts 2008).

    A cluster stuck far down keeps the concentration high, and with it the number of clusters.
    Call this just before the parameters are drawn, since it moves only what that step reads.
    """
    counts = _counts(state)
    (n_outer, n_inner), n_labels = counts.shape, counts.size
    new_label, before = np.zeros(n_labels, np.intp), state.variances.copy()
    alphas = state.concentrations.copy()
    for k, old_k in enumerate(_new_order(counts.sum(axis=1), alphas[-1], rng)):
        state.concentrations[k] = alphas[old_k]
        for first in (n_labels, n_labels + n_outer):
            state.variances[first + k] = before[first + old_k]
        for j, old_j in enumerate(_new_order(counts[old_k], alphas[old_k], rng)):
            new_label[old_k * n_inner + old_j] = k * n_inner + j
            state.variances[k * n_inner + j] = before[old_k * n_inner + old_j]
    for i, label in enumerate(state.labels):
        state.labels[i] = new_label[label]


@compiled
def _new_order(counts: Ints, alpha: float, rng: Generator) -> Ints:
    """Offer a trade to each pair in turn. The last piece, which takes what is left, stays put."""
    order, rest = np.arange(len(counts)), counts[-1]
    for place in range(len(counts) - 2, 0, -1):
        a, b = counts[order[place - 1]], counts[order[place]]
        if a != b and rng.random() * (alpha + a + rest) < alpha + b + rest:
            order[place - 1], order[place] = order[place], order[place - 1]
        rest += counts[order[place]]
    return order
