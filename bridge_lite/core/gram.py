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
        self.position = np.empty((width, width), dtype=np.intp)
        self.position[left, right] = self.position[right, left] = np.arange(self._n_pairs)
        self._kept = self._products(slice(None)) if n_rows * self._n_pairs <= MAX_KEPT else None

    def __call__(self, weights: Floats) -> Floats:
        return np.take(self.packed(weights), self.position, axis=1)

    def packed(self, weights: Floats) -> Floats:
        """Return each matrix's upper triangle, in which ``position`` finds an entry."""
        if self._kept is not None:
            return weights @ self._kept
        if len(weights) < MIN_FOR_BLOCKS:
            upper = np.triu_indices(len(self.position))
            return np.stack([((self._by_column * w) @ self._by_column.T)[upper] for w in weights])
        size = max(MIN_BLOCK_ROWS, BLOCK_CELLS // self._n_pairs)
        blocks = (slice(start, start + size) for start in range(0, weights.shape[1], size))
        return np.asarray(sum(weights[:, rows] @ self._products(rows) for rows in blocks))

    def _products(self, rows: slice) -> Floats:
        block = np.ascontiguousarray(self._by_column[:, rows])
        products = np.empty((self._n_pairs, block.shape[1]))
        for i, start in enumerate(self.position.diagonal()):
            np.multiply(block[i], block[i:], out=products[start : start + len(block) - i])
        return products.T


class Design:
    """A design matrix, and its weighted Gram matrices.

    Its columns are those of ``shared`` listed in ``plain``, and then those in ``by_arm`` times -1
    for control and 1 for treated. So one narrow Gram matrix for each arm holds every entry.
    """

    def __init__(self, shared: Floats, arm: Ints, plain: Ints, by_arm: Ints) -> None:
        self.matrix = np.hstack([shared[:, plain], (2 * arm[:, None] - 1) * shared[:, by_arm]])
        used, column = np.unique([*plain, *by_arm], return_inverse=True)
        self._rows = [np.flatnonzero(arm == a) for a in (0, 1)]
        self._grams = [WeightedGram(shared[np.ix_(rows, used)]) for rows in self._rows]
        position, is_signed = self._grams[0].position, np.arange(len(column)) >= len(plain)
        self._position = position[np.ix_(column, column)]
        self._position += (position.max() + 1) * (is_signed[:, None] != is_signed)

    def gram(self, weights: Floats) -> Floats:
        control, treated = (
            gram.packed(weights.take(rows, axis=1))
            for gram, rows in zip(self._grams, self._rows, strict=True)
        )
        return np.take(np.hstack([treated + control, treated - control]), self._position, axis=1)
