import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import bridge_lite as bl

seeds = st.integers(0, 10_000)
models = st.sampled_from(["interaction", "additive", "linear"])
units = st.sampled_from([1e-6, 0.3, 1e6])


def trial(seed, binary=False, n=120):
    data = bl.simulate.baseline(n, rng=seed).data
    rng = np.random.default_rng(seed)
    data["C"] = rng.gamma(2, size=n)
    return data.assign(Y=data.Y + 3 * rng.logistic(size=n) > 4) if binary else data


def numbers(data, mediators=("M1", "M2"), **options):
    roles = dict(treatment="T", mediators=mediators, outcome="Y", covariates=["C"])
    return bl.mediate(data, **roles, n_resamples=200, rng=1, **options).summary().iloc[:, :3]


@given(seeds, models, units, units, st.sampled_from([-1, 1]))
def test_units_only_rescale_the_effects(seed, model, of_outcome, of_others, sign):
    data = trial(seed)
    rescaled = data.assign(
        Y=(data.Y + 100) * of_outcome, M1=(sign * data.M1 + 50) * of_others, C=data.C * of_others
    )
    assert_allclose(
        numbers(rescaled, model=model) / of_outcome, numbers(data, model=model), atol=1e-5
    )


@given(seeds, models, st.booleans())
def test_the_order_of_mediators_and_of_rows_changes_no_estimate(seed, model, binary):
    data = trial(seed, binary)
    first = numbers(data, model=model)
    second = numbers(data.sample(frac=1, random_state=seed), ["M2", "M1"], model=model)
    assert_allclose(second.loc[first.index, "estimate"], first["estimate"], atol=1e-5)


@given(seeds, models, st.booleans(), st.integers(50, 200))
def test_the_parts_add_up_and_the_limits_are_in_order(seed, model, binary, n):
    summary = numbers(trial(seed, binary, n), model=model)
    estimate = summary["estimate"]
    assert_allclose(estimate[["IDE", "JIIE", "interaction"]].sum(), estimate["TE"], atol=1e-9)
    assert (summary["low"] <= summary["high"]).all()


@given(seeds)
def test_an_additive_model_has_no_interaction_and_its_mediators_add_up(seed):
    summary = numbers(trial(seed), model="additive")
    assert (summary.loc["interaction"] == 0).all()
    assert_allclose(summary["estimate"].iloc[4:].sum(), summary.loc["JIIE", "estimate"], atol=1e-9)
