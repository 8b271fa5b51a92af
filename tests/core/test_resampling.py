import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from bridge_lite.core.intervals import bca_interval
from bridge_lite.core.row_weights import bootstrap_weights, jackknife_weights


def weighted_variance(weights, x):
    return weights @ x**2 / weights.sum(axis=1) - (weights @ x / weights.sum(axis=1)) ** 2


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize(("n", "tolerance"), [(60, 1e-9), (1000, 0.01)], ids=["exact", "grouped"])
def test_bca_matches_scipy_on_the_same_resamples(n, tolerance, level):
    rng = np.random.default_rng(0)
    x = rng.exponential(size=n)
    peer = stats.bootstrap((x,), np.var, n_resamples=4000, confidence_level=level, rng=rng)
    jackknifed = weighted_variance(np.vstack([*jackknife_weights(n, 7, rng)]), x)
    low, high, _ = bca_interval(
        np.array([x.var()]), peer.bootstrap_distribution[:, None], jackknifed[:, None], level
    )
    assert_allclose([*low, *high], peer.confidence_interval, rtol=tolerance)


@given(n=st.integers(2, 300), batch=st.integers(1, 40))
def test_resamples_draw_n_rows_whatever_the_batch(n, batch):
    batched, whole = (
        np.vstack([*bootstrap_weights(n, 30, size, np.random.default_rng(1))])
        for size in (batch, 30)
    )
    assert_array_equal(batched, whole)
    assert_array_equal(batched.sum(axis=1), n)


@given(n=st.integers(2, 300), batch=st.integers(1, 40))
def test_the_jackknife_leaves_out_each_row_once(n, batch):
    weights = np.vstack([*jackknife_weights(n, batch, np.random.default_rng(1))])
    assert_array_equal((weights == 0).sum(axis=0), 1)


def test_an_effect_that_never_varies_has_a_point_for_an_interval():
    low, high, out_of_reach = bca_interval(np.zeros(1), np.zeros((200, 1)), np.zeros((9, 1)), 0.95)
    assert (low[0], high[0], out_of_reach[0]) == (0, 0, False)


def test_a_limit_beyond_the_resamples_is_marked():
    resampled = np.linspace(0, 1, 200)[:, None]
    assert bca_interval(np.array([0.9]), resampled, resampled, 0.95)[2].all()
