"""Searches for the best BIC, exact and greedy, in every resample at once."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.arrays import Floats, Ints, Mask
from .binned import BinnedScore
from .constraints import LINE, OMITTED, Constraints, reachable
from .gaussian import GaussianScore

# Equivalent graphs differ in score by rounding alone, and that varies from machine to machine.
TIED = 1e-6
TABU_LENGTH = 10
# Each fit has its own faint preference for each arrow, so that chance and not position breaks ties.
TIE_BREAK, MIN_GAIN = 1e-6, 1e-4
REVERSE = 3  # the move after the three forms

Score = GaussianScore | BinnedScore


def exact_search(score: Score, constraints: Constraints) -> Mask:
    """Return the best arrows of all, as [fit, from, to] (Silander and Myllymäki 2006).

    Every graph has a variable with no children. So the best graph on a set S is the best, over
    c in S, of the best graph on S - c plus the best parents for c within it.
    """
    n_variables = len(constraints.role)
    arrows = np.zeros((score.n_fits, n_variables, n_variables), dtype=bool)
    fits = np.arange(score.n_fits)
    for group in constraints.groups():
        found = [_best_parents(score, constraints, child, group) for child in group.tolist()]
        values, parents = map(np.array, zip(*found, strict=True))
        last = _last_variables(values)
        left = np.full(score.n_fits, 2 ** len(group) - 1)
        for _ in group:
            child = last[left, fits]
            left = left ^ 1 << child
            mask = parents[child, left, fits]
            arrows[fits, :, group[child]] = mask[:, None] >> np.arange(n_variables) & 1
    return arrows


def table_size(richest: Ints) -> int:
    """How many scores the largest table holds for one fit."""
    return int(np.prod(richest + 1.0, axis=0).max())


def _best_parents(
    score: Score, constraints: Constraints, child: int, group: Ints
) -> tuple[Floats, Ints]:
    """For each subset of the group, the best score and parents that use no other member of it."""
    may = np.flatnonzero(constraints.allowed[:, child])
    inside = np.isin(may, group)
    candidates = np.concatenate([may[inside], may[~inside]])
    table = score.table(child, candidates.tolist())
    present = np.indices(table.shape[:-1]).reshape(len(may), table[..., 0].size) != OMITTED
    lawful = present[constraints.required[candidates, child]].all(axis=0)
    table = np.where(lawful[:, None], table.reshape(-1, score.n_fits), -np.inf)
    parents = (1 << candidates) @ present
    subset = (1 << np.searchsorted(group, may[inside])) @ present[: inside.sum()]

    values = np.full((2 ** len(group), score.n_fits), -np.inf)
    best = np.zeros(values.shape, dtype=np.intp)
    for members in np.unique(subset):
        rows = np.flatnonzero(subset == members)
        values[members] = table[rows].max(axis=0)
        best[members] = parents[rows][table[rows].argmax(axis=0)]
    for bit in range(len(group)):
        value, choice = (a.reshape(-1, 2, 1 << bit, score.n_fits) for a in (values, best))
        without_is_better = value[:, 0] >= value[:, 1]
        for array in (value, choice):
            np.copyto(array[:, 1], array[:, 0], where=without_is_better)
    return values, best


def _last_variables(values: Floats) -> Ints:
    """For each subset, the childless variable of its best graph. ``values`` is [child, subset]."""
    best = np.zeros(values.shape[1:])
    last = np.zeros(values.shape[1:], dtype=np.intp)
    bits = 1 << np.arange(len(values))
    for subset in range(1, len(best)):
        members = np.flatnonzero(subset & bits)
        rest = subset ^ bits[members]
        totals = best[rest] + values[members, rest]
        best[subset] = totals.max(axis=0)
        last[subset] = members[(totals >= best[subset] - TIED).argmax(axis=0)]
    return last


def climb(
    score: Score, constraints: Constraints, rng: Generator, patience: int = 0, among: Any = True
) -> Mask:
    """Add, remove or reverse the arrow that helps most, until none does. Return [fit, from, to].

    With ``patience`` this is tabu search: it takes that many steps more, never to a graph just
    seen, and keeps the best. ``among`` marks the pairs that each fit may join.
    """
    shape = (score.n_fits, *constraints.allowed.shape)
    richest = np.broadcast_to(score.richest * among, shape)
    arrows = np.zeros(shape, dtype=bool)
    for group in constraints.groups():
        required = constraints.required[:, group]
        arrows[..., group] = _climb(score, group, richest[..., group], required, patience, rng)
    return arrows


def _climb(
    score: Score, group: Ints, richest: Ints, required: Mask, patience: int, rng: Generator
) -> Mask:
    """Arrays are indexed [fit, parent, child in the group, form or move]."""
    forms = np.broadcast_to(LINE * required, richest.shape).copy()
    best, gains = forms.copy(), np.zeros((*forms.shape, 3))
    each_form = np.arange(3)
    in_range = (each_form <= richest[..., None]) & (each_form >= required[..., None])
    tie_break = rng.uniform(0, TIE_BREAK, richest.shape)
    # A graph's signature is the sum of a random number for each of its arrows.
    signs = rng.integers(2**48, size=(*required.shape, 3))
    recent = np.zeros((score.n_fits, max(patience, 1)), dtype=np.int64)
    below_best, stale = np.zeros(score.n_fits), np.zeros(score.n_fits, dtype=np.intp)
    position = np.zeros(len(required), dtype=np.intp)
    position[group] = np.arange(len(group))

    def rescore(fits: Ints, children: Ints) -> None:
        now, wanted = forms[fits, :, children], richest[fits, :, children] > OMITTED
        gains[fits, :, children] = score.gains(fits, group[children], now, wanted)

    fits = np.arange(score.n_fits)
    for member in range(len(group)):
        rescore(fits, np.full(score.n_fits, member))
    while fits.size:
        now = forms[fits]
        moves: Floats = _moves(now, np.where(in_range[fits], gains[fits], -np.inf), group)
        moves += tie_break[fits, ..., None]
        cases, moves = np.arange(len(fits)), moves.reshape(len(fits), -1)
        undecided, chosen = cases, np.zeros(len(fits), dtype=np.intp)
        while undecided.size:  # take the best move that is not to a recent graph
            chosen[undecided] = moves[undecided].argmax(axis=1)
            parent, child, move = np.unravel_index(chosen, (*required.shape, 4))
            flips, after = move == REVERSE, now.copy()
            after[cases, parent, child] = np.where(flips, OMITTED, move)
            after[cases[flips], group[child[flips]], position[parent[flips]]] = LINE
            seen = (_signature(after[undecided], signs)[:, None] == recent[fits[undecided]]).any(1)
            undecided = undecided[seen & (moves[undecided, chosen[undecided]] > -np.inf)]
            moves[undecided, chosen[undecided]] = -np.inf

        gain = moves[cases, chosen]
        improves = gain > below_best[fits] + MIN_GAIN
        best[fits[improves]] = after[improves]
        below_best[fits] = np.where(improves, 0, below_best[fits] - gain)
        stale[fits] = np.where(improves, 0, stale[fits] + 1)
        recent[fits] = np.column_stack([_signature(now, signs), recent[fits, :-1]])
        forms[fits] = after
        goes_on = (gain > -np.inf) & (stale[fits] <= patience)
        flips &= goes_on
        if goes_on.any():
            rescore(
                np.concatenate([fits[goes_on], fits[flips]]),
                np.concatenate([child[goes_on], position[parent[flips]]]),
            )
        fits = fits[goes_on]
    return best > OMITTED


def _moves(forms: Ints, gains: Floats, group: Ints) -> Floats:
    """Return the gain from each change of form and from reversal, or -inf if it is not lawful."""
    moves = np.full((*forms.shape, 4), -np.inf)
    moves[..., :REVERSE] = np.where(forms[..., None] == np.arange(3), -np.inf, gains)
    inside, arrows = moves[:, group], forms[:, group] > OMITTED
    reaches = reachable(arrows)
    other_path = arrows.astype(np.float32) @ reaches.astype(np.float32) > 0
    flipped = inside[..., OMITTED] + inside[..., LINE].swapaxes(1, 2)
    inside[reaches.swapaxes(1, 2)] = -np.inf
    inside[..., REVERSE] = np.where(arrows & ~other_path, flipped, -np.inf)
    moves[:, group] = inside
    return moves


def _signature(forms: Ints, signs: Ints) -> Ints:
    return signs[(*np.indices(signs.shape[:2]), forms)].sum(axis=(1, 2))
