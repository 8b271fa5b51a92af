"""The weights that allow for gaps, and the analysis of outcomes missing not at random."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize
from scipy.special import expit

import bridge_lite as bl
from bridge_lite.data.gaps import StandIns
from bridge_lite.data.gate import check_trial
from bridge_lite.data.settings import Settings

ROLES = dict(treatment="T", mediators=["M"], outcome="Y", covariates=["x"])


def whole(n, seed, binary=False):
    rng = np.random.default_rng(seed)
    arm, x = rng.integers(2, size=n), rng.normal(size=n)
    m = rng.normal(0.6 * arm + 0.5 * x)
    y = rng.normal(0.3 * arm + 0.6 * m + 0.5 * x)
    return pd.DataFrame({"T": arm, "x": x, "M": m, "Y": 1.0 * (y > 0) if binary else y}), rng


@given(seed=st.integers(0, 999), shares=st.tuples(*[st.sampled_from([0, 0.02, 0.3])] * 2))
def test_the_weights_keep_each_arms_size_and_outcome_total(seed, shares):
    data, rng = whole(300, seed)
    for name, share in zip(["M", "x"], shares, strict=True):
        data[name] = data[name].mask(rng.random(300) < 2 * share * expit(data["Y"]))
    trial = check_trial(data, Settings.of(ROLES))
    given = np.vstack([np.ones(300), rng.multinomial(300, np.full(300, 1 / 300), 5)])
    weights, in_arm = StandIns(trial)(given), np.eye(2)[trial.arm]
    assert (weights[:, ~trial.is_complete] == 0).all() and (weights >= given)[
        :, trial.is_complete
    ].all()
    assert_allclose(weights @ in_arm, given @ in_arm)
    assert_allclose(
        *((w * data["Y"].to_numpy()) @ in_arm / 150 for w in (weights, given)), atol=0.02
    )


def test_the_weights_are_those_that_a_general_solver_finds():
    data, rng = whole(20_000, 1, binary=True)
    lost = (rng.random(len(data)) < expit(-1.5 + data["Y"] + 0.5 * data["x"])).to_numpy()
    weights = StandIns(check_trial(data.assign(M=data["M"].mask(lost)), Settings.of(ROLES))).weights
    x = data.assign(one=1)[["one", "Y", "x"]].to_numpy()
    for arm in (0, 1):
        donors, gone = ((data["T"] == arm).to_numpy() & own for own in (~lost, lost))
        found = optimize.root(
            lambda b, d=x[donors], g=x[gone]: np.exp(d @ b) @ d - g.sum(axis=0), np.full(3, 0.1)
        )
        assert_allclose(weights[donors], 1 + np.exp(x[donors] @ found.x), rtol=0.01)


def test_thin_gaps_in_many_covariates_cost_little():
    data, rng = whole(800, 1)
    names = [f"z{j}" for j in range(10)]
    data[names] = rng.normal(size=(800, 10))
    data["Y"] += 0.2 * data[names].sum(axis=1)
    gappy = data.mask(
        pd.DataFrame(rng.random((800, 10)) < 0.07, columns=names).reindex(
            columns=data.columns, fill_value=False
        )
    )
    options = ROLES | dict(covariates=["x", *names], n_resamples=400, rng=1)
    full, thin = (bl.mediate(frame, **options) for frame in (data, gappy))
    assert thin.counts.loc["complete"].sum() < 420
    widths = [fit.summary().eval("high - low") for fit in (full, thin)]
    assert (widths[1] < 1.12 * widths[0]).all()


@pytest.mark.parametrize("mediator_too", [False, True])
def test_the_true_shifts_give_the_true_effects(mediator_too):
    data, rng = whole(30_000, 2)
    shifts = {"control": 0.5, "treated": -1.5}
    arm, m = data["T"], data["M"]
    chance = (lambda a, m: 0.3 + 0 * m) if mediator_too else (lambda a, m: expit(-1 + a * m))
    gone = rng.random(len(data)) < chance(arm, m)
    data.loc[gone, ["M", "Y"] if mediator_too else "Y"] = np.nan
    # Those who left would have scored differently, which the data cannot show.
    moved = [
        [shift * chance(a, m[arm == b]).mean() for b in (0, 1)]
        for a, shift in enumerate(shifts.values())
    ]
    truth = np.array([moved[1][0], moved[0][1], moved[1][1]]) - moved[0][0]
    found = bl.mediate(data, **ROLES, n_resamples=200, rng=1).sensitivity_missing()
    change = found.at(**shifts)["estimate"] - found.at()["estimate"]
    assert_allclose(change[["IDE", "JIIE", "TE"]], truth, atol=0.015)


def test_the_tipping_points_tip(data, analyse):
    fit = analyse(data.assign(score=data["score"].mask(data.index % 4 == 0)))
    found = fit.sensitivity_missing()
    pd.testing.assert_frame_equal(found.at(), fit.summary())
    points = found.tipping_points.loc["TE"]
    assert found.at(treated=found.tipping_point).loc["TE", "estimate"] == pytest.approx(0, abs=1e-3)
    assert found.at(control=points["doubt"]["control"]).loc["TE", "low"] == pytest.approx(
        0, abs=1e-3
    )
    share = fit.counts.loc["no outcome", "treated"] / data["arm"].sum()
    assert found.tipping_point == pytest.approx(
        -fit.summary().loc["TE", "estimate"] / share, rel=1e-3
    )
    assert "would reach zero" in found.sentence
    assert found.summary().index.names == ["control", "treated", "effect"] and found.to_markdown()
    found.plot().figure.canvas.draw()
    with pytest.raises(ValueError, match="No value of 'score' is missing"):
        analyse(data).sensitivity_missing()
