r"""The default score: Gaussian BIC on data that are not binned.

With :math:`\Sigma` the covariance of the columns, child :math:`c` gains from parents :math:`P`

.. math:: -\tfrac{n}{2} \big(\log|\Sigma_{P \mid c}| - \log|\Sigma_P|\big) - \tfrac{d}{2} \log n,

where :math:`d` counts the coefficients. For one numeric child the first term is
:math:`-\tfrac{n}{2} \log(1 - R^2)`. A nominal variable is its indicators, whether parent or child
(Andrews, Ramsey and Cooper 2019), so equivalent graphs tie exactly whatever the columns hold.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from ..core.arrays import Floats, Ints, Mask
from ..core.gram import WeightedGram
from ..core.splines import natural_basis
from ..data.variables import Variable
from .constraints import CURVE, LINE, MEDIATOR, OMITTED, TREATMENT, Constraints, Rows

# Keeps a determinant positive when a resample lacks a rare level.
RIDGE = 1e-9
CASE_CELLS = 300_000


class GaussianData:
    """Each variable's columns, built once. ``rows[stage[v]]`` are the rows that can score v."""

    def __init__(
        self, variables: list[Variable], rows: Rows, constraints: Constraints, cluster: Ints | None
    ) -> None:
        self.rows, self.stage = rows
        blocks = [_columns(variable) for variable in variables]
        self.owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        # The first form of its owner that each column belongs to.
        is_nominal = np.array([bool(variable.levels) for variable in variables])[self.owner]
        self.form = np.where(is_nominal | (np.diff(self.owner, prepend=-1) > 0), LINE, CURVE)
        columns, ones = np.hstack(blocks), np.ones((len(blocks[0]), 1))
        self.grams = [WeightedGram(np.hstack([ones, columns])[own]) for own in self.rows]
        self.cells = len(self.rows) * len(self.owner) ** 2

        # [variable, form, column]
        mine = self.owner == np.arange(len(blocks))[:, None]
        self.uses = mine[:, None] & (self.form <= np.arange(3)[:, None])
        self.widths = self.uses.sum(axis=2)
        bends = self.widths[:, CURVE] > self.widths[:, LINE]
        self.richest = constraints.allowed + (constraints.one_way & bends[:, None]).astype(np.intp)
        self.design_effect = np.ones(self.richest.shape)
        if cluster is not None:
            complete = self.rows[-1]
            self._allow_for_clusters(columns[complete], cluster[complete], constraints.allowed)

    def __call__(self, weights: Floats) -> "GaussianScore":
        return GaussianScore(self, weights)

    def index(self, variables: Sequence[int], form: int = LINE) -> Ints:
        return np.flatnonzero(self.uses[list(variables), form].any(axis=0))

    def _allow_for_clusters(self, columns: Floats, cluster: Ints, allowed: Mask) -> None:
        """Find how much clusters inflate the chance evidence for each link (Moulton 1986).

        The penalty grows by as much. It is the same both ways, so equivalent graphs still tie.
        """
        size = np.bincount(cluster)
        n_pairs = int(size @ (size - 1))
        alike = np.zeros(len(allowed))
        for v in range(len(allowed)):
            causes = columns[:, self.index(np.flatnonzero(allowed[:, v]).tolist())]
            design = np.column_stack([np.ones(len(columns)), causes])
            own = columns[:, self.index([v])]
            residuals = own - design @ np.linalg.lstsq(design, own, rcond=None)[0]
            between = sum((np.bincount(cluster, r) ** 2).sum() for r in residuals.T)
            alike[v] = (between / (residuals**2).sum() - 1) * len(cluster) / max(n_pairs, 1)
        alike = np.clip(alike, 0, 1)
        self.design_effect += n_pairs / len(cluster) * np.outer(alike, alike)


class GaussianScore:
    """BIC and tests for a batch of resamples, or "fits". Higher scores are better.

    ``richest[i, j]`` is the last of the three forms in which variable i may enter j's regression.
    """

    def __init__(self, data: GaussianData, weights: Floats) -> None:
        self._data, self.n_fits, self.richest = data, len(weights), data.richest
        own = (weights if len(r) == weights.shape[1] else weights.take(r, 1) for r in data.rows)
        gram = np.stack([gram(part) for gram, part in zip(data.grams, own, strict=True)])
        self._n = np.maximum(gram[..., 0, 0], 1)  # [stage, fit]
        moments = gram / self._n[..., None, None]
        self._covariance = moments[..., 1:, 1:] - moments[..., 1:, :1] * moments[..., :1, 1:]
        self._covariance += RIDGE * np.eye(len(data.owner))

    def table(self, child: int, candidates: Sequence[int]) -> Floats:
        """Score each choice of forms, up to a constant: an axis for each candidate, then fits."""
        data, richest = self._data, self.richest[:, child]
        # Wide variables go first, while there are few branches to carry them through.
        order = sorted(candidates, key=lambda v: -data.widths[v, richest[v]])
        own = data.index([child])
        index = np.concatenate([own, *(data.index([v], richest[v]) for v in order)])
        covariance = self._covariance[data.stage[child]].T[np.ix_(index, index)]
        widths = [data.widths[v, : richest[v] + 1] for v in order]
        given_child = _eliminate(covariance, len(own))[0]
        alone = covariance[len(own) :, len(own) :]
        after, before = _subset_logdets(np.stack([given_child, alone], axis=2), widths)

        costs = [w * data.design_effect[v, child] for v, w in zip(order, widths, strict=True)]
        cost = sum(np.ix_(*costs), np.zeros(()))[..., None] * len(own)
        n = self._n[data.stage[child]]
        scores = (before - after) * (n / 2) - cost * (np.log(n) / 2)
        return scores.transpose([*map(order.index, candidates), len(order)])

    def gains(self, fits: Ints, children: Ints, forms: Ints, wanted: Mask) -> Floats:
        """Return [case, variable, form]: a child's gain if that one of its ``forms`` changes so."""
        return self._gains_in_parts(self._data.stage[children], fits, children, forms)

    def curved_links(self, constraints: Constraints, arrows: Mask) -> Mask:
        """Mark [fit, a, b], both ways, where there is a curve, such as a U, and no edge.

        The pairs tried are those that had to enter as lines, and the treatment with each mediator,
        whose curve predicts the arm if the arms differ in spread. Curves in the parents of both
        are held fixed, which would separate the two if the graph were right.
        """
        role, allowed = constraints.role, constraints.allowed
        moves_spread = allowed & (role == TREATMENT)[:, None] & (role == MEDIATOR)
        tried = (allowed & allowed.T | moves_spread) & ~arrows & ~arrows.swapaxes(1, 2)
        links = np.zeros(arrows.shape, dtype=bool)
        for child in np.flatnonzero(tried.any(axis=(0, 2))).tolist():
            # The child's own parents screen every partner at once.
            fits = np.flatnonzero(tried[:, child].any(axis=1))
            partners = tried[:, child].any(axis=0)
            gains = self._curve_gains(fits, child, arrows[fits, :, child], partners)
            cases, partner = np.nonzero(tried[fits, child] & (gains > 0))
            if (fits := fits[cases]).size:
                given = arrows[fits, :, child] | arrows[fits, :, partner]
                gains = self._curve_gains(fits, child, given, partners)
                links[fits, child, partner] = gains[np.arange(len(fits)), partner] > 0
        return links | links.swapaxes(1, 2)

    def p_values(self, x: int, y: int, given: Sequence[int], fits: Ints) -> Floats:
        """Wilks' test with Bartlett's factor. For two numbers it tests the partial correlation."""
        data = self._data
        stage = data.stage[[x, y, *given]].max()
        of_x, of_y, of_given = data.index([x]), data.index([y]), data.index(given)
        index = np.concatenate([of_given, of_x, of_y])
        covariance = self._covariance[stage][np.ix_(fits, index, index)].T
        partial = _eliminate(covariance, len(of_given))[0]
        after = _eliminate(_eliminate(partial, len(of_x))[0], len(of_y))[1]
        before = _eliminate(partial[len(of_x) :, len(of_x) :], len(of_y))[1]
        n = self._n[stage, fits] - len(of_given) - (len(of_x) + len(of_y) + 3) / 2
        statistic = np.maximum(n * (before - after), 0) / data.design_effect[x, y]
        return np.asarray(scipy.special.chdtrc(len(of_x) * len(of_y), statistic))

    def _curve_gains(self, fits: Ints, child: int, given: Mask, partners: Mask) -> Floats:
        """Return [fit, variable]: the gain from a curve in it, beside curves in ``given``."""
        stages = np.full(len(fits), self._data.stage[partners].max())
        children = np.full(len(fits), child)
        return self._gains_in_parts(stages, fits, children, CURVE * given)[..., CURVE]

    def _gains_in_parts(self, stages: Ints, fits: Ints, children: Ints, forms: Ints) -> Floats:
        size = max(1, CASE_CELLS // len(self._data.owner) ** 2)
        # Cases with as many parents go together, since each is padded to the largest.
        order = np.argsort(forms.sum(axis=1), kind="stable")
        gains = np.empty((*forms.shape, 3))
        for part in np.array_split(order, range(size, len(order), size)):
            gains[part] = self._gains(stages[part], fits[part], children[part], forms[part])
        return gains

    def _gains(self, stages: Ints, fits: Ints, children: Ints, forms: Ints) -> Floats:
        data = self._data
        covariance, n = self._covariance[stages, fits], self._n[stages, fits, None]
        parents = data.form <= forms[:, data.owner]
        before = _swept(covariance, parents)
        after = _swept(covariance, parents | data.uses[children, LINE])

        # Moving between two forms adds or removes one block of columns.
        gains = np.zeros((*forms.shape, 3))
        price = np.log(n) / 2 * data.widths[children, LINE, None] * data.design_effect[children]
        for low, high in ((OMITTED, LINE), (LINE, CURVE), (OMITTED, CURVE)):
            block = data.uses[:, high] & ~data.uses[:, low]
            fit = n / 2 * (_block_logdets(before, block) - _block_logdets(after, block))
            cost = price * block.sum(axis=1)
            np.copyto(gains[..., high], fit - cost, where=forms == low)
            np.copyto(gains[..., low], fit + cost, where=forms == high)
        return gains


def _columns(variable: Variable) -> Floats:
    """A line and two bends, or indicators. A row with no value repeats another's, unused."""
    present = ~np.isnan(variable.values)
    if variable.levels:
        columns = variable.indicators()[present, 1:]
        columns = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    else:
        columns = natural_basis(variable.seen)
    return columns[np.cumsum(present) - 1]


def _eliminate(matrices: Floats, count: int) -> tuple[Floats, Floats]:
    """Condition [row, column, ...] on its first columns. Return the rest, and their log |det|."""
    logdet = np.zeros(matrices.shape[2:])
    for _ in range(count):
        pivot = matrices[0, 0]
        pivot = np.copysign(np.maximum(np.abs(pivot), RIDGE / 2), pivot)
        logdet += np.log(np.abs(pivot))
        matrices = matrices[1:, 1:] - (matrices[1:, :1] / pivot) * matrices[:1, 1:]
    return matrices, logdet


def _subset_logdets(matrices: Floats, widths: Sequence[Ints]) -> Floats:
    """Return log |det| for each choice of leading columns from each block of [row, column, k, fit].

    Choices that begin alike share their first eliminations, so each costs only a few products.
    """
    logdets = np.zeros((matrices.shape[2], 1, matrices.shape[3]))
    matrices = matrices[:, :, :, None]
    for block in widths:
        branches, sums = [], []
        for count, unused in zip(np.diff(block, prepend=0), block[-1] - block, strict=True):
            matrices, logdet = _eliminate(matrices, count)
            logdets = logdets + logdet
            branches.append(matrices[unused:, unused:])
            sums.append(logdets)
        matrices, logdets = np.concatenate(branches, axis=3), np.concatenate(sums, axis=1)
    shape = [len(block) for block in reversed(widths)]
    logdets = logdets.reshape(len(logdets), *shape, -1)
    return logdets.transpose([0, *range(len(shape), 0, -1), len(shape) + 1])


def _swept(covariance: Floats, chosen: Mask) -> Floats:
    """Sweep each matrix on its chosen columns.

    What is left among the others is their covariance given the chosen, and among the chosen minus
    their precision. Either way, a block's log |det| is what adding or removing it does to theirs.
    """
    count = chosen.sum(axis=1)
    index = np.argsort(~chosen, axis=1, kind="stable")[:, : count.max()]
    cases, real = np.arange(len(chosen))[:, None], np.arange(count.max()) < count[:, None]
    rows = covariance[cases, index] * real[..., None]
    inner = np.where(
        real[:, None] & real[..., None],
        np.take_along_axis(rows, index[:, None], axis=2),
        np.eye(count.max()),
    )
    rows[cases, np.arange(count.max()), index] -= real
    swept = covariance - rows.swapaxes(1, 2) @ (np.linalg.inv(inner) @ rows)
    swept[cases, index, index] -= 2 * real
    return swept


def _block_logdets(matrices: Floats, blocks: Mask) -> Floats:
    """Return [matrix, block] log |det| of the diagonal blocks whose columns ``blocks`` marks."""
    logdets, sizes = np.zeros((len(matrices), len(blocks))), blocks.sum(axis=1)
    for size in {*sizes.tolist()} - {0}:
        index = np.nonzero(blocks[sizes == size])[1].reshape(-1, size).T
        chosen = matrices.T[index[:, None], index]
        logdets[:, sizes == size] = _eliminate(chosen, size)[1].T
    return logdets
