"""A trial as the arrays that the mathematics takes: people, row weights and strata."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..core.row_weights import Resampler
from ..data.gaps import StandIns
from ..data.trial import Trial
from ..data.variables import Kind
from .cumulative_link import People

COVARIATE_BINS = 4
MIN_IN_STRATUM = 5  # in each arm


def needs_resampling(trial: Trial) -> bool:
    """Whether rows are clustered or stand for others, so that a likelihood would be too sure."""
    return trial.cluster is not None or not trial.has_covariates.all()


def row_weights(trial: Trial, seed: int, n_draws: int, batch: int) -> Iterator[Floats]:
    rng = np.random.default_rng([seed, 1])
    return map(StandIns(trial), Resampler(trial.arm, trial.cluster).bootstrap(n_draws, batch, rng))


def strata(trial: Trial) -> Ints:
    """Split by each covariate in turn, pooling the parts of a stratum that would be too thin."""
    stratum, seen = np.zeros_like(trial.arm), trial.is_complete

    def is_thin(labels: Ints) -> Mask:
        counts = [np.bincount(labels, seen & (trial.arm == a)) for a in (0, 1)]
        return np.asarray(np.minimum(*counts) < MIN_IN_STRATUM)[labels]

    def numbered(parts: Ints) -> Ints:
        return np.unique(stratum * (parts.max() + 1) + parts, return_inverse=True)[1]

    for covariate in trial.covariates:
        parts = covariate.bins(COVARIATE_BINS) + 1
        parts[is_thin(numbered(parts))] = 0
        # What is pooled and still thin joins its stratum's smallest part.
        for lonely in np.unique(stratum[is_thin(numbered(parts))]):
            rows = stratum == lonely
            names, sizes = np.unique(parts[rows & (parts > 0)], return_counts=True)
            parts[rows & (parts == names[sizes.argmin()])] = 0
        stratum = numbered(parts)
    return stratum


def as_people(trial: Trial) -> People:
    """Standardise numbers, which share a ridge, and centre each set of indicators."""
    columns, ridges, names = [np.empty((len(trial.arm), 0))], [], []
    for ridge, covariate in enumerate(trial.covariates, 2):
        # A scale's steps need not be equal.
        if Kind.BINARY < covariate.kind <= Kind.SHORT_SCALE:
            covariate = covariate.as_nominal()
        if covariate.levels:
            columns.append(covariate.indicators())
            names += [f"{covariate.name} = {level}" for level in covariate.levels]
        else:
            columns.append(covariate.values[:, None] / covariate.values.std())
            names.append(str(covariate.name))
        ridges += [ridge] * len(covariate.levels) or [1]
    x, weights = np.hstack(columns), StandIns(trial).weights
    outcome, ridge_of = np.where(weights > 0, trial.outcome.values, np.nan), np.array(ridges, int)
    return People(trial.arm, outcome, x - x.mean(axis=0), weights, ridge_of, names)
