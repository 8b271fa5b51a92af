r"""A test of conditional independence that allows for curves.

Take a line and two bends of each of :math:`X` and :math:`Y`, and remove from each what curves in
the given variables explain. Under independence, the products of what is left have mean zero
(Shah and Peters 2020). The products tested are line by line, and line by bend both ways.
"""

import itertools
from collections.abc import Sequence

import numpy as np
import scipy

from ..core.arrays import Floats
from ..core.splines import spline_basis
from ..data.variables import Variable

TESTED_SIZE, ADJUSTED_SIZE, INTERACTING_SIZE = 4, 8, 3
ROWS_PER_COLUMN = 8
MAX_ROBUST_PRODUCTS = 100
MAX_INTERACTIONS = 200


def independence_p_value(x: Variable, y: Variable, given: Sequence[Variable]) -> float:
    """Test on rows that hold no NaN. Return NaN if they leave nothing to test."""
    n_rows = len(x.values)
    adjusters = _span(_adjusters(given, n_rows))
    df = n_rows - adjusters.shape[1]

    def left_over(variable: Variable) -> tuple[Floats, Floats]:
        columns = _columns(variable, TESTED_SIZE)
        columns = columns - adjusters @ (adjusters.T @ columns)
        line = _span(columns if variable.levels else columns[:, :1])
        return line, _span(columns - line @ (line.T @ columns))

    (x_line, x_bends), (y_line, y_bends) = left_over(x), left_over(y)
    blocks = [(x_line, np.hstack([y_line, y_bends])), (x_bends, y_line)]
    sums = np.concatenate([(a.T @ b).ravel() for a, b in blocks])
    if not x_line.size or not y_line.size or df < 2 * (x_line.shape[1] + y_line.shape[1]):
        return np.nan

    # One statistic takes the spread to be constant, and the other measures it. The first is
    # misled by heavy tails and the second by rare levels, so the smaller is used.
    statistic = df * sums @ sums
    if len(sums) <= MAX_ROBUST_PRODUCTS:
        products = np.hstack([(a[:, :, None] * b[:, None]).reshape(n_rows, -1) for a, b in blocks])
        spread = np.linalg.pinv(products.T @ products, hermitian=True)
        statistic = min(statistic, df / n_rows * sums @ spread @ sums)
    return float(scipy.special.chdtrc(len(sums), statistic))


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
        margins = [
            block[:, 1:] if variable.levels else block[:, :width]
            for variable, block in zip(given, curves, strict=True)
        ]
        pairs = list(itertools.combinations(margins, 2))
        if sum(a.shape[1] * b.shape[1] for a, b in pairs) <= room:
            columns += [(a[:, :, None] * b[:, None]).reshape(n_rows, -1) for a, b in pairs]
            break
    return np.hstack(columns)


def _span(columns: Floats) -> Floats:
    """Orthonormal columns with the same span, less the directions that are only rounding."""
    basis, size, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(basis[:, size > 1e-6])
