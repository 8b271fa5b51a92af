import numpy as np
import pytest
from numpy.testing import assert_allclose

from bridge_lite.core.gram import WeightedGram


@pytest.mark.parametrize("n_weights", [1, 10])
@pytest.mark.parametrize("shape", [(50, 4), (8000, 60)], ids=["stored products", "row blocks"])
def test_equals_the_definition(shape, n_weights):
    rng = np.random.default_rng(0)
    columns, weights = rng.normal(size=shape), rng.poisson(1, (n_weights, shape[0])).astype(float)
    expected = [columns.T @ (w[:, None] * columns) for w in weights]
    assert_allclose(WeightedGram(columns)(weights), expected, atol=1e-9)
