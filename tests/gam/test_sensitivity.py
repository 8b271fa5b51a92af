import pickle

import numpy as np
import pytest

import bridge_lite as bl

MAIN = ["IDE", "JIIE", "TE"]


def fit_of(trial, data=None, **changes):
    data = trial.data if data is None else data
    return bl.mediate(data, **trial.model.roles | dict(n_resamples=200, rng=1) | changes)


def assert_near(table, truth):
    half_width = (table["high"] - table["low"]) / 2
    assert ((table["estimate"] - truth).abs() < 1.75 * half_width).all(), table


def test_it_agrees_with_medsens_on_jobs():
    """Against mediation 4.5.1, at rho = -0.3, 0 and 0.3."""
    found = bl.mediate(
        bl.datasets.jobs(),
        treatment="treat",
        mediators=["job_seek"],
        outcome="depress2",
        covariates=["depress1", "econ_hard", "sex", "age"],
        model="linear",
        rng=1,
    ).sensitivity_confounding()
    ours = [found.at(r).loc["JIIE", "estimate"] for r in (-0.3, 0, 0.3)]
    assert ours == pytest.approx([0.00154, -0.01364, -0.02883], abs=0.0005)
    assert found.tipping_point == pytest.approx(-0.27, abs=0.005)
    assert found.doubt_point == 0 and "even with no confounding" in found.sentence


@pytest.mark.parametrize("strength", [-0.3, 0.2, 0.5])
def test_the_true_strength_gives_the_true_effects(strength):
    trial = bl.simulate.hidden_confounder(10_000, strength=strength, rng=1)
    fit = fit_of(trial)
    assert abs(fit.summary().loc["JIIE", "estimate"] - trial.truth["JIIE"]) > 0.25
    assert_near(fit.sensitivity_confounding().at(strength), trial.truth)


def test_the_two_points_are_where_they_claim_and_scoring_does_not_matter():
    trial = bl.simulate.hidden_confounder(600, rng=1)
    fit = fit_of(trial)
    found = fit.sensitivity_confounding()
    assert np.allclose(found.at(0).iloc[:, :3], fit.summary().iloc[:, :3])
    assert 0 < found.doubt_point < found.tipping_point
    assert found.at(found.tipping_point).loc["JIIE", "estimate"] == pytest.approx(0, abs=1e-3)
    assert found.at(found.doubt_point).loc["JIIE", "low"] == pytest.approx(0, abs=1e-3)
    assert found.summary().xs("TE", level="effect")["estimate"].nunique() == 1
    other = fit_of(trial, trial.data.assign(M2=-1000 * trial.data["M2"]), mediators=["M2", "M1"])
    assert other.sensitivity_confounding().tipping_point == pytest.approx(
        found.tipping_point, abs=1e-3
    )
    with pytest.raises(ValueError, match="can reach"):
        found.at(0.99)


def test_a_yardstick_is_the_strength_that_the_covariate_has_when_hidden():
    model = bl.simulate.hidden_confounder(strength=0.4).model
    trial = bl.simulate.StructuralModel(
        model.equations, treatment="T", mediators=["M1", "M2"], outcome="Y"
    ).sample(10_000, rng=1)
    assert fit_of(trial).sensitivity_confounding().yardsticks["U"] == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("reliability", [0.7, {"M1": 0.75}])
def test_the_true_reliability_gives_the_true_effects(reliability):
    trial, rng = bl.simulate.baseline(5000, rng=1), np.random.default_rng(1)
    data = trial.data.copy()
    for name, r in (reliability if isinstance(reliability, dict) else dict(M1=0.7, M2=0.7)).items():
        data[name] += rng.normal(size=len(data)) * data[name].std() * np.sqrt(1 / r - 1)
    fit = fit_of(trial, data, basis_size=5)
    assert fit.summary().loc["JIIE", "high"] < trial.truth["JIIE"] - 0.3
    assert_near(fit.sensitivity_measurement(reliability).summary(), trial.truth)


def test_with_lines_the_correction_is_the_classical_one():
    trial = bl.simulate.weak_signal(3000, rng=1)
    fit = fit_of(trial, mediators=["M1"], model="linear")
    values = trial.data["M1"]
    own = (values - values.groupby(trial.data["T"]).transform("mean")).var()
    classical = fit.summary().loc["JIIE", "estimate"] * own / (own - 0.2 * values.var())
    corrected = fit.sensitivity_measurement(0.8).summary().loc["JIIE", "estimate"]
    assert corrected == pytest.approx(classical, rel=0.03)


@pytest.mark.parametrize(
    ("reliability", "message"),
    [
        (80, "above 0 and up to 1"),
        (1, "nothing to correct"),
        (0.2, "too little is left"),
        ({"m": 0.8}, "must be one of the mediators"),
        ({"support": 0.8}, "is binary"),
    ],
)
def test_a_reliability_that_cannot_be_used_is_refused(data, analyse, reliability, message):
    with pytest.raises(ValueError, match=message):
        analyse(data.assign(support=data["support"] > 3)).sensitivity_measurement(reliability)


def test_each_specification_is_the_call_that_it_names():
    trial = bl.simulate.semi_synthetic_jobs(rng=1)
    found = fit_of(trial).sensitivity_specification(basis_sizes=[6])
    table = found.summary()
    changes = {
        "basis of 6": dict(basis_size=6),
        "three-way": dict(three_way=True),
        "additive": dict(model="additive"),
    }
    for name, change in changes.items():
        assert np.allclose(
            table.xs(name).iloc[:, :3], fit_of(trial, **change).summary().iloc[:, :3]
        )
    assert "clearly worse (additive; linear)" in found.sentence
    assert_near(table.xs("as fitted"), trial.truth)


@pytest.mark.parametrize("kind", ["specification", "measurement", "confounding"])
def test_each_prints_draws_and_pickles(data, analyse, kind):
    messy = data.rename(columns={"efficacy": "<b>$x$"}).assign(score=data["score"].iloc[9:])
    fit = analyse(messy, mediators=["<b>$x$"], covariates=["site"], model="linear")
    found = pickle.loads(pickle.dumps(getattr(fit, f"sensitivity_{kind}")()))
    np.ravel(found.plot())[0].figure.canvas.draw()
    assert "indirect effect" in found.sentence and "<b>" not in found._repr_html_()


def test_another_basis_keeps_the_users_model(data, analyse):
    table = analyse(data, model="additive").sensitivity_specification(basis_sizes=[5]).summary()
    same = analyse(data, model="additive", basis_size=5).summary()
    assert np.allclose(table.xs("basis of 5")["estimate"], same["estimate"])


def test_a_specifications_limits_from_fewer_resamples_are_nearly_its_own():
    trial = bl.simulate.sleep(n=300, rng=1)
    roles = trial.model.roles | {"rng": 1}
    found = bl.mediate(trial.data, **roles).sensitivity_specification([]).summary().xs("additive")
    own = bl.mediate(trial.data, **roles, model="additive").summary().loc[["IDE", "JIIE", "TE"]]
    for limit in ("low", "high"):
        assert ((found[limit] - own[limit]) / (own["high"] - own["low"])).abs().max() < 0.1
