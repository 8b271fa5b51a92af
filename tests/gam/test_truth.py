"""Large trials recover effects that are known."""

import tracemalloc

import numpy as np
import pytest
from scipy.special import expit

import bridge_lite as bl


def assert_recovers(fit, truth):
    errors = (fit.summary()["estimate"] - truth).abs()
    assert (errors < 3.5 * fit.resamples.std()).all(), errors / fit.resamples.std()


@pytest.mark.slow
def test_the_baseline_at_100_000_rows_in_little_memory():
    data = bl.simulate.baseline(100_000, rng=1).data
    tracemalloc.start()
    fit = bl.mediate(
        data, treatment="T", mediators=["M1", "M2"], outcome="Y", n_resamples=200, rng=1
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_recovers(fit, [1.8966, 2.83, 1.06, 5.7866, 1.87, 0.72])
    assert fit.resamples.std().max() < 0.025
    assert peak < 500e6


def trial_of(mediators=("M",), **equations):
    given = {"T": lambda rng, n: rng.integers(2, size=n), "C": lambda rng, n: rng.normal(size=n)}
    model = bl.simulate.StructuralModel(
        given | equations, treatment="T", mediators=mediators, outcome="Y"
    )
    return model.sample(10_000, rng=1)


def analyse(trial, data=None):
    return bl.mediate(
        trial.data if data is None else data,
        treatment="T",
        mediators=trial.model.mediators,
        outcome="Y",
        covariates=["C"],
        n_resamples=200,
        rng=1,
    )


SCENARIOS = {
    "only the spread changes": dict(
        M=lambda T, rng, n: (1 + 0.5 * T) * rng.normal(size=n),
        Y=lambda M, rng, n: M**2 + rng.normal(size=n),
    ),
    "skewed mediator": dict(
        M=lambda T, rng, n: rng.lognormal(0.5 * T, 1.2),
        Y=lambda T, M, rng, n: T + 2 * np.log(M) + rng.normal(size=n),
    ),
    "curved confounder and no mediation": dict(
        M=lambda T, C, rng, n: T + C**2 + rng.normal(size=n),
        Y=lambda T, C, rng, n: T + 2 * C**2 + rng.normal(size=n),
    ),
    "treatment depends on the covariate": dict(
        T=lambda C, rng, n: rng.random(n) < expit(0.7 * C),
        M=lambda T, C, rng, n: T + C + rng.normal(size=n),
        Y=lambda T, M, C, rng, n: T + M + 0.2 * M**2 + C + rng.normal(size=n),
    ),
    "chain that shares a covariate": dict(
        mediators=["M", "N"],
        M=lambda T, C, rng, n: T * (1 + 0.5 * C) + C + rng.normal(size=n),
        N=lambda M, C, rng, n: 0.5 * M + C + rng.normal(size=n),
        Y=lambda T, M, N, C, rng, n: T + M * N + C + rng.normal(size=n),
    ),
    "binary outcome and mediator": dict(
        mediators=["M", "N"],
        M=lambda T, C, rng, n: 0.7 * T + 0.5 * C + rng.normal(size=n),
        N=lambda T, M, rng, n: rng.random(n) < expit(T + M),
        Y=lambda T, M, N, C, rng, n: (
            rng.random(n) < expit(T - 2 + 0.4 * M**2 + N + 0.5 * M * N + C)
        ),
    ),
    "five mediators, three of them null": dict(
        mediators=["M", "N", "P", "Q", "R"],
        **dict.fromkeys("MNPQR", lambda T, rng, n: 0.5 * T + rng.normal(size=n)),
        Y=lambda T, M, N, rng, n: np.tanh(M) + (1 + T) * N + rng.normal(size=n),
    ),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name):
    trial = trial_of(**SCENARIOS[name])
    assert_recovers(analyse(trial), trial.truth)


def test_values_missing_at_random_leave_no_bias():
    trial = trial_of(
        M=lambda T, C, rng, n: T * (1 + C) + rng.normal(size=n),
        Y=lambda T, M, C, rng, n: T + M + 0.3 * M**2 + C + rng.normal(size=n),
    )
    data, rng = trial.data.copy(), np.random.default_rng(2)
    data.loc[rng.random(len(data)) < expit(data["M"] - 1.5), "Y"] = np.nan
    data.loc[rng.random(len(data)) < expit(data["C"] + data["T"] - 2), "M"] = np.nan
    assert_recovers(analyse(trial, data), trial.truth)
    assert analyse(trial, data.dropna()).summary().loc["JIIE", "high"] < trial.truth["JIIE"]


@pytest.mark.parametrize("coding", [(0, 1), ("town", "country")])
def test_a_level_whose_mediators_one_arm_lacks_leaves_no_bias(coding):
    trial = trial_of(
        C=lambda rng, n: rng.random(n) < 0.3,
        M=lambda T, C, rng, n: T + 3 * C + rng.normal(size=n),
        Y=lambda T, M, rng, n: T + M + rng.normal(size=n),
    )
    data = trial.data.assign(C=np.take(coding, trial.data["C"]))
    data.loc[(trial.data["C"] == 1) & (data["T"] == 1), "M"] = np.nan
    fit = analyse(trial, data)
    assert_recovers(fit, trial.truth)
    assert f"Its rows ({trial.data['C'].sum():,})" in fit.notes[0]
