import numpy as np
import pytest
import statsmodels.formula.api as smf

import bridge_lite as bl


def test_a_linear_fit_has_the_residuals_and_degrees_of_freedom_of_least_squares(data, analyse):
    found = analyse(data, model="linear").diagnostics()
    ols = smf.ols("score ~ arm * (efficacy + support) + age", data).fit()
    assert np.allclose(found.residuals["residual"], ols.resid, atol=1e-5)
    assert np.allclose(found.summary()["edf"], 1) and found.explained == pytest.approx(ols.rsquared)
    smaller = smf.ols("score ~ arm * (efficacy + support)", data).fit()
    gap = analyse(data, model="linear", covariates=[]).diagnostics().aic - found.aic
    assert gap == pytest.approx(smaller.aic - ols.aic, abs=1e-4)


@pytest.mark.parametrize("binary", [False, True])
def test_the_basis_check_seldom_raises_a_false_alarm(binary):
    p_values = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        data = bl.simulate.weak_signal(200, rng=seed).data
        data["Y"] = (
            data["Y"] > 0 if binary else data["M1"] + np.exp(data["M1"] / 4) * rng.normal(size=200)
        )
        fit = bl.mediate(
            data, treatment="T", mediators="M1", outcome="Y", model="linear", n_resamples=200, rng=1
        )
        p_values.append(fit.diagnostics().summary().loc["M1", "p"])
    assert np.mean(np.less(p_values, 0.05)) <= 0.125 and 0.3 < np.mean(p_values) < 0.7


def test_a_bend_shows_in_the_edf_and_stops_the_linear_model():
    trial = bl.simulate.sleep(600, rng=1)
    curves, lines = (
        bl.mediate(trial.data, **trial.model.roles, model=m, n_resamples=200, rng=1)
        for m in ("interaction", "linear")
    )
    assert curves.diagnostics().summary().loc["hours", "edf"] > 2
    assert 'model="interaction"' in lines.cautions[0]
    assert curves.diagnostics().overlap.loc["hours"].tolist() == pytest.approx([0.146, 0], abs=0.06)


def test_the_surface_is_the_true_one_whichever_way_round():
    trial = bl.simulate.baseline(5000, rng=1)
    fit = bl.mediate(trial.data, **trial.model.roles, n_resamples=200, rng=1)
    x, y = np.reshape(np.meshgrid(np.linspace(-1, 2, 4), np.linspace(0, 2, 3)), (2, -1))
    surface = fit._fitted({0: x, 1: y}, arm=1)[0]
    assert np.allclose(surface, 1.5 + 1.7 * x + 0.5 * x**2 + (1.6 + 0.3 * x) * y, atol=0.2)
    assert np.allclose(fit._fitted({1: y, 0: x}, arm=1)[0], surface)
    assert fit.plot_surface(("M2", "M1"))[0].get_xlabel() == "M2"
    assert (len(fit.diagnostics().plot()), len(fit.diagnostics().plot_overlap())) == (3, 2)


@pytest.mark.parametrize("gaps", [0, 8])
def test_the_conventional_answers_are_those_of_the_usual_regressions(data, analyse, gaps):
    data["age"] = data["age"].mask(data.index < gaps)
    table = analyse(data).conventional()
    direct = smf.ols("score ~ arm + efficacy + support + age", data).fit()
    moved = smf.ols("efficacy ~ arm + age", data).fit()
    a, b = moved.params["arm"], direct.params["efficacy"]
    error = np.sqrt(a**2 * direct.bse["efficacy"] ** 2 + b**2 * moved.bse["arm"] ** 2)
    sobel = a * b + np.array([0, -1.96, 1.96]) * error
    assert np.allclose(table.loc[[("Sobel", "indirect[efficacy]")]], sobel, atol=1e-3)
    assert np.allclose(table.loc[[("Imai", "ACME[efficacy]")]], sobel, atol=0.6 * error + 0.15)
    assert np.allclose(table.xs("Baron-Kenny").loc["direct"].iloc[1:], direct.conf_int().loc["arm"])
    assert table.xs("Baron-Kenny").loc["indirect", "estimate"] == pytest.approx(
        table.xs("Sobel")["estimate"].sum()
    )


def test_with_a_binary_outcome_every_method_is_in_probability():
    data = bl.simulate.weak_signal(1500, rng=1).data.assign(Y=lambda d: d["Y"] > 0.3)
    fit = bl.mediate(data, treatment="T", mediators="M1", outcome="Y", n_resamples=200, rng=1)
    rows = [("bridge_lite", "JIIE"), ("Sobel", "indirect[M1]"), ("Imai", "ACME[M1]")]
    assert np.ptp(fit.conventional().loc[rows, "estimate"]) < 0.03


def test_a_logit_that_diverges_gives_no_imai_rows_but_a_rare_level_does_no_harm(data, analyse):
    options = dict(mediators=["efficacy"], model="linear")
    no_control_events = data.assign(score=(data["score"] > 48) & (data["arm"] == 1))
    assert analyse(no_control_events, **options).conventional().xs("Imai").isna().all().all()
    rare = data.assign(score=data["score"] > 48, site=["Aarau", *data["site"][1:]])
    table = analyse(rare, **options, covariates=["site"]).conventional()["estimate"]
    assert table.xs("Imai").iloc[0] == pytest.approx(table.xs("Sobel").iloc[0], abs=0.05)
