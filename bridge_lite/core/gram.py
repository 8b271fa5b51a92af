"""Weighted Gram matrices for many weight vectors at once."""

import numpy as np

from .arrays import Floats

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
