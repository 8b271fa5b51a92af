import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

import bridge_lite as bl
from bridge_lite.ordinal import copula
from bridge_lite.ordinal.sharp_bounds import payoffs, sharp_bounds

PARTS = ["estimate", "low", "high"]
ROLES = dict(treatment="T", outcome="Y", best_to_worst=range(5), rng=1)
cuts = st.lists(st.floats(-3, 3), min_size=3, max_size=3).map(np.sort)


@pytest.mark.parametrize(
    ("rho", "truth"),
    [
        (0, (0.7777, 0.5263)),
        (0.1, (0.7896, 0.5270)),
        (0.3, (0.8186, 0.5284)),
        (0.5, (0.8572, 0.5304)),
        (0.7, (0.9107, 0.5348)),
        (0.9, (0.9821, 0.5515)),
    ],
)
def test_the_truth_of_the_papers_simulation(rho, truth):
    trial = bl.simulate.ordinal(200_000, rho=rho, rng=1)
    assert np.allclose(trial.truth[:2], truth, atol=6e-5)
    assert np.allclose(trial.sample_truth, trial.truth, atol=0.006)


@given(cuts, cuts, st.floats(-0.99, 0.99))
@settings(max_examples=25)
def test_the_copula_agrees_with_scipy_and_its_slopes_with_differences(control, treated, rho):
    corners = np.stack(np.meshgrid([*treated, 40], [*control, 40], indexing="ij"), axis=2)
    cdf = stats.multivariate_normal([0, 0], [[1, rho], [rho, 1]]).cdf(corners)
    table = np.diff(np.diff(cdf, axis=0, prepend=0), axis=1, prepend=0)
    below, at, above = copula.estimands(control, treated, rho + np.array([-1e-4, 0, 1e-4]))
    assert np.allclose(copula.joint_table(control, treated, np.array([rho]))[0], table, atol=1e-4)
    assert np.allclose(at, (payoffs(4) * table).sum(axis=(1, 2)), atol=1e-4)
    assert np.allclose(copula.slopes(control, treated, rho), (above - below) / 2e-4, atol=1e-3)


def test_streptomycin_under_shared_cutpoints(streptomycin):
    post = bl.ordinal_posterior(**streptomycin, cutpoints="shared", n_draws=20_000, rng=1)
    beta = post.parameters["beta"]
    assert (beta.mean(), beta.std()) == pytest.approx((-1.03, 0.21), abs=0.011)
    for rho, expected in {
        0: [[0.83, 0.75, 0.90], [0.67, 0.56, 0.77]],
        0.5: [[0.91, 0.84, 0.96], [0.69, 0.55, 0.81]],
    }.items():
        assert np.allclose(post.at(rho=rho).summary()[PARTS][:2], expected, atol=0.011)


def test_many_copies_of_streptomycin_agree_with_polr(streptomycin):
    """Against MASS 7.3.66, whose estimates do not change when the counts are multiplied."""
    many = streptomycin | {"data": pd.concat([streptomycin["data"][["arm", "rad_num"]]] * 100)}
    draws = bl.ordinal_posterior(**many, cutpoints="shared", rng=1).parameters
    assert np.allclose(
        draws.mean(), [-1.01516, -1.10968, -0.45393, -0.32256, 0.14033, 0.54738], atol=0.003
    )
    assert 10 * draws["beta"].std() == pytest.approx(0.2151, rel=0.05)


@pytest.mark.parametrize("link", ["probit", "logit"])
def test_a_large_trial_agrees_with_statsmodels(with_covariates, link):
    arguments, _ = with_covariates(3000)
    data = arguments["data"]
    draws = bl.ordinal_posterior(
        **arguments | {"covariates": ["x"]}, cutpoints="shared", link=link, n_draws=2000, rng=1
    ).parameters
    design = data[["T"]].assign(x=stats.zscore(data["x"]))
    model = OrderedModel(data["Y"], design, distr=link)
    fit = model.fit(method="bfgs", disp=False)
    assert np.allclose(draws[["beta", "b[x]"]].mean(), fit.params[:2], atol=0.01)
    assert np.allclose(draws[["beta", "b[x]"]].std(), fit.bse[:2], rtol=0.1)
    assert np.allclose(
        draws.filter(like="cut").mean(),
        model.transform_threshold_params(fit.params)[1:-1],
        atol=0.015,
    )


@pytest.mark.parametrize(
    ("cutpoints", "covariates"), [("shared", ["x"]), ("by_arm", ["x"]), ("by_arm", [])]
)
def test_the_two_samplers_agree(with_covariates, cutpoints, covariates):
    arguments = with_covariates(50, cutpoints=(-1, 0.5))[0] | dict(
        cutpoints=cutpoints, covariates=covariates, rng=1
    )
    arguments["data"] = arguments["data"].query("T == 1 or index < 30")  # unequal arms
    fast, slow = (
        bl.ordinal_posterior(**arguments, sampler=s, n_draws=2400) for s in ("fast", "gibbs")
    )
    error = fast.parameters.std() * np.sqrt(
        1 / fast.convergence()["ess"] + 1 / slow.convergence()["ess"]
    )
    assert ((fast.parameters.mean() - slow.parameters.mean()).abs() < 4 * error).all()
    assert np.allclose(fast.parameters.std(), slow.parameters.std(), rtol=0.12)


def test_a_crawling_chain_is_reported():
    data = bl.simulate.ordinal(1000, rng=1).data
    slow = bl.ordinal_posterior(data, **ROLES, cutpoints="shared", sampler="gibbs", n_draws=400)
    assert "not settled" in slow.notes[0] and len(slow.plot_trace()) == 2
    assert "not settled" not in str(bl.ordinal_posterior(data, **ROLES, cutpoints="shared"))


@pytest.mark.parametrize("covariates", [[], ["x", "rating"]])
def test_every_draw_lies_within_the_bounds_of_its_margins(with_covariates, covariates):
    post = bl.ordinal_posterior(
        **with_covariates(60)[0] | {"covariates": covariates}, n_draws=800, rng=1
    )
    bounds = sharp_bounds(post.margins["control"].to_numpy(), post.margins["treated"].to_numpy())
    values, own = post.draws[["tau", "eta", "gamma"]].to_numpy(), bounds[post.draws["draw"]]
    assert ((own[..., 0] - 1e-6 <= values) & (values <= own[..., 1] + 1e-6)).all()


@pytest.mark.parametrize("population", ["super", "finite"])
@pytest.mark.parametrize("link", ["probit", "logit"])
def test_the_right_rho_gives_the_truth_despite_missing_outcomes(with_covariates, population, link):
    noise = (lambda z: z) if link == "probit" else (lambda z: stats.logistic.ppf(stats.norm.cdf(z)))
    arguments, truth = with_covariates(10_000, noise=noise)
    data = arguments["data"]
    data["Y"] = data["Y"].mask((data["x"] > 0.3) & (data.index % 4 == 1))
    post = bl.ordinal_posterior(
        **arguments, rho=0.5, population=population, link=link, n_draws=400, rng=1
    )
    assert np.allclose(post.summary()["estimate"], truth, atol=0.025)
    assert post.counts.loc["no outcome"].tolist() == [0, data["Y"].isna().sum()]


def test_the_grid_of_covariate_values_stands_for_every_row(with_covariates):
    draws = bl.ordinal_posterior(**with_covariates(3000)[0], n_draws=400, rng=1)._draws
    edges = draws.cutpoints[0, :, None] - (draws.slopes[0] @ draws.people.covariates.T)[..., None]
    weights = next(draws.row_weights(1))[0]
    row_by_row = np.average(copula.estimands(*edges, np.array([0.5]))[0], 0, weights)
    assert np.allclose(draws.super_population(np.array([[0.5]]))[0, 0], row_by_row, atol=0.006)


def test_a_range_is_the_union_and_a_prior_the_mixture(streptomycin):
    post = bl.ordinal_posterior(**streptomycin, rho=(0.2, 0.7), rng=1)
    each = post.by_rho(np.linspace(0.2, 0.7, 11)).groupby("estimand", sort=False)
    assert np.allclose(
        post.summary()[PARTS], each.agg({"estimate": "mean", "low": "min", "high": "max"})
    )
    mixed = post.at(rho=stats.uniform(0.2, 0.5)).summary()
    assert np.allclose(mixed["estimate"], post.summary()["estimate"], atol=0.003)
    assert (mixed["low"] > post.summary()["low"]).all()
    assert (payoffs(6) * post.table().to_numpy()).sum(axis=(1, 2)) == pytest.approx(
        post.summary()["estimate"].to_numpy(), abs=0.015
    )
    fixed = post.at(rho=0.5, population="finite")
    for again in (
        bl.ordinal_posterior(streptomycin["data"], **fixed.settings),
        pickle.loads(pickle.dumps(fixed)),
    ):
        assert again.summary().equals(fixed.summary())


def test_the_check_of_shared_cutpoints():
    def p_value(seed, spread):
        data = bl.simulate.ordinal(300, spread=spread, rng=seed).data
        return bl.ordinal_posterior(data, **ROLES, n_draws=400).sharing_p_value

    assert np.mean([p_value(seed, 1) < 0.05 for seed in range(60)]) < 0.13
    wider = bl.simulate.ordinal(500, spread=1.8, rng=1).data
    assert "fit poorly" in bl.ordinal_posterior(wider, **ROLES, cutpoints="shared").notes[0]


def test_with_two_categories_the_net_benefit_is_the_risk_difference():
    data = bl.simulate.ordinal(2000, cutpoints=[0], rng=1).data
    post = bl.ordinal_posterior(data, **ROLES | {"best_to_worst": [0, 1]})
    gamma = post.by_rho([-1, 0, 0.6, 1]).xs("gamma", level=1)["estimate"]
    assert np.allclose(gamma, -data.groupby("T")["Y"].mean().diff()[1], atol=0.003)


def test_a_scale_of_0_to_100_with_covariates(with_covariates):
    arguments, truth = with_covariates(400, cutpoints=np.linspace(-4, 3, 100))
    post = bl.ordinal_posterior(**arguments, rho=0.5, n_draws=1200, rng=1)
    assert ((post.summary()["low"] < truth) & (truth < post.summary()["high"])).all()
    assert post.convergence()["ess"].min() > 200 and post.table().shape == (101, 101)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (dict(rho=1.5), "rho is a correlation"),
        (dict(rho=(0.8, 0.2)), "rho is a correlation"),
        (dict(rho=stats.norm()), "a prior from -inf"),
        (dict(population="sample"), "population must be"),
        (dict(sampler="gibbs", link="logit"), "needs link"),
        (dict(n_draws=10), "n_draws must be"),
    ],
)
def test_bad_settings_are_refused(streptomycin, changes, message):
    with pytest.raises(ValueError, match=message):
        bl.ordinal_posterior(**streptomycin | changes)


def two_arms(control, treated):
    return pd.DataFrame({"T": [0] * len(control) + [1] * len(treated), "Y": [*control, *treated]})


def test_the_prior_invents_no_effect_between_unequal_arms():
    roles = ROLES | {"best_to_worst": range(11), "n_draws": 800}
    assert "No verdict" in str(bl.ordinal_posterior(two_arms([0] * 10, [0] * 479 + [1]), **roles))
    rng, shares = np.random.default_rng(0), [0.85, 0.1, 0.05]
    trials = [two_arms(*(rng.choice(3, n, p=shares) for n in (30, 300))) for _ in range(100)]
    gamma = pd.DataFrame(
        [bl.ordinal_posterior(d, **roles, rho=0).summary().loc["gamma"] for d in trials]
    )
    assert abs(gamma["estimate"].mean()) < 0.02
    assert ((gamma["low"] < 0) & (gamma["high"] > 0)).mean() >= 0.88


def test_shared_cutpoints_need_arms_that_overlap():
    with pytest.raises(ValueError, match="Pass cutpoints='by_arm'"):
        bl.ordinal_posterior(two_arms([0] * 50 + [1] * 2, [0] * 50), **ROLES, cutpoints="shared")


def test_rho_and_names_in_their_usual_forms(streptomycin):
    post = bl.ordinal_posterior(**streptomycin, n_draws=400, rng=1)
    assert (
        post.by_rho(0.5)
        .xs(0.5)
        .equals(post.at(np.array(0.5)).summary()[PARTS].rename_axis("estimand"))
    )
    assert post.at(stats.Uniform(a=0, b=1)).summary().equals(post.at(stats.uniform()).summary())
    assert len(post.plot_trace("control cut 1")) == 1
    with pytest.raises(ValueError, match="single number"):
        post.by_rho([(0, 1)])
