"""``discover`` against known graphs, and under the changes that should make no difference."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bridge_lite as bl
from bridge_lite.graphs.constraints import Constraints
from bridge_lite.graphs.orientation import HEAD, TAIL, may_point, points
from bridge_lite.graphs.search import MAX_VARIABLES
from bridge_lite.graphs.stability import Stability

each_algorithm = pytest.mark.parametrize("algorithm", MAX_VARIABLES)


def noise(n, names, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {"T": rng.integers(2, size=n)} | {name: rng.normal(size=n) for name in names.split()}
    )


def arc(found, start, end):
    return found.summary().set_index(["from", "to"]).loc[[(start, end)]].iloc[0]


def mixed(n=1500):
    data = noise(n, "C1 C2 M1 M2 M3 Y")
    site = np.digitize(data["C2"], [-0.5, 0.5])
    support = np.clip(np.round(3 + data["T"] + data["C1"] + data["M1"]), 1, 5)
    style = np.digitize(1.5 * data["T"] + data["M3"], [0.5, 2])
    joined = data["M2"] + 1.5 * data["T"] > 0.7
    outcome = data["Y"] + 0.8 * support + 1.5 * (style == 1) + 1.5 * (site == 1)
    levels = np.array(["mid", "zenith", "apex"])
    return data.assign(C2=levels[site], M1=support, M2=joined, M3=levels[style], Y=outcome)


MIXED = bl.DAG("T -> {M1 M2 M3}; C1 -> M1; {M1 M3 C2} -> Y")


@pytest.mark.parametrize(
    "scenario", [bl.simulate.baseline, bl.simulate.chain, bl.simulate.five_mediators]
)
@pytest.mark.slow
def test_the_default_recovers_each_scenario(search, scenario):
    trials = [scenario(2000, rng=seed) for seed in range(10)]
    assert sum(search(trial.data).dag == trial.dag for trial in trials) >= 8


@each_algorithm
def test_every_kind_of_column_works(search, algorithm):
    found = search(mixed(4000), algorithm=algorithm, alpha=0.001, n_resamples=0)
    assert found.compare(MIXED).shd == 0


def test_a_nominal_outcome_with_gaps_and_a_rare_level(search):
    data = noise(500, "M1 Y")
    data["Y"] = np.array(["b", "c", "a"], dtype=object)[
        np.digitize(data["M1"] + data["Y"], [-1, 1])
    ]
    data.loc[:9, "Y"] = None
    data["C1"] = ["rare", *np.tile(["x", "y"], 250)[1:]]
    assert search(data).dag.edges == {("M1", "Y")}


@pytest.mark.parametrize("skewed", [False, True])
def test_no_direction_is_invented(search, skewed):
    for seed in range(10):
        data = noise(1000, "M1 M2 Y", seed)
        data["M1"] = data["T"] + (np.exp(data["M1"]) / 2 if skewed else data["M1"])
        data["M2"] += 0.5 * data["M1"] + 0.8 * data["T"]
        found = search(data)
        assert arc(found, "M1", "M2")["direction"] == pytest.approx(0.5, abs=0.1)
        assert frozenset({"M1", "M2"}) in found.dag.undirected


def test_a_u_shaped_link_is_found_without_a_direction(search):
    data = noise(500, "M1 M2 Y")
    data = pd.concat([data, data.assign(M1=-data["M1"])])  # no slope at all
    found = search(data.assign(M2=data["M2"] + data["M1"] ** 2))
    assert arc(found, "M1", "M2")[["strength", "direction"]].tolist() == [1, 0.5]


def test_a_treatment_that_changes_only_a_spread_is_found():
    trial = bl.simulate.sleep(1500, rng=1)
    found = bl.discover(
        trial.data, treatment="coaching", mediators="hours", outcome="fatigue", rng=1
    )
    assert found.dag == trial.dag


def test_an_outcome_missing_by_its_causes_links_nothing_else(search):
    data = noise(3000, "M1 M2 Y")
    data["Y"] = (data["Y"] + data["M1"]).mask(data["M1"] + data["M2"] + data["T"] > 1)
    found = search(data)
    assert found.dag == bl.DAG("M1 -> Y; T; M2") and "without the outcome" in str(found)


@pytest.mark.slow
def test_clusters_do_not_pass_for_effects_of_the_treatment(search):
    found = {None: [], "school": []}
    for seed in range(15):
        schools = noise(30, "M1 Y", seed).loc[np.repeat(range(30), 30)].reset_index(names="school")
        pupils = noise(900, "M1 Y", seed + 100)
        data = schools.assign(M1=schools["M1"] + pupils["M1"], Y=schools["Y"] + pupils["Y"])
        for cluster, counts in found.items():
            counts.append(len(search(data, cluster=cluster).dag.edges))
    assert sum(found["school"]) <= 4 and sum(found[None]) >= 15


def test_fci_sees_a_hidden_confounder(search):
    data = noise(5000, "U C1 M1 Y")
    data = data.assign(M1=data["M1"] + data["T"] + data["U"], Y=data["Y"] + data["U"] + data["C1"])
    found = search(data, algorithm="fci", alpha=0.001)
    assert found.dag == bl.DAG("T -> M1; M1 <-> Y; C1 -> Y; C1 <-> Y")
    assert set(found.pag["edge"]) == {"->", "<->", "o->"}
    assert found.choices().loc[0, "mediators"] == ()


def test_a_confounder_that_fci_cannot_rule_out_stays_in_its_graph(search):
    data = noise(2000, "U M1 Y")
    data = data.assign(M1=data["M1"] + data["T"] + data["U"], Y=data["Y"] + data["U"] + data["T"])
    assert search(data, algorithm="fci").dag.identify("T", "Y").roles is None


@each_algorithm
def test_constraints_hold_in_every_resample(search, algorithm):
    data = bl.simulate.chain(300, rng=1).data.assign(C1=lambda d: d["Y"] + d["M1"] ** 2)
    rules = {} if algorithm == "fci" else dict(required="M3 -> M1", forbidden="M1 -> M2; M3 -> Y")
    found = search(data, algorithm=algorithm, n_resamples=30, **rules)
    constraints, marks = found._search.constraints, found._stability.marks
    assert not (may_point(marks) & ~constraints.allowed).any()
    assert points(marks)[:, constraints.required].all()
    assert not {"T", "C1"} & {*found.summary()["to"]} and "Y" not in {*found.summary()["from"]}
    if rules:
        assert ("M3", "M1") in found.dag.edges and ("M3", "Y") not in found.dag.edges


def test_the_time_order_can_be_lifted(search):
    data = noise(1000, "M1 Y")
    data["Y"] += data["T"]
    data["M1"] += data["Y"]
    assert search(data, allowed="Y -> M1").dag == bl.DAG("T -> Y -> M1")


@each_algorithm
def test_names_order_and_units_change_nothing(search, algorithm):
    data = mixed(300).assign(M4=lambda d: np.exp(d["C1"]) + d["M1"] + np.arange(300) % 7)
    names = {
        "M1": "M self-efficacy",
        "M2": "M$x$",
        "M3": "M<b>",
        "M4": "M0",
        "C1": "Câge",
        "C2": "C",
    }
    other = data.assign(M4=data["M4"] * 1e6, Y=data["Y"] * 1e-6, M3=data["M3"].str[::-1])
    other = other.rename(columns=names).iloc[:, ::-1].set_axis(range(300, 0, -1)).convert_dtypes()
    before = other.copy()
    first, second = (
        search(d, algorithm=algorithm, n_resamples=12).summary() for d in (data, other)
    )
    pd.testing.assert_frame_equal(first.replace(names), second)
    pd.testing.assert_frame_equal(other, before)


def test_past_ten_variables_tabu_takes_over(search):
    data = noise(1000, " ".join([f"M{j}" for j in range(10)] + [f"C{j}" for j in range(5)] + ["Y"]))
    for j in range(10):
        data[f"M{j}"] += data["T"] + data[f"C{j % 5}"] ** 2
    data["Y"] += data["M0"] + data["M1"] + data["C4"]
    truth = [e for j in range(10) for e in [("T", f"M{j}"), (f"C{j % 5}", f"M{j}")]]
    found = search(data, n_resamples=100)
    comparison = found.compare(bl.DAG([*truth, ("M0", "Y"), ("M1", "Y"), ("C4", "Y")]))
    assert comparison.recall == 1 and comparison.shd <= 3 and "tabu" in str(found)


@given(st.integers(0, 10_000))
@settings(max_examples=30)
def test_the_average_is_acyclic_even_when_the_majorities_are_not(seed):
    rng, size = np.random.default_rng(seed), 8
    ring = np.roll(np.eye(size, dtype=bool), 1, axis=1)
    arrows = ring & (np.arange(size) != rng.integers(size, size=(200, 1)))[..., None]
    marks = HEAD * arrows + TAIL * arrows.swapaxes(1, 2)
    allowed = ring | ring.T & (rng.random() < 0.5)
    dag = Stability(
        marks, Constraints(np.full(size, 2), allowed, ring & False, range(size))
    ).averaged()
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(dag.edges))) and len(dag.edges) == size - 1


def test_a_result_reproduces_and_pickles(search):
    data = bl.simulate.weak_signal(200, rng=1).data
    found = search(data, rng=None, resampling="halves")
    for again in (bl.discover(data, **found.settings), pickle.loads(pickle.dumps(found))):
        pd.testing.assert_frame_equal(again.summary(), found.summary())
    assert found.graphs(most=100)["share"].sum() == pytest.approx(1)
    assert found.choices()["share"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (dict(algorithm="ges"), "algorithm must be one of 'exact'"),
        (dict(bins=1), "bins must be"),
        (dict(alpha=5), "alpha must lie"),
        (dict(n_resamples=10**6), "from 0 to 10,000"),
        (dict(algorithm="fci", required="T -> M1"), "fci cannot honour"),
        (dict(required="Y -> M1"), "against the time order"),
        (dict(required="T -> Y", forbidden="T -> Y"), "both in required= and in forbidden="),
        (dict(required="M1 -> M2 -> M1"), "cycle"),
        (dict(forbidden="m1 -> Y"), "Did you mean 'M1'"),
        (dict(forbidden="M1 -- M2"), "one-headed"),
        (dict(forbidden=("M1", "Y")), "list of pairs"),
        (dict(mediators=[f"M{j}" for j in range(40)]), "limit is 30 variables for exact"),
    ],
)
def test_bad_settings_are_refused(search, changes, message):
    with pytest.raises(ValueError, match=message):
        search(noise(100, "M1 M2 Y"), **changes)


@pytest.mark.parametrize("seed", range(8))
def test_rounding_does_not_choose_among_equivalent_graphs(seed):
    trial = bl.simulate.chain(n=200, rng=seed)
    first, second = (
        bl.discover(data, **trial.model.roles, rng=0).summary()
        for data in (trial.data, trial.data * [1, 3, 7, 0.1, 11])
    )
    assert first.equals(second)


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        (
            {},
            "an exact search for the best BIC, on unbinned data, in 100 bootstrap resamples.",
            "We req",
        ),
        (
            dict(algorithm="mmhc", alpha=0.01),
            "(tests at 0.01, then BIC), on up to 5 bins",
            "unbinned",
        ),
        (dict(algorithm="pc", bins=3), "PC algorithm (tests at 0.05), on up to 3 bins", "BIC"),
        (dict(resampling="halves", cluster="ward"), "half-samples of 20 clusters", "bootstrap"),
        (dict(n_resamples=0, cluster="ward"), "without resampling", "bootstrap"),
        (
            dict(allowed="M1 -> T"),
            "enter the treatment, except that we allowed M1 -> T.",
            "forbade",
        ),
        (
            dict(required="T -> M1", forbidden="T -> Y"),
            "required T -> M1. We forbade T -> Y.",
            "exce",
        ),
    ],
)
def test_the_methods_sentences_follow_the_settings(search, changes, said, unsaid):
    found = search(noise(200, "M1 Y").assign(ward=np.arange(200) // 10), **changes)
    assert said in found.describe().on("search") and unsaid not in found.describe().on("search")
    assert all(note.kind for note in found.notes)


@pytest.mark.parametrize("column", ["M1", "C1"])
@pytest.mark.slow
def test_a_gap_that_depends_on_the_outcome_invents_no_link(search, with_gaps, column):
    truth, trials = bl.DAG("T -> {M1 M2} -> Y; C1 -> Y"), [with_gaps(column, s) for s in range(6)]
    assert sum(search(data).dag == truth for data in trials) >= 5
    assert sum(search(data.dropna()).dag == truth for data in trials) <= 2


@each_algorithm
def test_gaps_in_columns_of_any_kind(search, algorithm):
    data = mixed(4000).assign(Y=lambda d: pd.qcut(d["Y"], 5, labels=list("cadbe")).astype(object))
    data = data.mask((np.random.default_rng(0).random(data.shape) < 0.04) & (data.columns != "T"))
    found = search(data, algorithm=algorithm, alpha=0.001, n_resamples=3)
    assert {("T", "M1"), ("T", "M2"), ("T", "M3")} <= found.dag.edges
    assert found.compare(MIXED).precision == 1


def test_codes_declared_as_categorical_give_the_answer_of_text(search):
    text = mixed(400)
    codes = text.replace({"mid": 1, "zenith": 2, "apex": 3}).infer_objects()
    found = search(codes, categorical=["C2", "M3"])
    pd.testing.assert_frame_equal(found.summary(), search(text).summary())
    assert [note.kind for note in found.notes].count("design") == 1
