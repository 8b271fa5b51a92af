"""A trial as the arrays that the mathematics takes: strata, counts and a model's columns."""

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from ..data.trial import Trial
from ..data.variables import Kind

COVARIATE_BINS = 4
MIN_IN_STRATUM = 5  # in each arm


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


def count_outcomes(trial: Trial, n_categories: int, stratum: Ints) -> Floats:
    """Return [stratum, arm, category] counts of the rows that have an outcome."""
    counts, rows = np.zeros((stratum.max() + 1, 2, n_categories)), trial.is_complete
    np.add.at(counts, (stratum[rows], trial.arm[rows], trial.outcome.values[rows].astype(int)), 1)
    return counts


def covariate_columns(trial: Trial) -> tuple[Floats, list[str]]:
    """Standardised numbers and centred indicators, with their names."""
    columns, names = [np.empty((len(trial.arm), 0))], []
    for covariate in trial.covariates:
        # A scale's steps need not be equal.
        if Kind.BINARY < covariate.kind <= Kind.SHORT_SCALE:
            covariate = covariate.as_nominal()
        if covariate.levels:
            columns.append(covariate.indicators())
            names += [f"{covariate.name} = {level}" for level in covariate.levels]
        else:
            columns.append(covariate.values[:, None] / covariate.values.std())
            names.append(str(covariate.name))
    stacked = np.hstack(columns)
    return stacked - stacked.mean(axis=0), names
