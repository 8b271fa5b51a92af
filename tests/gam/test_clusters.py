import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from bridge_lite.core.row_weights import Resampler


@pytest.fixture
def schools():
    rng = np.random.default_rng(0)
    school = np.repeat(np.arange(40), 20)
    arm = school % 2
    efficacy = arm + rng.normal(size=40)[school] + rng.normal(size=800)
    score = efficacy + rng.normal(size=40)[school] + rng.normal(size=800)
    return pd.DataFrame({"school": school, "arm": arm, "efficacy": efficacy, "score": score})


ROLES = dict(mediators=["efficacy"], covariates=[], cluster="school")


def test_the_total_effects_interval_is_the_cluster_robust_one(schools, analyse):
    fit = analyse(schools, **ROLES, n_resamples=4000)
    robust = smf.ols("score ~ arm", schools).fit(
        cov_type="cluster", cov_kwds={"groups": schools["school"]}, use_t=True
    )
    low, high = fit.summary().loc["TE", ["low", "high"]]
    assert high - low == pytest.approx(np.ptp(robust.conf_int().loc["arm"]), rel=0.07)
    assert "of 40 clusters" in fit.describe().on("intervals")


def test_labels_of_clusters_make_no_difference(schools, numbers):
    renamed = schools.assign(school=[f"School {99 - s}" for s in schools["school"]])
    assert np.array_equal(numbers(schools, **ROLES), numbers(renamed, **ROLES))


def test_a_cluster_is_drawn_whole_and_within_its_arm():
    cluster = np.repeat([0, 1, 2, 3, 4], [2, 3, 1, 2, 2])
    arm = np.isin(cluster, [1, 4]).astype(int)
    weights = next(Resampler(arm, cluster).bootstrap(50, 50, np.random.default_rng(0)))
    of_cluster = weights[:, np.unique(cluster, return_index=True)[1]]
    assert (weights == of_cluster[:, cluster]).all()
    assert (of_cluster[:, [1, 4]].sum(axis=1) == 2).all() and (of_cluster.sum(axis=1) == 5).all()


@pytest.mark.parametrize("kind", [Resampler.bootstrap, Resampler.halves])
def test_models_that_take_other_batches_meet_the_same_resamples(schools, kind):
    resampler = Resampler(schools["arm"].to_numpy(), schools["school"].to_numpy())
    few, many = (np.vstack([*kind(resampler, 60, n, np.random.default_rng(0))]) for n in (7, 60))
    assert np.array_equal(few, many)


def test_subgroups_of_unequal_size_share_their_resamples(schools, analyse):
    # One subgroup is the other five times over, so they differ by nothing in any resample.
    copies = [schools.assign(part="one"), *[schools.assign(part="five")] * 5]
    fit = analyse(pd.concat(copies), **ROLES, by="part", model="linear")
    difference = fit.summary().loc[("one - five", "TE"), ["low", "high"]]
    assert difference.abs().max() < 1e-6


def test_too_few_clusters_and_missing_ones_are_refused(schools, analyse):
    with pytest.raises(ValueError, match="at least 8 clusters"):
        analyse(schools.assign(school=schools["school"] % 6), **ROLES)
    with pytest.raises(ValueError, match="missing in 20"):
        analyse(schools.assign(school=schools["school"].mask(schools["school"] == 3)), **ROLES)
