"""Finds columns that say nothing that other columns do not."""

from collections.abc import Hashable, Sequence

import numpy as np

from ..core.arrays import Mask
from ..core.outliers import is_outlier
from .variables import Variable

# The share of its variance that a column must have to itself. Not zero, because a scale's
# total or mean is often stored rounded.
MIN_OWN_VARIANCE = 1e-4


class Redundancy:
    """Linear dependence among some variables, over some rows."""

    def __init__(self, variables: Sequence[Variable], rows: Mask) -> None:
        # One row that is wild in two columns would make them look alike.
        rows = rows & ~np.any([is_outlier(v.values) for v in variables], axis=0)
        blocks = [
            (v.indicators()[rows, 1:] if v.levels else v.values[rows, None]) for v in variables
        ]
        columns = np.hstack(blocks)
        columns -= columns[0]  # makes a constant column exactly zero
        columns -= columns.mean(axis=0)
        size = np.linalg.norm(columns, axis=0)
        columns /= np.where(size > 0, size, 1)
        self._correlation = columns.T @ columns
        edges = np.cumsum([0, *(block.shape[1] for block in blocks)])
        self._columns = {v.name: [*range(edges[i], edges[i + 1])] for i, v in enumerate(variables)}

    def most_redundant(
        self, candidates: Sequence[Hashable], among: Sequence[Hashable]
    ) -> tuple[Hashable, list[Hashable]] | None:
        """Return the candidate that the rest of ``among`` explain best, and those that explain it.

        The small ridge ranks exact dependences too: a total goes before its items. Of two copies,
        the later goes.
        """
        index = [i for name in among for i in self._columns[name]]
        owner = np.repeat(np.arange(len(among)), [len(self._columns[name]) for name in among])
        precision = np.linalg.inv(
            self._correlation[np.ix_(index, index)] + 1e-9 * np.eye(len(index))
        )

        best, least = None, MIN_OWN_VARIANCE
        for name in reversed(candidates):
            own = owner == among.index(name)
            residual = np.linalg.inv(precision[np.ix_(own, own)])
            if residual.diagonal().max() < 0.999 * least:
                least = residual.diagonal().max()
                used = np.abs(residual @ precision[own]).max(axis=0) > 0.02
                best = name, [among[i] for i in np.unique(owner[used & ~own])]
        return best
