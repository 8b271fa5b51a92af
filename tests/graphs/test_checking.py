import numpy as np
import pandas as pd
import pytest
import scipy
from statsmodels.stats.multitest import multipletests

import bridge_lite as bl

FORK = bl.DAG("Z -> {X Y}")


def fork(kind, n, rng):
    z, e1, e2 = rng.normal(size=(3, n))
    columns = {
        "curved": (z, z**2 + e1, np.sin(2 * z) + z**2 + e2),
        "spread": (z, np.exp(z / 2) * e1, np.exp(z / 2) * e2),
        "skewed": (np.exp(z), z + np.exp(e1), z + np.exp(e2)),
        "rare": (z, e1 > 1.9, e2 > 1.9),
        "nominal": (
            np.where(z > 0, "a", "b"),
            np.array(list("pqr"))[np.digitize(z + e1, [-1, 1])],
            (z > 0) + e2,
        ),
    }[kind]
    return pd.DataFrame(dict(zip("ZXY", columns, strict=True)))


@pytest.mark.parametrize("kind", ["curved", "spread", "skewed", "rare", "nominal"])
@pytest.mark.slow
def test_a_true_claim_is_seldom_rejected(kind):
    rng = np.random.default_rng(0)
    rejected = [not FORK.check(fork(kind, 400, rng)).passed for _ in range(100)]
    assert np.mean(rejected) <= 0.1


@pytest.mark.parametrize("link", [lambda x: 0.25 * x, lambda x: 0.25 * x**2])
def test_a_missing_arrow_is_found_whether_straight_or_curved(link):
    z, x, e = np.random.default_rng(0).normal(size=(3, 1000))
    assert not FORK.check(pd.DataFrame({"Z": z, "X": x, "Y": z + link(x) + e})).passed


def test_for_two_binary_columns_it_is_pearsons_test():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=2000)
    y = rng.random(2000) < 0.48 + 0.04 * x
    p = bl.DAG("X; Y").check(pd.DataFrame({"X": x, "Y": y})).summary()["p"].item()
    pearson = scipy.stats.chi2_contingency(pd.crosstab(x, y), correction=False).pvalue
    assert p == pytest.approx(pearson, rel=0.03)


def test_the_correction_is_holms():
    trial = bl.simulate.five_mediators(500, rng=1)
    tests = trial.dag.check(trial.data).summary()
    assert len(tests) == len(trial.dag.implied_independencies()) == 12
    assert np.allclose(tests["p_adjusted"], multipletests(tests["p"], method="holm")[1])


def test_rows_are_left_out_test_by_test_and_counted():
    data = bl.simulate.chain(300, rng=1).data
    data.loc[:29, "Y"] = np.nan
    result = bl.simulate.chain().dag.check(data)
    assert set(result.summary()["n"]) == {270, 300} and "of the 300 rows" in str(result)


def test_a_complete_graph_says_that_it_cannot_be_tested(data):
    assert "implies no independence" in str(bl.DAG("arm -> score").check(data))


def test_a_variable_must_be_a_column_or_latent(data):
    with pytest.raises(ValueError, match="Did you mean 'score'"):
        bl.DAG("arm -> efficacy -> Score").check(data)
    assert bl.DAG("U [latent]; U -> age; arm -> score").check(data).summary().shape[0] == 2


def schools(n_clusters, rng, direct=0.0, n_control=None):
    """A trial that randomises schools of unequal size, with a fifth of each noise between them."""
    school = np.repeat(np.arange(n_clusters), rng.integers(5, 35, n_clusters))
    e1, e2 = rng.normal(0, 0.5, (2, n_clusters))[:, school] + rng.normal(size=(2, len(school)))
    arm = school >= (n_control or n_clusters // 2)
    outcome = 0.6 * (arm + e1) + direct * arm + e2
    return pd.DataFrame({"T": arm, "M": arm + e1, "Y": outcome, "school": school})


CHAIN = bl.DAG("T -> M -> Y")


@pytest.mark.parametrize(("n_clusters", "n_control"), [(8, 4), (16, 8), (24, 4), (40, 20)])
@pytest.mark.slow
def test_clusters_seldom_cause_a_false_alarm(n_clusters, n_control):
    rng = np.random.default_rng(0)
    trials = [schools(n_clusters, rng, n_control=n_control) for _ in range(120)]
    assert np.mean([not CHAIN.check(data, cluster="school").passed for data in trials]) <= 0.1
    assert np.mean([not CHAIN.check(data).passed for data in trials[:40]]) > 0.15


def test_with_clusters_a_missing_arrow_is_still_found():
    result = CHAIN.check(schools(20, np.random.default_rng(0), direct=1.5), cluster="school")
    assert not result.passed and "20 clusters" in str(result) and "independent" not in str(result)


def test_with_equal_clusters_it_is_the_t_test_of_their_means():
    rng, school = np.random.default_rng(0), np.repeat(np.arange(10), 15)
    data = pd.DataFrame({"X": school % 2, "Y": rng.normal(size=10)[school], "school": school})
    data["Y"] += data["X"] + rng.normal(size=150)
    means = data.groupby(["X", "school"])["Y"].mean()
    p = bl.DAG("X; Y").check(data, cluster="school").summary()["p"].item()
    assert p == pytest.approx(scipy.stats.ttest_ind(means[0], means[1]).pvalue)


def test_bad_clusters_are_refused_and_none_is_noted():
    data = schools(10, np.random.default_rng(0))
    assert "taken as independent" in str(CHAIN.check(data))
    for frame, message in [
        (data.query("school < 7"), "8 or more, but is 7"),
        (data.assign(school=data["school"].mask(data.index < 2)), "missing in 2"),
        (data.rename(columns={"school": "School"}), "Did you mean 'School'"),
    ]:
        with pytest.raises(ValueError, match=message):
            CHAIN.check(frame, cluster="school")


def test_site_codes_are_levels_whether_declared_or_not():
    rng = np.random.default_rng(0)
    site = rng.integers(1, 31, 900)
    x, y = rng.normal(size=31)[site] + rng.normal(size=(2, 900))
    codes = pd.DataFrame({"Z": site, "X": x, "Y": y})
    text = FORK.check(codes.assign(Z=[f"site {number}" for number in site])).summary()["p"].item()
    for declared in ("Z", ()):
        assert FORK.check(codes, categorical=declared).summary()["p"].item() == pytest.approx(text)
    with pytest.raises(ValueError, match="Did you mean 'Z'"):
        FORK.check(codes, categorical="z")


@pytest.mark.parametrize("column", ["M1", "C1"])
@pytest.mark.slow
def test_a_gap_that_depends_on_the_outcome_raises_no_alarm(with_gaps, column):
    trials = [with_gaps(column, seed) for seed in range(15)]
    dag = bl.DAG("T -> {M1 M2} -> Y; C1 -> Y")
    assert sum(not dag.check(data).passed for data in trials) <= 2
    assert sum(not dag.check(data.dropna()).passed for data in trials) >= 12
    assert not bl.DAG("T -> {M1 M2}; {M1 M2} -> Y; C1").check(trials[0]).passed


def test_variables_that_are_never_seen_together_leave_the_other_claims():
    data = fork("curved", 200, np.random.default_rng(0)).assign(W=np.sin(np.arange(200)))
    data.loc[:99, "X"], data.loc[100:, "W"] = np.nan, np.nan
    tests = bl.DAG("Z -> {X Y}; Y -> W").check(data).summary()
    assert (tests["p"].isna() == (tests["n"] == 0)).all() and tests["p"].count() >= 2
