"""Counterfactual means, and the scales on which they are compared."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

import bridge_lite as bl

OUTCOMES = {
    "positive": lambda T, M1, M2, C, rng: rng.gamma(9, (8 + T + M1 + M2**2 / 2 + C).clip(1) / 9),
    "binary": lambda T, M1, M2, C, rng: rng.logistic(-1 + 0.4 * T + 0.5 * M1 + 0.2 * M2**2 + C) > 0,
}


def world(outcome):
    equations = {
        "T": lambda rng, n: rng.random(n) < 0.6,
        "C": lambda rng, n: rng.normal(size=n),
        "M1": lambda T, C, rng: rng.normal(0.7 * T + 0.5 * C),
        "M2": lambda T, M1, rng: rng.normal(0.3 * T + 0.4 * M1),
        "Y": OUTCOMES[outcome],
    }
    return bl.simulate.StructuralModel(
        equations, treatment="T", mediators=["M1", "M2"], outcome="Y"
    )


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.slow
def test_means_and_every_scale_find_the_truth(outcome):
    model = world(outcome)
    fit = bl.mediate(model.sample(12_000, rng=1).data, **model.roles, n_resamples=200, rng=1)
    pairs = [(fit.means(), model.true_means())]
    for scale in ["difference", "standardised", "ratio", *["odds_ratio"] * (outcome == "binary")]:
        pairs.append((fit.summary(scale), model.true_effects(scale)))
    for table, truth in pairs:
        assert table.index.equals(truth.index)
        assert ((table["estimate"] - truth).abs() < 0.9 * (table["high"] - table["low"])).all()
    assert (fit.means()["high"] - fit.means()["low"] < 0.1 * model.true_means()).all()


def test_the_truth_on_each_scale_is_as_theory_says():
    equations = {
        "T": lambda rng, n: rng.integers(2, size=n),
        "M": lambda T, rng: rng.normal(T),
        "Y": lambda T, M, rng: rng.normal(0.5 * T + M) > 1,
    }
    model = bl.simulate.StructuralModel(equations, treatment="T", mediators=["M"], outcome="Y")
    t00, t01, t10, t11 = theta = stats.norm.cdf((np.array([0, 1, 0.5, 1.5]) - 1) / np.sqrt(2))
    assert_allclose(model.true_means(), theta, atol=2e-3)
    spread = np.sqrt((t00 * (1 - t00) + t11 * (1 - t11)) / 2)
    for scale, expected in {
        "ratio": t01 / t00,
        "odds_ratio": np.exp(special.logit(t01) - special.logit(t00)),
        "standardised": (t01 - t00) / spread,
    }.items():
        assert model.true_effects(scale)["JIIE"] == pytest.approx(expected, rel=0.01)
    assert model.true_effects("ratio")["IDE"] == pytest.approx(t10 / t00, rel=0.01)


def test_with_no_covariates_the_arms_means_and_cohens_d_come_back(data, analyse):
    fit, arms = analyse(data, covariates=[]), data.groupby("arm")["score"]
    assert_allclose(fit.means()["estimate"].loc[[(0, 0), (1, 1)]], arms.mean(), atol=1e-5)
    t = stats.ttest_ind(arms.get_group(1), arms.get_group(0)).statistic
    d = t * np.sqrt((1 / arms.size()).sum())
    assert fit.summary("standardised").loc["TE", "estimate"] == pytest.approx(d, abs=1e-5)


@settings(max_examples=8)
@given(seed=st.integers(0, 99), unit=st.floats(1e-3, 1e3), binary=st.booleans())
def test_ratios_multiply_to_the_total_and_have_no_unit(seed, unit, binary):
    model = world("binary" if binary else "positive")
    data = model.sample(300, rng=seed).data
    options = model.roles | dict(model="linear", n_resamples=200, rng=1)
    fit, other = (bl.mediate(data.assign(Y=data["Y"] * k), **options) for k in (1, unit))
    for scale in ["standardised", "ratio", *["odds_ratio"] * binary]:
        pd.testing.assert_frame_equal(fit.summary(scale), other.summary(scale), atol=1e-5)
    ratio, theta = fit.summary("ratio")["estimate"], fit.means()["estimate"]
    assert ratio[["IDE", "JIIE", "interaction"]].prod() == pytest.approx(ratio["TE"])
    assert ratio["JIIE"] == pytest.approx(theta[0, 1] / theta[0, 0])


def test_a_risk_ratio_does_not_depend_on_how_the_two_values_are_coded(data, analyse):
    event = data["score"] > 48
    ratios = [analyse(data.assign(score=event + low)).summary("ratio") for low in (0, 1)]
    pd.testing.assert_frame_equal(*ratios)


def test_subgroups_differ_by_a_ratio_of_ratios(data, analyse):
    ratio = analyse(data.assign(old=data["age"] > 44), by="old").summary("ratio")["estimate"]
    assert_allclose(ratio["True - False"], ratio[True] / ratio[False])


@pytest.mark.parametrize(
    ("shift", "scale", "message"),
    [(0, "odds_ratio", "not binary"), (-50, "ratio", "falls to -"), (0, "log", "one of 'diff")],
)
def test_a_scale_that_makes_no_sense_is_refused(data, analyse, shift, scale, message):
    with pytest.raises(ValueError, match=message):
        analyse(data.assign(score=data["score"] + shift)).summary(scale)
