"""The fast effects against a slow, obvious version: predict every row, and every pair of rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import bridge_lite as bl
from bridge_lite.core.estimands import CELLS, cells_of, contrasts


def slow_effects(estimator, beta, arm, mediators, stratum, weights):
    """With one nominal covariate, "given C" means "within each stratum"."""
    terms = estimator.terms
    centred = terms.baseline

    def mean_outcome(a, values, shares, like):
        shared = np.hstack(
            [
                terms.mediator_columns(values, [like] * len(values)),
                np.tile(centred[like], (len(values), 1)),
            ]
        )
        linear = np.hstack([shared, (2 * a - 1) * shared[:, terms.by_arm]]) @ beta
        return np.average(estimator.family.mean(linear), weights=shares)

    effects = 0
    for level in (0, 1):
        rows = [np.flatnonzero((stratum == level) & (arm == b)) for b in (0, 1)]
        like = rows[0][0]
        (t00, t01), (t10, t11) = (
            [mean_outcome(a, mediators[r], weights[r], like) for r in rows] for a in (0, 1)
        )
        found = [t00, t01, t10, t11, t10 - t00, t01 - t00, t11 - t10 - t01 + t00, t11 - t00]
        for j in range(mediators.shape[1]):
            means = []
            for donors in rows:
                keeps, gives = (index.ravel() for index in np.meshgrid(rows[0], donors))
                values = mediators[keeps]
                values[:, j] = mediators[gives, j]
                means.append(mean_outcome(0, values, weights[keeps] * weights[gives], like))
            found.append(means[1] - means[0])
        effects += np.array(found) * np.average(stratum == level, weights=weights)
    return effects


@pytest.mark.parametrize(("binary", "tolerance"), [(False, 1e-6), (True, 2e-3)])
def test_effects_equal_the_slow_version_under_any_weights(binary, tolerance):
    rng = np.random.default_rng(0)
    n = 300
    arm, stratum = rng.integers(2, size=(2, n))
    first = arm * (1 + stratum) / 2 + rng.normal(size=n)
    second = (first + arm + stratum + rng.normal(size=n)).round().clip(-1, 3)
    third = rng.random(n) < 0.3 + 0.3 * arm
    mediators = np.column_stack([first, second, third])
    y = (
        arm
        + stratum
        + np.sin(first)
        + 0.5 * first * second
        - second * third
        + first * stratum
        + rng.logistic(size=n)
    )
    y = (y > 1).astype(float) if binary else y
    data = pd.DataFrame(mediators).assign(T=arm, Y=y, C=np.take(["a", "b"], stratum))
    roles = dict(treatment="T", mediators=[0, 1, 2], outcome="Y", covariates=["C"])
    analysis = bl.mediate(data, **roles, n_resamples=200, rng=1)._analysis
    estimator, weights = analysis.estimator(), rng.multinomial(n, np.full(n, 1 / n), 2)
    means, coefficients = estimator(cells_of(analysis.estimand), [1.0 * weights])
    fast = np.column_stack(
        [*map(means.cells.get, CELLS), contrasts(analysis.estimand, means.cells)]
    )
    for w, own, beta in zip([np.ones(n), *weights], fast, coefficients, strict=True):
        assert_allclose(
            own, slow_effects(estimator, beta, arm, mediators, stratum, w), atol=tolerance
        )


def test_the_linear_model_equals_three_regressions(data, analyse):
    outcome = smf.ols("score ~ arm * efficacy + age + site", data).fit()
    moved = [
        smf.ols("efficacy ~ age + site", data[data.arm == b]).fit().predict(data) for b in (0, 1)
    ]
    (t00, t01), (t10, t11) = (
        [outcome.predict(data.assign(arm=a, efficacy=m)).mean() for m in moved] for a in (0, 1)
    )
    fit = analyse(data, mediators="efficacy", covariates=["age", "site"], model="linear")
    assert_allclose(
        fit.summary().loc[["IDE", "JIIE", "TE"], "estimate"],
        [t10 - t00, t01 - t00, t11 - t00],
        atol=1e-5,
    )
