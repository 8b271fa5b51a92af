r"""The BriDGE paper's recipe: equal-frequency bins, G² tests and a multinomial BIC.

Write :math:`H(S) = \sum N \log N` over the cells of the table of variables :math:`S`. A child
:math:`c` with parents :math:`P` has log-likelihood :math:`H(P \cup c) - H(P)`, and :math:`G^2` is
twice what one more parent adds to it.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import scipy

from ..core.arrays import Floats, Ints, Mask
from ..data.variables import Variable
from .constraints import LINE, Constraints, Rows


class BinnedData:
    """Each variable's bins, made once. ``rows[stage[v]]`` are the rows that can score v."""

    def __init__(
        self, variables: list[Variable], rows: Rows, constraints: Constraints, bins: int
    ) -> None:
        self.rows, self.stage = rows
        self.codes = np.array([v.bins(bins) for v in variables], dtype=np.int16)
        self.levels: list[int] = (self.codes.max(axis=1) + 1).tolist()
        self.richest = constraints.allowed.astype(np.intp)
        self.cells = len(variables) ** 2

    def __call__(self, weights: Floats) -> "BinnedScore":
        return BinnedScore(self, weights)

    def cells_of(self, variables: list[int], stage: int) -> Any:
        """Return a sparse [cell, row] matrix, with a 1 in each row's cell of their table."""
        rows = self.rows[stage]
        cell, size = np.zeros(len(rows), dtype=np.intp), 1
        for v in variables:
            cell, size = cell * self.levels[v] + self.codes[v, rows], size * self.levels[v]
            if size > len(rows):  # leave out the empty cells
                held, cell = np.unique(cell, return_inverse=True)
                size = len(held)
        ones = np.ones(len(rows), dtype=np.int32)
        return scipy.sparse.csc_array((ones, cell, np.arange(len(rows) + 1)), (size, len(rows)))


class BinnedScore:
    """As the Gaussian score. Sets are bit masks, and a table is counted only for fits that ask."""

    def __init__(self, data: BinnedData, weights: Floats) -> None:
        self._data, self.n_fits, self.richest = data, len(weights), data.richest
        kind = float if (weights != np.rint(weights)).any() else np.int32
        self._weights = [weights.take(rows, axis=1).astype(kind) for rows in data.rows]
        self._log_n = [np.log(np.maximum(own.sum(axis=1), 1)) for own in self._weights]
        counts = np.arange(int(weights.sum(axis=1).max()) + 1)
        self._n_log_n = counts * np.log(np.maximum(counts, 1))
        self._known: dict[tuple[int, int], Floats] = {}

    def local(self, child: int, parents: int, fits: Ints) -> Floats:
        """Return one child's BIC."""
        stage, levels = self._data.stage[child], self._data.levels
        n_parameters = (levels[child] - 1) * math.prod(levels[v] for v in members(parents))
        fit = self._h(parents | 1 << child, stage, fits) - self._h(parents, stage, fits)
        return fit - float(n_parameters) * self._log_n[stage][fits] / 2

    def table(self, child: int, candidates: Sequence[int]) -> Floats:
        fits = np.arange(self.n_fits)
        subsets = itertools.product(*((0, 1 << v) for v in candidates))
        scores = [self.local(child, sum(subset), fits) for subset in subsets]
        return np.reshape(scores, [2] * len(candidates) + [self.n_fits])

    def gains(self, fits: Ints, children: Ints, forms: Ints, wanted: Mask) -> Floats:
        n_variables = forms.shape[1]
        gains = np.zeros((*forms.shape, 3))
        families = (forms @ (1 << np.arange(n_variables))) * n_variables + children
        for family, cases in grouped(families):
            parents, child = divmod(family, n_variables)
            now = self.local(child, parents, fits[cases])
            for v in np.flatnonzero(wanted[cases].any(axis=0)).tolist():
                asks = wanted[cases, v]
                changed = self.local(child, parents ^ 1 << v, fits[cases[asks]])
                gains[cases[asks], v, LINE - (parents >> v & 1)] = changed - now[asks]
        return gains

    def curved_links(self, constraints: Constraints, arrows: Mask) -> Mask:
        return np.zeros_like(arrows)  # bins see curves already

    def g_squared(self, x: int, y: int, given: Sequence[int], fits: Ints) -> tuple[Floats, int]:
        """Return the statistic and its degrees of freedom."""
        levels, stage = self._data.levels, max(self._data.stage[v] for v in (x, y, *given))
        z = sum(1 << v for v in given)
        both, with_x, with_y, neither = (
            self._h(z | extra, stage, fits) for extra in (1 << x | 1 << y, 1 << x, 1 << y, 0)
        )
        df = (levels[x] - 1) * (levels[y] - 1) * math.prod(levels[v] for v in given)
        return np.maximum(2 * (both - with_x - with_y + neither), 0), df

    def p_values(self, x: int, y: int, given: Sequence[int], fits: Ints) -> Floats:
        statistic, df = self.g_squared(x, y, given, fits)
        return np.asarray(scipy.special.chdtrc(float(max(df, 1)), statistic))

    def _h(self, variables: int, stage: int, fits: Ints) -> Floats:
        known = self._known.get((variables, stage))
        if known is None:
            known = self._known[variables, stage] = np.full(self.n_fits, np.nan)
        if (new := fits[np.isnan(known[fits])]).size:
            cells = self._data.cells_of(members(variables), stage)
            counts = cells @ self._weights[stage][new].T
            whole = counts.dtype == np.int32
            terms = self._n_log_n.take(counts) if whole else scipy.special.xlogy(counts, counts)
            known[new] = terms.sum(axis=0)
        return known[fits]


def members(mask: int) -> list[int]:
    return [v for v in range(mask.bit_length()) if mask >> v & 1]


def grouped(keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each distinct key, with the positions that hold it."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)
