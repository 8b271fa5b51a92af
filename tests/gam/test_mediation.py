"""The options of ``mediate``."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

import bridge_lite as bl


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_resamples": 50}, "needs at least 200 resamples"),
        ({"n_resamples": 500, "level": 0.99}, "needs at least 1000 resamples"),
        ({"n_resamples": 10**7}, "from 0 to 100,000"),
        ({"n_resamples": 2e3}, "whole number"),
        ({"level": 95}, "between 0 and 1"),
        ({"model": "gam"}, "'interaction', 'additive', 'linear'"),
        ({"rng": "one"}, "rng must be"),
        ({"pairs": [("efficacy", "age")]}, "two of the mediators"),
        ({"pairs": ["efficacy", "support"]}, "two of the mediators"),
        ({"pairs": [("efficacy", "support")], "model": "linear"}, 'needs model="interaction"'),
    ],
)
def test_a_bad_option_is_explained(data, analyse, options, message):
    with pytest.raises(ValueError, match=message):
        analyse(data, **options)


@pytest.mark.parametrize("rng", [None, 5, np.random.default_rng(5)])
def test_the_settings_reproduce_the_result(data, analyse, rng):
    fit = analyse(data, rng=rng)
    assert bl.mediate(data, **fit.settings).summary().equals(fit.summary())
    assert not analyse(data, rng=fit.seed + 1).summary().equals(fit.summary())


def test_the_number_of_threads_changes_nothing(data, numbers):
    with threadpool_limits(1):
        alone = numbers(data)
    with threadpool_limits(4):
        assert_array_equal(numbers(data), alone)


def test_a_lower_level_gives_narrower_intervals(data, numbers):
    wide, narrow = numbers(data), numbers(data, level=0.8)
    assert (wide[:, 1] < narrow[:, 1]).all()
    assert (wide[:, 2] > narrow[:, 2]).all()


def test_past_three_mediators_only_named_pairs_interact(data, analyse):
    data[["a", "b"]] = np.random.default_rng(1).normal(size=(len(data), 2))
    data["score"] += 10 * data.efficacy * data.support
    mediators = ["efficacy", "support", "a", "b"]
    assert len(analyse(data, mediators=mediators[:3]).settings["pairs"]) == 3
    for pairs, add_up in [(None, True), ([("support", "efficacy")], False)]:
        estimate = analyse(data, mediators=mediators, pairs=pairs).summary()["estimate"]
        assert np.isclose(estimate.iloc[4:].sum(), estimate["JIIE"]) == add_up


def test_a_mediator_stuck_in_one_arm_needs_the_additive_model(data, analyse):
    data["sessions"] = data.arm * (data.index % 6)
    data["score"] += 5 * data.sessions
    with pytest.raises(ValueError, match=r"'sessions' has only one value in the arm control"):
        analyse(data, mediators="sessions")
    low, high = (
        analyse(data, mediators="sessions", model="additive").summary().loc["JIIE", ["low", "high"]]
    )
    assert low < 5 * 2.5 < high


def test_a_model_too_large_for_the_data_is_refused(data, analyse):
    names = [f"m{j}" for j in range(90)]
    larger = pd.concat([data, data], ignore_index=True).join(
        pd.DataFrame(np.random.default_rng(1).normal(size=(320, 90)), columns=names)
    )
    with pytest.raises(ValueError, match="limit is 1,500 coefficients"):
        analyse(larger, mediators=names)
    with pytest.raises(ValueError, match=r"at least \d+ complete rows, but the data have 160"):
        analyse(larger[:160], mediators=names[:45])


def test_too_many_coefficients_times_rows_is_refused_before_the_rows_are_checked(analyse):
    names = [f"m{j}" for j in range(20)]
    data = pd.DataFrame(np.random.default_rng(1).random((500_000, 20), "f4"), columns=names)
    with pytest.raises(ValueError, match="coefficients times rows"):
        analyse(data, mediators=names)  # and not for want of the other columns


def test_an_outcome_without_noise_is_fitted_exactly(data, analyse):
    fit = analyse(data.assign(score=2 * data.arm + 3 * data.efficacy))
    assert_allclose(fit.summary().loc["IDE"].iloc[:3].astype(float), 2, atol=1e-4)


def test_importing_the_package_loads_nothing_slow():
    slow = {"matplotlib", "scipy.linalg", "scipy.special", "scipy.interpolate", "scipy.stats"}
    code = "import sys, bridge_lite; print(*sys.modules)"
    assert not slow & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_arms_that_share_almost_no_level_are_refused(data, analyse):
    data["site"] = np.where(data.index < 8, "both", data.site + data.arm.astype(str))
    with pytest.raises(ValueError, match="152 of the 160 rows have a level that one arm lacks"):
        analyse(data, covariates="site")
