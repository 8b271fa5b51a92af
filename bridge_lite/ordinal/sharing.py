"""Whether one set of cutpoints, shifted, fits both arms."""

import numpy as np
import scipy

from ..data.trial import Trial
from .fast import Posterior
from .latent import Model, covariate_columns
from .reading import count_outcomes

MAX_GROUPS, PEOPLE_IN_GROUP = 8, 15


def sharing_p_value(trial: Trial, n_categories: int, link: str) -> float:
    """Pearson's test of the shared model's counts, by arm. Thin categories are pooled."""
    model = Model(trial, n_categories, shared=True, link=link)
    posterior, rows = Posterior(model), trial.is_complete
    cutpoints, slopes = model.by_arm(*posterior.unpacked(posterior.approximation()[0])[1:])
    mean = covariate_columns(trial.covariates, len(rows))[0] @ slopes
    below = [
        model.link.cdf(cutpoints[a] - mean[rows & (trial.arm == a), None]).mean(0) for a in (0, 1)
    ]
    observed = count_outcomes(trial, n_categories)[0]
    expected = np.diff(below, prepend=0, append=1) * observed.sum(axis=1, keepdims=True)

    outcome = trial.outcome.values[rows]
    n_groups = int(np.clip(len(outcome) // PEOPLE_IN_GROUP, 3, MAX_GROUPS))
    group = trial.outcome.among(rows).bins(n_groups)
    pooling = np.zeros((n_categories, group.max() + 1))
    pooling[outcome.astype(np.intp), group] = 1
    observed, expected = observed @ pooling, np.maximum(expected @ pooling, 1e-9)
    df = pooling.shape[1] - 2
    statistic = ((observed - expected) ** 2 / expected).sum()
    return float(scipy.special.chdtrc(df, statistic)) if df else np.nan
