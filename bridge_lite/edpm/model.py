"""A trial as the mixture sees it, a prior centred on least squares, and where a chain stands."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, Mask, Singles
from ..data.trial import Trial
from ..data.variables import Kind

CHAINS = 4
# A cluster's coefficients get as much prior information as this many rows hold.
PRIOR_ROWS = 5
# Keeps the prior proper where no complete row has some level of a covariate.
RIDGE = 0.1


class Rows(NamedTuple):
    """``columns`` holds a constant, Z, the indicators, the numeric covariates, and V, M and Y.

    Each of the last three is regressed on all that come before it. A missing value that later
    ones depend on is ``imputed``. One that nothing seen depends on is not ``counted`` at all.
    """

    columns: Singles  # [column, row]
    counted: Singles  # [V M Y, row]
    imputed: Mask  # [V M Y, row]
    factors: Ints  # the indicators of factor f are columns factors[f] to factors[f + 1]


class Prior(NamedTuple):
    """For each of the three regressions: normal coefficients, and a variance to scatter around."""

    precision: Floats
    precision_times_mean: Floats
    variance: Floats


class Model:
    def __init__(self, trial: Trial) -> None:
        self.trial, n = trial, len(trial.arm)
        self.has_confounder = len(trial.mediators) == 2
        self.measured = [*trial.mediators, trial.outcome]
        values = np.array([variable.values for variable in self.measured])
        self.centre, self.scale = np.nanmean(values, axis=1), np.nanstd(values, axis=1)
        # With no confounder, V is a column of zeros that everyone has and nothing counts.
        late = np.zeros((3, n))
        late[-len(values) :] = (values - self.centre[:, None]) / self.scale[:, None]
        self.seen = ~np.isnan(late)
        counted = np.logical_or.accumulate(self.seen[::-1])[::-1]
        counted[0] &= self.has_confounder
        # A filled covariate is a line in V and M, which a cluster would learn. So while most rows
        # have none, the others are left to the correction.
        filled = np.any([v.gaps for v in (trial.assignment, *trial.covariates)], axis=0)
        counted &= ~filled | (filled.mean() > 0.5)

        factors = [c.values for c in trial.covariates if c.kind <= Kind.RATING]
        blocks = [np.ones((1, n)), trial.arm[None], *(x == np.unique(x)[1:, None] for x in factors)]
        numbers = [c.values for c in trial.covariates if c.kind > Kind.RATING]
        numbers = [(x - x.mean()) / x.std() for x in numbers]
        self.rows = Rows(
            np.vstack([*blocks, *numbers, np.nan_to_num(late)]).astype(np.float32, order="C"),
            counted.astype(np.float32, order="C"),
            np.ascontiguousarray(counted & ~self.seen),
            np.cumsum([len(block) for block in blocks]),
        )

    def prior(self) -> Prior:
        size = len(self.rows.columns)
        prior = Prior(np.zeros((3, size, size)), np.zeros((3, size)), np.ones(3))
        for which, response in enumerate(range(size - 3, size)):
            known = self.rows.columns[:, self.seen[: which + 1].all(axis=0)].astype(float)
            x, y = known[:response], known[response]
            gram = x @ x.T + RIDGE * np.eye(response)
            mean = np.linalg.solve(gram, x @ y)
            variance = max(np.sum((y - mean @ x) ** 2) / (len(y) - response), 1e-4)
            precision = gram / variance * PRIOR_ROWS / len(y)
            prior.precision[which, :response, :response] = precision
            prior.precision_times_mean[which, :response] = precision @ mean
            prior.variance[which] = variance / 2
        return prior


class State(NamedTuple):
    """Inner cluster j of outer cluster k has the label k * n_inner + j.

    The regressions are stacked: V's for each label, then M's and Y's for each outer cluster.
    Each has -1 at its own response, so that its product with a row is minus the residual.
    """

    labels: Ints  # [row]
    log_weights: Floats  # [outer, inner]
    is_open: Mask  # [label]: heavy enough to take part in the next draw of labels
    concentrations: Floats  # each outer cluster's, and last the outer level's
    densities: Floats  # [label, column or its square]: log p(Z, C) is linear in these
    coefficients: Floats  # [regression, column]
    variances: Floats  # [regression]
    accepted: Ints  # [move]

    @classmethod
    def start(cls, labels: Ints, n_outer: int, n_inner: int, n_columns: int) -> "State":
        n_labels = n_outer * n_inner
        return cls(
            labels,
            np.zeros((n_outer, n_inner)),
            np.ones(n_labels, bool),
            np.ones(n_outer + 1),
            np.zeros((n_labels, 2 * (n_columns - 3))),
            np.zeros((n_labels + 2 * n_outer, n_columns)),
            np.ones(n_labels + 2 * n_outer),
            np.zeros(3, dtype=np.intp),
        )
