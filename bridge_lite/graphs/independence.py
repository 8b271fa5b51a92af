r"""A test of conditional independence that allows for curves.

Take a line and two bends of each of :math:`X` and :math:`Y`, and remove from each what curves in
the given variables explain. Under independence, the products of what is left have mean zero
(Shah and Peters 2020). The products tested are line by line, and line by bend both ways.
"""

import itertools
from collections.abc import Sequence

import numpy as np
import scipy

from ..core.arrays import Floats, Ints
from ..core.splines import spline_basis
from ..data.gaps import effective_size
from ..data.variables import Variable

TESTED_SIZE, ADJUSTED_SIZE, INTERACTING_SIZE = 4, 8, 3
ROWS_PER_COLUMN = 8
MIN_CLUSTERS_FOR_BENDS = 25
MAX_ROBUST_PRODUCTS = 100
MAX_INTERACTIONS = 200


def independence_p_value(
    x: Variable, y: Variable, given: Sequence[Variable], weights: Floats, cluster: Ints | None
) -> float:
    """Test on rows that hold no NaN. Return NaN if they leave nothing to test."""
    n_rows, root = len(weights), np.sqrt(weights)[:, None]
    adjusters = _span(root * _adjusters(given, n_rows))
    df = n_rows - adjusters.shape[1]

    def left_over(variable: Variable) -> tuple[Floats, Floats]:
        columns = root * _columns(variable, TESTED_SIZE)
        columns = columns - adjusters @ (adjusters.T @ columns)
        line = _span(columns if variable.levels else columns[:, :1])
        return line, _span(columns - line @ (line.T @ columns))

    (x_line, x_bends), (y_line, y_bends) = left_over(x), left_over(y)
    blocks = [(x_line, np.hstack([y_line, y_bends])), (x_bends, y_line)]
    if not x_line.size or not y_line.size or df < 2 * (x_line.shape[1] + y_line.shape[1]):
        return np.nan
    unit = np.arange(n_rows) if cluster is None else np.unique(cluster, return_inverse=True)[1]
    totals = scipy.sparse.csr_array((np.ones(n_rows), (unit, np.arange(n_rows))))

    def between(columns: Floats) -> float:
        """How many of these orthonormal columns vary only from one cluster to the next."""
        return float((((totals @ (root * columns)) ** 2).T / (totals @ weights)).sum())

    # What varies within clusters is not blunted by adjusting for what varies between them.
    n_units = totals.shape[0]
    free = n_units - between(adjusters) * max(between(v) / v.shape[1] for v in (x_line, y_line))
    if cluster is not None and free < MIN_CLUSTERS_FOR_BENDS:
        blocks = [(x_line, y_line)]
    sums = np.concatenate([(a.T @ b).ravel() for a, b in blocks])

    # One test takes the spread to be constant, and the other measures it, as Hotelling's does. The
    # first is misled by heavy tails and the second by rare levels, so the more cautious is used.
    p = scipy.special.chdtrc(len(sums), sums @ sums * df * effective_size(weights) / n_rows)
    if len(sums) > MAX_ROBUST_PRODUCTS:
        return float(p) if cluster is None else np.nan
    products = np.hstack([(a[:, :, None] * b[:, None]).reshape(n_rows, -1) for a, b in blocks])
    scores = totals @ products
    share = sums @ np.linalg.pinv(scores.T @ scores, hermitian=True) @ sums / n_units
    robust = scipy.special.betaincc(len(sums) / 2, (free - len(sums)) / 2, min(share, 1))
    return float(np.maximum(p, robust))


def _columns(variable: Variable, size: int) -> Floats:
    if variable.levels:
        return variable.indicators()
    if np.ptp(variable.values) == 0:
        return np.zeros((len(variable.values), 1))
    return spline_basis(variable.values, size)(variable.values)


def _adjusters(given: Sequence[Variable], n_rows: int) -> Floats:
    """A curve in each variable and, rows permitting, a surface in each pair."""
    room = n_rows // ROWS_PER_COLUMN
    size = int(np.clip(room // max(len(given), 1), 2, ADJUSTED_SIZE))
    curves = [_columns(variable, size) for variable in given]
    columns = [np.ones((n_rows, 1)), *curves]
    room = min(room - sum(block.shape[1] for block in columns), MAX_INTERACTIONS)
    for width in range(INTERACTING_SIZE, 0, -1):
        each = zip(given, curves, strict=True)
        margins = [block[:, 1:] if v.levels else block[:, :width] for v, block in each]
        pairs = list(itertools.combinations(margins, 2))
        if sum(a.shape[1] * b.shape[1] for a, b in pairs) <= room:
            columns += [(a[:, :, None] * b[:, None]).reshape(n_rows, -1) for a, b in pairs]
            break
    return np.hstack(columns)


def _span(columns: Floats) -> Floats:
    """Orthonormal columns with the same span, less the directions that are only rounding."""
    basis, size, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(basis[:, size > 1e-6])
