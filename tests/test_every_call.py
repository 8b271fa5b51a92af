"""What users bring gets the same treatment from every analysis."""

import numpy as np
import pandas as pd
import pytest

import bridge_lite as bl

ORDER = [5, 4, 3, 2, 1]
ORDINAL = dict(outcome="support", best_to_worst=ORDER)
CALLS = {
    "mediate": dict(mediators=["efficacy"], outcome="score", n_resamples=200, rng=1),
    "discover": dict(mediators=["efficacy"], outcome="score", n_resamples=30, rng=1),
    "bayes_mediate": dict(mediator="efficacy", outcome="score", n_sweeps=40, n_draws=40, rng=1),
    "ordinal_bounds": ORDINAL,
    "ordinal_posterior": ORDINAL | dict(n_draws=400, rng=1),
}
ORDINALS = ["ordinal_bounds", "ordinal_posterior"]


@pytest.fixture(params=CALLS)
def name(request):
    return request.param


@pytest.fixture
def outcome(name):
    return CALLS[name]["outcome"]


@pytest.fixture
def run(name):
    def call(frame, **changes):
        usual = dict(treatment="arm", covariates=["age"]) | CALLS[name]
        return getattr(bl, name)(frame, **usual | changes)

    return call


def values(result):
    return result.summary().select_dtypes("number").to_numpy()


def only(names):
    return pytest.mark.parametrize("name", names)


def test_arms_however_coded(data, run):
    words = np.where(data["arm"], "drug", np.resize([" Placebo", "placebo", "PLACEBO"], len(data)))
    three = pd.concat([data.assign(arm=words), data[:30].assign(arm="diet")], ignore_index=True)
    clean = values(run(data))
    for frame, arms in [
        (data.astype({"arm": bool}), {}),
        (data.assign(arm=2 - data["arm"]), {"control": 2}),
        (data.assign(arm=words), {"control": "placebo"}),
        (three, {"control": "placebo", "treated": "drug"}),
    ]:
        np.testing.assert_array_equal(values(run(frame, **arms)), clean)
    with pytest.raises(ValueError, match=r"has 1, 2.*control="):
        run(data.assign(arm=data["arm"] + 1))
    with pytest.raises(ValueError, match=r"'diet'.*treated="):
        run(three, control="placebo")


def test_the_frame_is_unchanged_and_its_form_makes_no_difference(data, run):
    clean = values(run(data))
    for frame in [
        data.iloc[:, ::-1].set_axis(["same"] * len(data)),
        data.convert_dtypes(),
        data.convert_dtypes(dtype_backend="pyarrow"),
        data.astype("category"),
    ]:
        before = frame.copy()
        np.testing.assert_array_equal(values(run(frame)), clean)
        pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("odd", ["C", "class", "self-efficacy", "Q3 (post)", "âge", "<b>", "$x$"])
def test_any_name_works_and_is_shown_as_typed(data, run, outcome, odd):
    result = run(data.rename(columns={outcome: odd}), outcome=odd)
    assert odd in repr(result) and "<b>" not in result._repr_html_()
    result.plot().figure.canvas.draw()


def test_a_misspelt_or_repeated_column(data, run, outcome):
    with pytest.raises(ValueError, match="Did you mean 'age'"):
        run(data, covariates=["agee"])
    with pytest.raises(ValueError, match="only one role"):
        run(data, covariates=[outcome])


@pytest.mark.parametrize(
    ("value", "message"),
    [(-99, "'age' holds -99.*missing="), ("<5", "'age'.*'<5'"), (np.inf, "'age' is infinite")],
)
def test_a_bad_value_is_named(data, run, value, message):
    with pytest.raises(ValueError, match=message):
        run(data.assign(age=data["age"].astype(object).mask(data.index < 3, value)))


def test_missing_values_however_spelt_are_counted(data, run, outcome):
    gaps = data.index < 6

    def typed(value):
        return data.assign(**{outcome: data[outcome].astype(object).mask(gaps, value)})

    blank = run(typed(None))
    assert blank.counts.loc["no outcome"].sum() == 6
    for result in (run(typed("n/a")), run(typed(999), missing=[999])):
        np.testing.assert_array_equal(values(result), values(blank))


def test_a_constant_column_and_an_empty_or_tiny_arm(data, run):
    treated = data["arm"] == 1
    for frame, message in [
        (data.assign(age=40), "'age' is constant"),
        (data[treated], "an arm is empty"),
        (pd.concat([data[treated], data[~treated][:4]]), "at least 10 complete"),
    ]:
        with pytest.raises(ValueError, match=message):
            run(frame)


def test_a_rare_level_and_a_duplicated_covariate(data, run):
    rare = data.assign(site=data["site"].mask(data.index < 2, "Chur"))
    assert np.isfinite(values(run(rare, covariates=["site"]))).all()
    twice = run(data.assign(months=12 * data["age"]), covariates=["age", "months"])
    np.testing.assert_allclose(values(twice), values(run(data)), atol=1e-9)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_units_only_rescale_the_answer(data, run, name, unit):
    scaled = data.assign(**{c: data[c] * unit for c in ("age", "efficacy", "score")})
    factor = unit if name.endswith("mediate") else 1
    np.testing.assert_allclose(values(run(scaled)) / factor, values(run(data)), atol=1e-3)


@only(["mediate", "discover"])
def test_binary_and_five_point_columns_and_clusters(data, run):
    coarse = data.assign(score=data["score"] > 48, group=data.index // 8)
    result = run(coarse, mediators=["support"], cluster="group")
    assert np.abs(values(result)).max() <= 1
    assert "of 20 clusters" in " ".join(repr(result).split())


@only(["mediate", "discover"])
def test_a_mediator_that_repeats_others(data, run):
    total = data.assign(total=data["efficacy"] + data["support"])
    with pytest.raises(ValueError, match="can be computed from"):
        run(total, mediators=["efficacy", "support", "total"])


@only(["bayes_mediate"])
def test_the_mixture_refuses_coarse_columns_and_names_the_alternative(data, run):
    with pytest.raises(ValueError, match="Use mediate"):
        run(data, mediator="support")


@only(["bayes_mediate", *ORDINALS])
def test_calls_without_clusters_say_so(name):
    assert "independent" in getattr(bl, name).__doc__


@only(["mediate", "bayes_mediate"])
def test_poor_overlap_is_in_the_result(data, run):
    assert "extrapolation" in repr(run(data.assign(efficacy=data["efficacy"] + 4 * data["arm"])))


@only(ORDINALS)
def test_the_order_is_required_whole_and_may_have_empty_categories(data, run):
    for order, message in [(None, "best_to_worst"), (ORDER[1:], "holds 5")]:
        with pytest.raises(ValueError, match=message):
            run(data, best_to_worst=order)
    assert run(data, best_to_worst=[6, *ORDER]).margins.shape[1] in (6, 12)


def test_checking_a_graph_reads_columns_the_same_way(data):
    dag = bl.DAG("arm -> efficacy -> score; age -> score")
    clean = dag.check(data).summary()["p"]
    changed = data.assign(age=data["age"] * 1e6).convert_dtypes().iloc[:, ::-1]
    np.testing.assert_allclose(dag.check(changed).summary()["p"], clean, rtol=1e-5)
    for frame, message in [
        (data.assign(age=data["age"].mask(data.index < 3, -99)), "holds -99"),
        (data.assign(age=1), "constant"),
        (data.rename(columns={"age": "Age"}), "Did you mean 'Age'"),
    ]:
        with pytest.raises(ValueError, match=message):
            dag.check(frame)


def test_every_result_gives_tables_for_a_paper(data, run):
    result = run(data)
    assert result.to_markdown().startswith("|") and r"\toprule" in result.to_latex()
    assert len(result.to_csv().splitlines()) == len(result.summary()) + 1
