"""Row weights, and the intervals that come from them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from bridge_lite.core.row_weights import Resampler, bootstrap_weights


def resampled(resampler, statistic, n_rows, n_resamples=4000):
    rng = np.random.default_rng(0)
    batches = [*resampler.jackknife(30, rng), *resampler.bootstrap(n_resamples, 500, rng)]
    return resampler.split(statistic(np.vstack([np.ones(n_rows), *batches]))[:, None])


@given(n=st.integers(2, 300), count=st.integers(1, 50), batch=st.integers(1, 60))
def test_each_resample_draws_every_row_count_whatever_the_batch(n, count, batch):
    weights, whole = (
        np.vstack([*bootstrap_weights(n, count, size, np.random.default_rng(1))])
        for size in (batch, count)
    )
    assert weights.shape == (count, n) and (weights.sum(axis=1) == n).all()
    assert (weights == whole).all()


@given(n=st.integers(20, 400), batch=st.integers(1, 60), size=st.integers(1, 4))
def test_the_jackknife_leaves_out_each_row_once(n, batch, size):
    cluster = np.arange(n) // size
    resampler = Resampler(cluster % 2, cluster if size > 1 else None)
    weights = np.vstack([*resampler.jackknife(batch, np.random.default_rng(1))])
    assert len(weights) == min(cluster[-1] + 1, 100) and ((weights == 0).sum(axis=0) == 1).all()


def test_the_limits_are_scipys_percentiles_in_a_large_sample():
    x = np.random.default_rng(1).gamma(4, size=2000)
    found = resampled(Resampler(0 * x), lambda w: w @ x / w.sum(axis=1), len(x))
    peer = stats.bootstrap([x], np.mean, method="percentile", n_resamples=4000, rng=1)
    assert_allclose(
        found.limits(0.95)[:, 0], peer.confidence_interval, atol=0.08 * stats.sem(x) * 2
    )


def test_in_a_small_sample_they_are_students():
    x = stats.norm.ppf((np.arange(12) + 0.5) / 12)
    found = resampled(Resampler(0 * x), lambda w: w @ x / w.sum(axis=1), len(x))
    assert_allclose(
        found.limits(0.95)[:, 0], stats.ttest_1samp(x, 0).confidence_interval(), rtol=0.04
    )


def test_with_few_clusters_in_one_arm_the_degrees_of_freedom_are_welchs():
    arm = (np.arange(24) >= 4).astype(int)
    x = np.r_[-3, -1, 1, 3, np.linspace(-2, 2, 20)]

    def difference(w):
        return w[:, 4:] @ x[4:] / w[:, 4:].sum(axis=1) - w[:, :4] @ x[:4] / w[:, :4].sum(axis=1)

    found = resampled(Resampler(arm, np.arange(24)), difference, 24)
    welch = stats.ttest_ind(x[4:], x[:4], equal_var=False)
    assert found.df == pytest.approx(welch.df, rel=0.05)
    assert_allclose(found.limits(0.95)[:, 0], welch.confidence_interval(), rtol=0.08)


def test_heavy_tails_cost_degrees_of_freedom():
    z = stats.norm.ppf((np.arange(100) + 0.5) / 100)
    light, heavy = (
        resampled(Resampler(0 * z), lambda w, x=x: w @ x / w.sum(axis=1), 100, 10).df
        for x in (z, np.exp(1.5 * z))
    )
    assert light == pytest.approx(99) and heavy < 15


def test_a_statistic_that_never_varies_has_no_width():
    found = resampled(Resampler(np.zeros(50)), lambda w: 0 * w[:, 0], 50, 200)
    assert (found.limits(0.95) == 0).all()
