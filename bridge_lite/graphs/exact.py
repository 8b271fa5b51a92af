r"""The best graph of all, by dynamic programming (Silander and Myllymäki 2006).

Every graph has a variable with no children. So the best graph on a set :math:`S` is the best, over
:math:`c \in S`, of the best graph on :math:`S - c` plus the best parents for :math:`c` within it.
"""

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from .constraints import Constraints
from .score import OMITTED, Score

# Equivalent graphs differ in score by rounding alone, and that varies from machine to machine.
TIED = 1e-6


def exact_search(score: Score, constraints: Constraints) -> Mask:
    """Return each fit's best arrows, as [fit, from, to]."""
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
    return int(np.prod(richest + 1, axis=0).max())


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
        values[members], best[members] = (
            table[rows].max(axis=0),
            parents[rows][table[rows].argmax(0)],
        )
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
