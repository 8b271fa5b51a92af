"""Rows that are not independent of one another."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from ..core.arrays import Floats, Ints
from ..core.estimands import ARMS
from ..core.messages import DataError
from ..core.row_weights import Resampler
from .columns import Column
from .settings import Settings
from .trial import Trial

MIN_CLUSTERS, MIN_CLUSTERS_IN_ARM = 8, 4
# A slip in a few IDs, or a flag called "patient", is no second visit.
MIN_REPEATED, MIN_SHARE_REPEATED = 5, 0.1
_PERSON = re.compile(
    r"(participant|subj(ect)?|patient|person|respondent|record)(id|no|nr|num|number|code)?"
    r"|(p|pt|pat|sub|usubj|study|response|user|child|student|pupil|case)?id"
)


def check_clusters(trial: Trial, data: pd.DataFrame, rows: Ints, settings: Settings) -> Trial:
    """Return the trial, which holds these ``rows`` of the data, with any clusters numbered."""
    if (name := settings.cluster) is None:
        _check_one_row_each(data, settings)
        return trial
    column = Column(name, data[name].iloc[rows], settings.missing, settings.not_missing)
    return with_clusters(trial, cluster_labels(column))


def _check_one_row_each(data: pd.DataFrame, settings: Settings) -> None:
    """Stop where a column named for the person repeats, with the same arm in each of its rows."""
    for name, values in data.items():
        if not _PERSON.fullmatch(re.sub(r"[\W_]", "", str(name).casefold())) or values.is_unique:
            continue
        person, arm = (
            Column(c.name, c, settings.missing, settings.not_missing, dates=True).as_levels().values
            for c in (values, data[settings.treatment])
        )
        people = pd.Series(arm).groupby(person).agg(["size", "nunique"])
        arms = people["nunique"][people["size"] > 1]
        is_common = len(arms) >= max(MIN_REPEATED, MIN_SHARE_REPEATED * len(people))
        # IDs that start again at each site repeat too, but in either arm.
        if is_common and (arms <= 1).mean() > 0.9:
            raise DataError(
                f"People seem to have several rows each: {name!r} has {len(people):,} values in "
                f"{people['size'].sum():,} rows, and the arm is the same within them.",
                "Make one row for each person, with a column for each visit, or pass {cluster}. "
                "If the column does not name people, drop it.",
                cluster=name,
            )


def cluster_labels(column: Column) -> Floats:
    if any(isinstance(label, float) and abs(label) > 2**53 for label in column.labels.values()):
        raise DataError(
            f"The labels in {column.name!r} are too long to be stored as decimal numbers, so "
            "some may have merged. Read or save that column as text."
        )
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


def widening(trial: Trial, level: float) -> float:
    """The factor by which resamples of few clusters fall short of an interval's width.

    Unequal clusters count as fewer, and Welch's degrees of freedom follow the arm with fewest.
    """
    if trial.cluster is None:
        return 1.0
    sizes = [np.bincount(trial.cluster[trial.outcome.is_known & (trial.arm == a)]) for a in (0, 1)]
    variance = np.array([own @ own / own.sum() ** 2 for own in sizes])  # 1 / effective clusters
    df = max(variance.sum() ** 2 / (variance**3 / (1 - variance)).sum(), 1)
    short = np.sqrt(variance.sum() / (variance @ (1 - variance)))
    usual = Resampler(trial.arm, trial.cluster).widened(level)
    plain, at_least = scipy.special.ndtri((1 + np.array([level, min(usual, 1 - 1e-12)])) / 2)
    return float(max(at_least, short * scipy.special.stdtrit(df, (1 + level) / 2)) / plain)
