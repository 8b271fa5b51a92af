"""What dagitty and bnlearn answer, on six graphs and on a simulated baseline trial."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bridge_lite as bl
from bridge_lite.data.variables import Variable
from bridge_lite.graphs.binned import BinnedData

R = json.loads(Path(__file__).with_name("r_values.json").read_text(encoding="utf-8"))
TRIAL = pd.read_csv(Path(__file__).parents[1] / "baseline_trial.csv")
NAMES, ONE_FIT = list(TRIAL), np.arange(1)


@pytest.fixture
def quintiles(unconstrained):
    variables = [Variable(name, TRIAL[name].to_numpy(float)) for name in NAMES]
    data = BinnedData(variables, ([np.arange(len(TRIAL))], np.zeros(4, int)), unconstrained(4), 5)
    return data(np.ones((1, len(TRIAL))))


def bic(score, edges):
    parents = [sum(1 << NAMES.index(a) for a, b in edges if b == child) for child in NAMES]
    return sum(score.local(child, mask, ONE_FIT)[0] for child, mask in enumerate(parents))


@pytest.mark.parametrize("case", R["dagitty"].values(), ids=R["dagitty"])
def test_dagitty(case):
    dag = bl.DAG(case["graph"])
    assert sorted(map(sorted, dag.adjustment_sets("X", "Y"))) == sorted(
        case["minimal_adjustment_sets_X_Y"]
    )
    ours = [
        f"{min(x, y)} _||_ {max(x, y)} | {', '.join(sorted(given))}".strip()
        for x, y, given in dag.implied_independencies()
    ]
    assert sorted(ours) == sorted(case["implied_independencies"])


@pytest.mark.parametrize("case", R["bnlearn_mi_quintiles"])
def test_bnlearns_tests(quintiles, case):
    x, y, *given = map(NAMES.index, [case["x"], case["y"], *case["given"]])
    statistic, df = quintiles.g_squared(x, y, given, ONE_FIT)
    assert (statistic[0], df) == (pytest.approx(case["G2"], abs=1e-4), case["df"])
    assert quintiles.p_values(x, y, given, ONE_FIT)[0] == pytest.approx(case["p"], abs=1e-5)


def test_bnlearns_score(quintiles):
    truth = bl.simulate.baseline().dag.edges
    assert bic(quintiles, truth) == pytest.approx(R["bnlearn_bic_of_true_dag"], abs=1e-4)


@pytest.mark.parametrize("algorithm", ["mmhc", "hc", "tabu"])
@pytest.mark.parametrize(
    ("rules", "lifted"), [("time_order", ""), ("treatment_only", "Y->{M1 M2}")]
)
def test_bnlearns_searches(search, quintiles, algorithm, rules, lifted):
    case = R["bnlearn_arcs"][rules][algorithm]
    arcs = {tuple(arc.split(" -> ")) for arc in case["arcs"]}
    dag = search(
        TRIAL, algorithm=algorithm, required="T -> {M1 M2}", allowed=lifted, n_resamples=0
    ).dag
    # Without the time order, M1 -> Y ties with Y -> M1, and bnlearn takes the earlier column.
    tied = {("M1", "Y")} if lifted else set()
    assert (dag.edges, dag.undirected) == (arcs - tied, set(map(frozenset, tied)))
    assert bic(quintiles, dag.edges | tied) == pytest.approx(case["bic"], abs=1e-4)
