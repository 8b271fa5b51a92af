import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import bridge_lite as bl


@pytest.fixture
def data():
    """A small coaching trial with a continuous and a five-point mediator."""
    rng = np.random.default_rng(0)
    n = 160
    arm, age = rng.integers(2, size=n), rng.integers(19, 70, n)
    efficacy = 3 + 0.6 * arm + rng.normal(0, 0.8, n)
    support = np.clip(np.round(2.8 + 0.5 * arm + rng.normal(size=n)), 1, 5).astype(int)
    score = 40 + 2 * arm + 6 * np.tanh(efficacy - 3) + 1.5 * support + 0.05 * age
    return pd.DataFrame(
        {
            "arm": arm,
            "age": age,
            "site": rng.choice(["Zürich", "Genève", "Bern"], n),
            "efficacy": efficacy,
            "support": support,
            "score": score + rng.normal(0, 4, n),
        }
    )


@pytest.fixture
def analyse():
    """``mediate`` with the roles of ``data`` filled in."""

    def call(frame, **changes):
        roles = dict(treatment="arm", mediators=["efficacy", "support"], outcome="score")
        return bl.mediate(
            frame, **roles | dict(covariates=["age"], n_resamples=200, rng=1) | changes
        )

    return call


@pytest.fixture
def numbers(analyse):
    """The estimates and limits of ``analyse``."""
    return lambda frame, **changes: analyse(frame, **changes).summary().iloc[:, :3].to_numpy()


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")
