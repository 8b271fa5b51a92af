import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import bridge_lite as bl
from bridge_lite import report
from bridge_lite.edpm import correction, propensity

TRIAL = bl.simulate.moved_confounder(400, kappa=1, rng=0)
ROLES, PARTS = TRIAL.model.roles, ["estimate", "low", "high"]
QUICK = {"n_sweeps": 200, "n_draws": 40, "rng": 0}


def fit(data=TRIAL.data, **options):
    return bl.bayes_mediate(data, **ROLES | QUICK | options)


def errors(post, truth):
    """In standard errors."""
    table = post.summary()
    return ((table["estimate"] - truth) / (table["high"] - table["low"]) * 3.92).abs()


@pytest.fixture(scope="module")
def post():
    return fit()


@pytest.mark.parametrize(("kappa", "rho"), [(0, 0), (0.5, 0.8), (1, 0), (1, -0.5)])
def test_the_scenarios_truth_is_the_closed_form(kappa, rho):
    shift = 0.3 + 0.5 * kappa
    direct = 1.327 + 0.5 * kappa + kappa**2 * (rho - 0.625)
    indirect = shift + 0.5 * kappa * shift + kappa**2 * (1 - rho) + 0.3 * shift**2
    truth = bl.simulate.moved_confounder(kappa=kappa, rho=rho).truth
    assert truth.tolist() == pytest.approx([direct, indirect, direct + indirect], abs=0.008)


def test_the_published_scenarios_have_their_published_truth():
    assert bl.simulate.two_outcomes().truth.tolist()[:2] == pytest.approx([0.95, 1.19], abs=0.02)
    assert bl.simulate.skewed_mediator().truth.tolist()[:2] == pytest.approx(
        [2.53, 0.304], abs=0.005
    )


@pytest.mark.parametrize("dropout", [0, 0.3])
@pytest.mark.slow
def test_a_large_trial_finds_the_truth_under_each_rho(dropout):
    trials = {
        r: bl.simulate.moved_confounder(6000, kappa=1, rho=r, dropout=dropout, rng=0)
        for r in (0, 0.8)
    }
    post = fit(trials[0].data, components=(8, 3))
    for rho, trial in trials.items():
        assert errors(post.at(rho), trial.truth).max() < 3
    assert errors(post.at(0), trials[0.8].truth)["NIE"] > 4


@pytest.mark.slow
def test_informative_drop_out_in_time_order_is_allowed_for():
    trial = bl.simulate.weight_loss(12_000, dropout=0.6, rng=0)
    options = trial.model.roles | QUICK | {"rho": 0.5, "components": (1, 1)}
    assert errors(bl.bayes_mediate(trial.data, **options), trial.truth).max() < 3
    assert errors(bl.bayes_mediate(trial.data.dropna(), **options), trial.truth).max() > 3


@pytest.mark.slow
def test_the_correction_repairs_a_linear_model():
    trial = bl.simulate.moved_confounder(10_000, rho=0, rng=0)
    post = fit(trial.data, components=(1, 1), rho=0)
    before, after = (
        post.summary(c).loc["NIE", "estimate"] - trial.truth["NIE"] for c in (False, True)
    )
    assert abs(before) > 0.25 and abs(after) < abs(before) / 3


@pytest.mark.slow
def test_treatment_may_depend_on_the_covariates():
    usual = TRIAL.model
    model = bl.simulate.StructuralModel(
        usual.equations
        | {"Z": lambda C1, C2, rng, n: rng.random(n) < special.expit(0.8 * C1 + 0.5 * C2)},
        treatment="Z",
        mediators=["M"],
        outcome="Y",
        post_treatment="V",
        hidden=["U"],
    )
    data = model.sample(4000, rng=0).data
    assert data.groupby("Z")["Y"].mean().diff()[1] > model.truth["TE"] + 1
    assert errors(fit(data, rho=0.5), model.truth).max() < 3


def test_with_no_confounder_it_is_the_triply_robust_estimator():
    data = bl.simulate.moved_confounder(3000, kappa=0, rng=0).data
    post = fit(data, post_treatment=None, components=(1, 1), n_draws=200, ratio_cap=np.inf)
    x, z, m, y = sm.add_constant(data[["C1", "C2"]]), data["Z"], data["M"], data["Y"]
    mediator, outcome = sm.OLS(m, x.assign(Z=z)).fit(), sm.OLS(y, x.assign(Z=z, M=m)).fit()
    treated = sm.Logit(z, x).fit(disp=0).predict(x)
    m0, m1 = (mediator.predict(x.assign(Z=arm)) for arm in (0, 1))
    ratio = np.exp(((m - m1) ** 2 - (m - m0) ** 2) / (2 * mediator.scale))

    def mu(arm, m):
        return outcome.predict(x.assign(Z=arm, M=m))

    crossed = mu(1, m0).mean() + np.average(y - mu(1, m), weights=z * ratio / treated)
    crossed += np.average(mu(1, m) - mu(1, m0), weights=(1 - z) / (1 - treated))
    control = mu(0, m0).mean() + np.average(y - mu(0, m0), weights=(1 - z) / (1 - treated))
    assert post.summary().loc["NDE", "estimate"] == pytest.approx(crossed - control, abs=0.005)
    assert "rho" not in str(post) and post.at(0).summary().equals(post.at(1).summary())


def test_the_logistic_fit_matches_statsmodels(monkeypatch):
    monkeypatch.setattr(propensity, "SHRINKAGE", 0)
    x = sm.add_constant(TRIAL.data[["M", "C1"]])
    w = np.arange(400) % 3
    expected = sm.GLM(TRIAL.data["Z"], x, sm.families.Binomial(), freq_weights=w).fit().predict(x)
    assert propensity.chances(x.to_numpy().T, TRIAL.data["Z"].to_numpy(), w) == pytest.approx(
        expected
    )


def test_rho_between_the_knots_is_as_if_it_were_one(post, monkeypatch):
    between, knots = [0.1, 0.4, 0.62, 0.95], np.array([0.1, 0.4, 0.62, 0.95])
    interpolated = post.by_rho(between)
    monkeypatch.setattr(correction, "KNOTS", knots)
    gaps = (fit().by_rho(between) - interpolated).abs()
    assert gaps["estimate"].max() < 0.003
    assert (gaps.max(axis=1) < 0.02 * (interpolated["high"] - interpolated["low"])).all()


@settings(max_examples=15)
@given(st.lists(st.floats(-1, 1), min_size=2, max_size=2).map(sorted), st.booleans())
def test_a_range_holds_its_ends_and_the_parts_add_up(post, ends, corrected):
    union = post.at(tuple(ends)).summary(corrected)
    assert union.loc["NDE", "estimate"] + union.loc["NIE", "estimate"] == pytest.approx(
        union.loc["TE", "estimate"]
    )
    for end in ends:
        own = post.at(end).summary(corrected)
        assert (union["low"] <= own["low"] + 1e-9).all() and (
            own["high"] <= union["high"] + 1e-9
        ).all()
        assert own.loc["TE", PARTS].tolist() == pytest.approx(union.loc["TE", PARTS].tolist())


def test_a_prior_lies_between_a_number_and_its_range(post):
    tables = [post.at(rho).summary().loc["NIE"] for rho in (0.5, stats.uniform(), (0, 1))]
    assert np.diff([table["high"] - table["low"] for table in tables]).min() > 0.05
    assert post.at(stats.uniform()).draws.index.to_series().std() == pytest.approx(
        12**-0.5, abs=0.01
    )


def test_it_can_be_reproduced_and_pickled(post):
    again = bl.bayes_mediate(TRIAL.data, **post.settings)
    assert again.summary().equals(post.summary())
    assert str(pickle.loads(pickle.dumps(post))) == str(post)
    assert post.at(0.3).summary().equals(fit(rho=0.3).summary())


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_units_make_no_difference(post, unit):
    scaled = TRIAL.data.assign(**{c: TRIAL.data[c] * unit for c in ["V", "M", "Y", "C1"]})
    pd.testing.assert_frame_equal(
        fit(scaled).summary()[PARTS] / unit, post.summary()[PARTS], atol=1e-3
    )


def test_every_pattern_of_missing_values_is_counted():
    lost = np.random.default_rng(0).random((400, 4)) < 0.12
    data = TRIAL.data.copy()
    data[["V", "M", "Y", "C1"]] = data[["V", "M", "Y", "C1"]].mask(lost)
    post = fit(data, rho=0.5)
    kinds = ["no confounder", "no mediator", "no outcome", "no covariate", "complete"]
    assert post.counts.loc[kinds].sum(axis=1).tolist() == [*lost.sum(0), (~lost.any(1)).sum()]
    assert "stood for" in str(post) and errors(post, TRIAL.truth).max() < 3


@pytest.mark.parametrize("lost", [["M"], ["V"], ["C1"], ["V", "M", "C1"]])
@pytest.mark.slow
def test_a_gap_may_depend_on_the_outcome(lost):
    trial, rng = bl.simulate.moved_confounder(4000, kappa=0.5, rng=0), np.random.default_rng(0)
    whole = trial.data
    odds = stats.zscore(whole["Y"].clip(upper=8)) * whole["Z"] - 0.6 - 0.4 * len(lost)
    data = whole.assign(**{name: whole[name].mask(rng.logistic(odds) > 0) for name in lost})
    options = {"rho": 0.5, "components": (4, 2)}
    post = fit(data, **options)
    assert errors(post, trial.truth).max() < 3
    assert errors(fit(data.dropna(), **options), trial.truth)["TE"] > 4
    assert errors(post, fit(whole, **options).summary()["estimate"])["TE"] < 1


def test_clusters_give_the_width_of_a_t_test_on_their_means():
    rng = np.random.default_rng(0)
    school = rng.permutation(np.arange(600) % 20)
    data = pd.DataFrame({"school": school, "Z": school % 2, "M": rng.normal(size=600)})
    data["Y"] = rng.normal(data["M"] + rng.normal(size=20)[school])
    means = data.groupby("school")["Y"].mean()
    low, high = stats.ttest_ind(means[1::2], means[::2]).confidence_interval()
    roles = {"post_treatment": None, "covariates": []}
    post, naive = fit(data, **roles, cluster="school"), fit(data, **roles)
    found = post.summary().loc["TE", ["low", "high"]].tolist()
    assert found == pytest.approx([low, high], abs=0.07 * (high - low))
    assert np.ptp(naive.summary().loc["TE", ["low", "high"]]) < (high - low) / 3
    assert "20 clusters" in post.describe().on("model")
    assert "rows as independent" in naive.describe().on("model")


def test_codes_named_as_categorical_are_as_text():
    data = TRIAL.data.assign(site=np.arange(400) % 9)
    coded = fit(data, covariates=["site"], categorical=["site"])
    text = fit(data.assign(site="s" + data["site"].astype(str)), covariates=["site"])
    assert coded.summary().equals(text.summary())


@pytest.mark.parametrize("design", ["uneven arms", "drop-out"])
@pytest.mark.slow
def test_a_covariate_may_change_the_effect(design):
    def leave(data, rng):
        return data.assign(Y=data["Y"].mask(rng.logistic(2 * data["x"] - 1.5) > 0))

    uneven = design == "uneven arms"
    equations = {
        "x": lambda rng, n: rng.integers(2, size=n),
        "Z": lambda x, rng, n: rng.random(n) < 0.5 + 0.35 * x * uneven,
        "V": lambda Z, rng: rng.normal(0.3 * Z),
        "M": lambda Z, V, x, rng: rng.normal(Z * (0.3 + 0.5 * x) + 0.3 * V + 0.5 * x),
        "Y": lambda Z, V, M, x, rng: rng.normal(1.2 * Z * x + M * (0.3 + 0.4 * x) + 0.3 * V),
    }
    roles = {"treatment": "Z", "mediators": ["M"], "outcome": "Y", "post_treatment": "V"}
    model = bl.simulate.StructuralModel(equations, **roles, dropout=None if uneven else leave)
    post = fit(model.sample(4000, rng=0).data, covariates=["x"], rho=0, components=(6, 3))
    assert errors(post, model.truth).max() < 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"V": lambda d: d["V"] > 0},
            r"confounder must be continuous.*copula.*mediators=\['V', 'M'\]",
        ),
        ({"V": lambda d: d["V"].clip(0)}, "confounder must be continuous, but 'V' is 0 in"),
        (
            {"M": lambda d: pd.qcut(d["M"], 5, labels=False)},
            "mediator must be continuous.*5 values",
        ),
        (
            {"Y": lambda d: np.where(d["Y"] > 1, "yes", "no")},
            "outcome must be continuous.*Use mediate",
        ),
        ({"C1": lambda d: "site " + (d.index % 50).astype(str)}, "40 slopes"),
    ],
)
def test_what_the_model_cannot_represent_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        fit(TRIAL.data.assign(**change))


@pytest.mark.parametrize(
    "option",
    [
        {"components": 5},
        {"n_draws": 3},
        {"n_sweeps": 1.5},
        {"ratio_cap": 0},
        {"rho": 2},
        {"mediator": ["M", "V"]},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        fit(**option)


def test_findings_that_change_the_reading_are_shown(post):
    assert "overlap" not in str(post) and "may want more" not in str(post)
    assert "Poor overlap" in str(fit(TRIAL.data.assign(M=lambda d: d["M"] + 4 * d["Z"])))
    assert "may want more than 2 outer" in str(fit(components=(2, 8)))


@pytest.mark.parametrize("confounder", ["V", None])
def test_every_figure_draws_and_replicas_resemble_the_data(confounder):
    post = fit(TRIAL.data.rename(columns={"M": "$x$"}), mediator="$x$", post_treatment=confounder)
    for name in ("", "_posteriors", "_rho", "_trace", "_predictive", "_overlap"):
        axes = np.ravel(getattr(post, f"plot{name}")())
        axes[0].figure.canvas.draw()
        assert all(panel.get_xlabel() for panel in axes)
    replicas = post.replicas()["Y"].groupby("arm")
    assert replicas.median().tolist() == pytest.approx(
        TRIAL.data.groupby("Z")["Y"].median().tolist(), abs=0.4
    )


@pytest.mark.parametrize(("cause", "lost"), [("M", "Y"), ("V", "MY"), ("M", "VY"), ("Y", "M")])
def test_replicas_resemble_those_who_stayed_when_drop_out_is_selective(cause, lost):
    whole = bl.simulate.moved_confounder(2000, kappa=1, rng=0).data
    leaves = np.random.default_rng(0).logistic(-2 * whole[cause]) > 0
    data = whole.assign(**{name: whole[name].mask(leaves) for name in lost})
    replicas = fit(data).replicas()
    selection = (data.mean() - whole.mean())[[*lost]]
    assert selection.min() > 0.4
    assert ((replicas.mean() - data.mean())[[*lost]].abs() < selection / 4).all()
    assert replicas[lost[-1]].isna().mean() == pytest.approx(leaves.mean(), abs=0.03)
    assert replicas[[*lost]].isna().nunique(axis=1).mean() < 1.01


def test_the_report_says_what_was_fitted():
    def methods(**options):
        return repr(report.natural.Wording(fit(**options)).methods())

    usual, plain = methods(), methods(components=(1, 1), post_treatment=None, n_sweeps=100)
    assert "Dirichlet" in usual and "copula" in usual and "200 sweeps" in usual
    assert "linear regressions" in plain and "100 sweeps" in plain
    assert not any(word in plain for word in ("Dirichlet", "copula", "missing", "None"))


def test_the_default_chains_settle_and_the_warning_sees_every_effect(monkeypatch):
    trial = bl.simulate.weight_loss(rng=1)
    post = bl.bayes_mediate(trial.data, **trial.model.roles, rng=1)
    mixing = post.convergence()
    assert mixing["ess"].min() >= 100 and mixing["r_hat"].max() <= 1.05 and not post.cautions
    mixing.loc[("uncorrected", "NDE"), "ess"] = 99
    monkeypatch.setattr(bl.MediationPosterior, "convergence", lambda _: mixing)
    assert [caution.kind for caution in post.cautions] == ["convergence"]
