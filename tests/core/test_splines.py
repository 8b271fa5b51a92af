import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from bridge_lite.core.splines import spline_basis


@given(seed=st.integers(0, 999), skew=st.floats(0.1, 2), digits=st.integers(0, 4))
def test_columns_are_centred_and_orthonormal(seed, skew, digits):
    x = (5 * np.random.default_rng(seed).lognormal(0, skew, 300)).round(digits)
    columns = np.column_stack([np.ones(300), spline_basis(x)(x)])
    assert_allclose(columns.T @ columns / 300, np.eye(columns.shape[1]), atol=1e-6)


def test_roughness_is_the_integrated_squared_second_derivative():
    x = np.random.default_rng(0).gamma(3, size=500)
    basis = spline_basis(x)
    grid = np.linspace(x.min(), x.max(), 20_001)
    second = np.diff(basis(grid), n=2, axis=0)
    penalty = second.T @ second
    scale = np.sqrt(np.maximum(basis.roughness, 1))
    expected = np.diag(basis.roughness) / np.outer(scale, scale)
    assert_allclose(penalty / penalty[1, 1] / np.outer(scale, scale), expected, atol=2e-3)


def test_a_cubic_is_represented_exactly():
    x = np.random.default_rng(0).normal(size=400)
    columns, y = spline_basis(x)(x), x**3 - x**2
    assert_allclose(y.mean() + columns @ (columns.T @ y) / 400, y, atol=1e-9)


@pytest.mark.parametrize(("n_values", "size"), [(2, 1), (3, 2), (5, 4), (10, 9), (11, 9), (50, 9)])
def test_few_values_get_few_functions(n_values, size):
    assert spline_basis(np.arange(200.0) % n_values).size == size


def test_values_that_differ_by_rounding_are_one_value():
    assert spline_basis(np.tile([0.1, 0.2, 0.3, 0.1 + 0.2, float(np.float32(0.2))], 20)).size == 2
