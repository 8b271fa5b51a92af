"""Effects that vary, clusters, codes and gaps. The stored study has their coverage."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

import bridge_lite as bl
from book.studies.ordinal_designs import RHO, simulate
from bridge_lite.ordinal import copula
from bridge_lite.ordinal.populations import _gauss_rule


def trial(name, n_categories, n):
    data, roles, truth = simulate((name, n_categories, n), np.random.default_rng(0))
    return dict(data=data, **roles), truth


def posterior(**arguments):
    return bl.ordinal_posterior(**dict(rho=RHO, n_draws=400, rng=1) | arguments)


def numbers(result):
    return result.summary().select_dtypes("number").to_numpy()


@pytest.mark.parametrize(
    "name",
    ["modifier", "unequal allocation", "outcomes missing", "treated drop out", "covariate gaps"],
)
def test_a_large_trial_gives_the_truth(name):
    arguments, truth = trial(name, 2, 12_000)
    fit = posterior(**arguments)
    for found in (fit, fit.at(population="finite")):
        assert np.allclose(found.summary()["estimate"], truth, atol=0.03)
    bounds = bl.ordinal_bounds(**arguments).summary().loc["gamma", ["bound_low", "bound_high"]]
    assert np.allclose(bounds, truth[2], atol=0.03)


def test_slopes_by_arm_agree_with_statsmodels():
    arguments, _ = trial("modifier", 5, 3000)
    data, found = arguments["data"], posterior(**arguments).parameters.mean()
    control, treated = (
        OrderedModel(own["Y"], own[["x"]] / data["x"].std())
        .fit(method="bfgs", disp=False)
        .params["x"]
        for _, own in data.groupby("T")
    )
    assert np.allclose(
        found[["b[x]", "d[x]"]], [(control + treated) / 2, treated - control], atol=0.02
    )


def test_swapping_the_arms_only_changes_signs():
    arguments, _ = trial("nominal modifier", 5, 600)
    one, other = (
        posterior(**arguments, control=arm, n_draws=2000).summary().loc["gamma", "estimate"]
        for arm in (0, 1)
    )
    assert one == pytest.approx(-other, abs=0.01)


@given(st.floats(0, 1), st.floats(-1, 1), st.floats(-1, 1), st.floats(0, 0.9))
@settings(max_examples=15)
def test_the_nodes_stand_for_rows_whose_effects_vary(slope, change, by_level, rho):
    rng = np.random.default_rng(0)
    x, level = rng.normal(size=400), np.where(np.arange(400) < 120, 0.7, -0.3)
    values = np.array([slope * x + 0.3 * level, (slope + change / 2) * x + by_level * level])
    cuts, weights = np.array([[-1, 0, 1], [-0.5, 0.5, 1.5]]), np.full((1, 400), 1 / 400)

    def shares(nodes, weights):
        return weights[0] @ copula.estimands(*cuts[:, None] - nodes[0, ..., None], np.r_[rho])[0]

    exact = shares(values[None], weights)
    assert np.allclose(shares(*_gauss_rule(values[None], weights, 8)), exact, atol=0.01)


@pytest.mark.parametrize("call", [posterior, bl.ordinal_bounds])
def test_site_codes_give_the_answer_of_text(call):
    arguments, _ = trial("site codes", 2, 450)
    text = arguments["data"].assign(site=arguments["data"]["site"].map("site {:02}".format))
    expected = numbers(call(**arguments | {"data": text}))
    for declared in ([], ["site"]):
        assert np.allclose(numbers(call(**arguments, categorical=declared)), expected, atol=0.02)


def test_clustered_limits_agree_with_a_cluster_robust_regression():
    arguments, _ = trial("30 clusters", 2, 3000)
    data, arguments = arguments["data"], arguments | {"covariates": []}
    robust = sm.OLS(1 - data["Y"], sm.add_constant(data["T"])).fit(
        cov_type="cluster", cov_kwds={"groups": data["group"]}
    )
    expected = robust.params["T"] + stats.t.ppf([0.025, 0.975], 28) * robust.bse["T"]
    for found in (posterior(**arguments, n_draws=4000), bl.ordinal_bounds(**arguments)):
        assert np.allclose(
            found.summary().loc["gamma", ["low", "high"]].tolist(), expected, atol=0.012
        )
        assert "of 30 clusters" in " ".join(str(found).split()) and "independent" not in str(found)


@pytest.mark.parametrize("changes", [{}, {"cutpoints": "shared"}, {"link": "logit"}])
def test_copies_within_a_cluster_add_nothing(changes):
    arguments, _ = trial("modifier", 5, 400)
    once = posterior(**arguments | changes, n_draws=2000)
    copies = pd.concat([arguments.pop("data").reset_index()] * 4)
    again = posterior(data=copies, **arguments | changes, cluster="index", n_draws=2000)
    assert np.allclose(numbers(again), numbers(once), atol=0.02)


def test_a_result_with_clusters_and_gaps_repeats_and_says_what_it_assumes():
    arguments, _ = trial("clusters and gaps", 5, 600)
    fit = posterior(**arguments)
    for again in (
        posterior(data=arguments["data"], **fit.settings),
        pickle.loads(pickle.dumps(fit)),
    ):
        assert again.summary().equals(fit.summary())
    assert ("missing", "covariates") in [(note.kind, note.about) for note in fit.notes]
    assert 0 < fit.sharing_p_value < 1 and fit.table().sum().sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "changes", "about"),
    [
        ("30 clusters", {"population": "finite"}, "population"),
        ("30 clusters", {"sampler": "gibbs"}, "sampler"),
        ("covariate gaps", {"sampler": "gibbs"}, "sampler"),
    ],
)
def test_what_is_not_built_is_refused(name, changes, about):
    with pytest.raises(ValueError, match=f"Pass {about}="):
        posterior(**trial(name, 5, 450)[0], **changes)
