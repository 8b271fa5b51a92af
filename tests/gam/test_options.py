"""Subgroups, the three-way term and the basis size."""

import pickle

import numpy as np
import pytest
import statsmodels.formula.api as smf

import bridge_lite as bl

ROLES = dict(treatment="T", mediators=["M"], outcome="Y", n_resamples=400, rng=1)


def two_kinds(n, **changes):
    equations = {
        "G": lambda rng, n: rng.choice(["young", "old"], n),
        "T": lambda rng, n: rng.integers(2, size=n),
        "M": lambda T, rng: rng.normal(T),
        "Y": lambda T, M, G, rng: rng.normal(T + M * np.where(G == "old", 0.5, 1.5)),
    }
    model = bl.simulate.StructuralModel(
        equations | changes, treatment="T", mediators="M", outcome="Y"
    )
    return model.sample(n, rng=1).data


def test_subgroups_recover_their_own_effects_and_the_difference():
    data = two_kinds(4000)
    fit = bl.mediate(data, **ROLES, by="G")
    indirect = fit.summary().xs("JIIE", level="effect")
    assert indirect["estimate"].to_dict() == pytest.approx(
        {"old": 0.5, "young": 1.5, "young - old": 1}, abs=0.15
    )
    widths = indirect["high"] - indirect["low"]
    assert widths.iloc[2] == pytest.approx(np.hypot(*widths.iloc[:2]), rel=0.15)
    alone = bl.mediate(data[data["G"] == "old"], **ROLES).summary()
    assert np.allclose(fit.summary().loc["old", "estimate"], alone["estimate"])
    for again in (bl.mediate(data, **fit.settings), pickle.loads(pickle.dumps(fit))):
        assert again.summary().equals(fit.summary())
    assert len(fit.plot()) == 2 and "G = old" in str(fit)


def test_what_a_cluster_does_to_both_subgroups_cancels_from_their_difference():
    data = two_kinds(
        1200,
        school=lambda n: np.arange(n) % 40,
        T=lambda school: school % 2,
        Y=lambda M, school, rng: rng.normal(M + 5 * rng.normal(size=40)[school]),
    )
    fit = bl.mediate(data, **ROLES | {"n_resamples": 4000}, by="G", cluster="school")
    total = fit.summary().xs("TE", level="effect")
    robust = smf.ols("Y ~ T * G", data).fit(
        cov_type="cluster", cov_kwds={"groups": data["school"]}, use_t=True
    )
    expected = np.ptp(robust.conf_int().loc[["T", "T:G[T.young]"]], axis=1)
    widths = (total["high"] - total["low"])[["old", "young - old"]]
    np.testing.assert_allclose(widths, expected, rtol=0.1)


def test_a_subgroup_has_its_own_sensitivity_analysis():
    fit = bl.mediate(two_kinds(600), **ROLES, by="G").groups["old"]
    assert np.allclose(fit.sensitivity_confounding().at(0).iloc[:, :3], fit.summary().iloc[:, :3])


def test_subgroups_are_spelt_freely_counted_and_limited():
    data = two_kinds(300)
    messy = data.assign(G=data["G"].where(data.index % 2 == 0, data["G"].str.upper() + " "))
    clean, same = (bl.mediate(d, **ROLES, by="G").summary() for d in (data, messy))
    assert np.array_equal(clean["low"], same["low"])
    assert "5 without a subgroup" in str(
        bl.mediate(data.assign(G=data["G"].iloc[5:]), **ROLES, by="G")
    )
    with pytest.raises(ValueError, match="Where G is 'rare': Each arm needs"):
        bl.mediate(data.assign(G=data["G"].mask(data.index < 8, "rare")), **ROLES, by="G")
    with pytest.raises(ValueError, match="up to 10 subgroups"):
        bl.mediate(data.assign(G=data.index), **ROLES, by="G")
    with pytest.raises(ValueError, match="code for no answer"):
        bl.mediate(data.assign(G=np.resize([1, 2, 1, 2, -99], 300)), **ROLES, by="G")


def test_a_three_way_interaction_needs_its_term():
    model = bl.simulate.StructuralModel(
        {
            "T": lambda rng, n: rng.integers(2, size=n),
            "M": lambda T, rng: rng.normal(T),
            "N": lambda T, rng: rng.normal(T),
            "Y": lambda T, M, N, rng: rng.normal(T * M * N),
        },
        treatment="T",
        mediators=["M", "N"],
        outcome="Y",
    )
    data = model.sample(5000, rng=1).data
    with_term, without = (
        bl.mediate(data, **ROLES | model.roles, three_way=asked).summary()["estimate"] - model.truth
        for asked in (True, False)
    )
    assert with_term.abs().max() < 0.12 and without.abs().max() > 0.3
    with pytest.raises(ValueError, match="no pair"):
        bl.mediate(data, **ROLES, three_way=True)


def test_a_basis_that_is_too_small_is_reported_and_a_larger_one_mends_it():
    data = two_kinds(2000, Y=lambda M, rng: rng.normal(np.sin(4 * M), 0.5))
    small, large = (bl.mediate(data, **ROLES, basis_size=size) for size in (10, 30))
    assert "Too stiff" in small.notes[0] and "basis_size=20" in small.notes[0]
    assert large.diagnostics().summary()["enough"].all() and not large.cautions
    with pytest.raises(ValueError, match="from 4 to 40"):
        bl.mediate(data, **ROLES, basis_size=2)
