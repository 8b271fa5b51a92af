"""Rows that are not independent of one another."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.arrays import Floats, Ints
from ..core.messages import DataError
from .columns import Column
from .settings import Settings
from .trial import ARMS, Trial

MIN_CLUSTERS, MIN_CLUSTERS_IN_ARM = 8, 4


def check_clusters(trial: Trial, data: pd.DataFrame, rows: Ints, settings: Settings) -> Trial:
    """Return the trial, which holds these ``rows`` of the data, with any clusters numbered."""
    if (name := settings.cluster) is None:
        return trial
    column = Column(name, data[name].iloc[rows], settings.missing, settings.not_missing)
    return with_clusters(trial, _cluster_labels(column))


def _cluster_labels(column: Column) -> Floats:
    values = column.as_levels().values
    if n_missing := int(np.isnan(values).sum()):
        raise DataError(
            f"Every row needs its cluster, but {column.name!r} is missing in {n_missing:,}. "
            "Give someone who belongs to no group a label of their own."
        )
    return values


def with_clusters(trial: Trial, values: Floats | Ints) -> Trial:
    complete = trial.is_complete
    in_arm = [len(np.unique(values[complete & (trial.arm == arm)])) for arm in (0, 1)]
    in_all = len(np.unique(values[complete]))
    if in_all < MIN_CLUSTERS or min(in_arm) < MIN_CLUSTERS_IN_ARM:
        raise DataError(
            f"Resampling needs at least {MIN_CLUSTERS} clusters, and {MIN_CLUSTERS_IN_ARM} in each "
            f"arm, but there are {in_all}, with {min(in_arm)} in the "
            f"{ARMS[np.argmin(in_arm)]} arm. If each holds both arms, pass it as a covariate."
        )
    # Numbered as they appear, so that their labels make no difference.
    return replace(trial, cluster=pd.factorize(values)[0])
