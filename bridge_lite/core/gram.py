"""Weighted Gram matrices for many weight vectors at once."""

import numpy as np

from .arrays import Floats

# The most products of column pairs to keep in memory (100 MB).
MAX_PRODUCTS = 12_500_000


class WeightedGram:
    """Computes :math:`X' \\operatorname{diag}(w) X` for each row :math:`w` of a weight matrix."""

    def __init__(self, columns: Floats) -> None:
        self.columns = columns
        n_rows, width = columns.shape
        left, right = np.triu_indices(width)
        self._position = np.empty((width, width), dtype=np.intp)
        self._position[left, right] = self._position[right, left] = np.arange(len(left))
        self._products = None
        if n_rows * len(left) <= MAX_PRODUCTS:
            by_column = np.ascontiguousarray(columns.T)
            self._products = np.concatenate([by_column[i] * by_column[i:] for i in range(width)]).T

    def __call__(self, weights: Floats) -> Floats:
        if self._products is not None:
            return np.take(weights @ self._products, self._position, axis=1)
        return np.stack([self._one(w) for w in weights])

    def _one(self, weights: Floats) -> Floats:
        gram = np.zeros(self._position.shape)
        drawn = np.flatnonzero(weights)
        # Blocks of rows stay in the processor's cache.
        for rows in np.array_split(drawn, len(drawn) // 2048 + 1):
            scaled = self.columns[rows]
            scaled *= np.sqrt(weights[rows])[:, None]
            gram += scaled.T @ scaled
        return gram
