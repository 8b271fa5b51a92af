"""Weighted Gram matrices for many weight vectors at once."""

import numpy as np

from .arrays import Floats, Ints

# Products of column pairs are kept between calls up to 100 MB. Past that they are made afresh, in
# blocks that stay in the processor's cache.
MAX_KEPT = 12_500_000
BLOCK_CELLS, MIN_BLOCK_ROWS = 300_000, 128
# Fewer weight vectors than this do not repay making the products afresh.
MIN_FOR_BLOCKS = 8


class WeightedGram:
    """Computes :math:`X' \\operatorname{diag}(w) X` for each row :math:`w` of a weight matrix.

    Every entry is a weighted sum of a product of two columns, so a batch is one matrix product.
    """

    def __init__(self, columns: Floats) -> None:
        self._by_column = np.ascontiguousarray(columns.T)
        n_rows, width = columns.shape
        left, right = np.triu_indices(width)
        self._n_pairs = len(left)
        self._position = np.empty((width, width), dtype=np.intp)
        self._position[left, right] = self._position[right, left] = np.arange(self._n_pairs)
        self._kept = self._products(slice(None)) if n_rows * self._n_pairs <= MAX_KEPT else None

    def __call__(self, weights: Floats) -> Floats:
        if self._kept is not None:
            sums = weights @ self._kept
        elif len(weights) < MIN_FOR_BLOCKS:
            return np.stack([(self._by_column * w) @ self._by_column.T for w in weights])
        else:
            sums = np.zeros((len(weights), self._n_pairs))
            size = max(MIN_BLOCK_ROWS, BLOCK_CELLS // self._n_pairs)
            for start in range(0, weights.shape[1], size):
                rows = slice(start, start + size)
                sums += weights[:, rows] @ self._products(rows)
        return np.take(sums, self._position, axis=1)

    def _products(self, rows: slice) -> Floats:
        block = np.ascontiguousarray(self._by_column[:, rows])
        products = np.empty((self._n_pairs, block.shape[1]))
        for i, start in enumerate(self._position.diagonal()):
            np.multiply(block[i], block[i:], out=products[start : start + len(block) - i])
        return products.T


class Design:
    """The design matrix, and its weighted Gram matrices.

    The columns multiplied by the treatment repeat others, so two narrow Gram matrices, one for
    each arm, hold everything at less than half the cost.
    """

    def __init__(self, shared: Floats, arm: Ints, n_by: int) -> None:
        self.matrix = np.hstack([shared, arm[:, None] * shared[:, :n_by]])
        self._rows = [np.flatnonzero(arm == a) for a in (0, 1)]
        self._grams = [WeightedGram(shared[rows]) for rows in self._rows]
        self._n_shared, self._n_by = shared.shape[1], n_by

    def gram(self, weights: Floats) -> Floats:
        control, treated = (
            gram(weights.take(rows, axis=1))
            for gram, rows in zip(self._grams, self._rows, strict=True)
        )
        m, by = self._n_shared, self._n_by
        whole = np.empty((len(weights), m + by, m + by))
        np.add(control, treated, out=whole[:, :m, :m])
        whole[:, :m, m:] = treated[:, :, :by]
        whole[:, m:, :m] = treated[:, :by]
        whole[:, m:, m:] = treated[:, :by, :by]
        return whole
