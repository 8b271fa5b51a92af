import numpy as np
import pandas as pd
import pytest

import bridge_lite as bl
from bridge_lite.graphs.constraints import Constraints


@pytest.fixture
def search():
    """``discover`` on a frame whose columns are named T, M…, C… and Y."""

    def call(frame, **changes):
        roles = dict(
            treatment="T",
            mediators=[name for name in frame if name.startswith("M")],
            covariates=[name for name in frame if name.startswith("C")],
            outcome="Y",
        )
        return bl.discover(frame, **roles | dict(n_resamples=100, rng=1) | changes)

    return call


@pytest.fixture
def unconstrained():
    def make(size):
        allowed = ~np.eye(size, dtype=bool)
        return Constraints(np.full(size, 2), allowed, np.zeros_like(allowed))

    return make


@pytest.fixture
def with_gaps():
    """A trial in which treated people with high outcomes often lack one column."""

    def make(column, seed):
        rng = np.random.default_rng(seed)
        arm, (covariate, e1, e2, e3) = rng.integers(2, size=2000), rng.normal(size=(4, 2000))
        data = pd.DataFrame({"T": arm, "C1": covariate, "M1": 0.6 * arm + e1, "M2": 0.6 * arm + e2})
        data["Y"] = 0.8 * (data["M1"] + data["M2"]) + 0.6 * covariate + e3
        data.loc[rng.logistic(size=2000) < arm * data["Y"] - 1.3, column] = np.nan
        return data

    return make
