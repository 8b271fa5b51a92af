"""The batched scores and searches against slow, obvious versions."""

import functools
import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy
from causallearn.search.ConstraintBased.PC import pc
from hypothesis import given, settings
from hypothesis import strategies as st
from patsy import dmatrix

from bridge_lite.data.variables import Variable
from bridge_lite.graphs import constraint_based
from bridge_lite.graphs.binned import BinnedData
from bridge_lite.graphs.constraints import Constraints
from bridge_lite.graphs.gaussian import GaussianData
from bridge_lite.graphs.orientation import HEAD, NO_EDGE, TAIL, equivalence_class
from bridge_lite.graphs.score_based import climb, exact_search

N = 150


@functools.cache
def every_dag(size):
    pairs, found = list(itertools.combinations(range(size), 2)), []
    for states in itertools.product(range(3), repeat=len(pairs)):
        arrows = np.zeros((size, size), dtype=bool)
        for (a, b), state in zip(pairs, states, strict=True):
            arrows[a, b], arrows[b, a] = state == 1, state == 2
        if not np.linalg.matrix_power(arrows, size).any():
            found.append(arrows)
    return np.array(found)


def lawful(constraints):
    dags = every_dag(len(constraints.role))
    return dags[((dags <= constraints.allowed) & (dags >= constraints.required)).all(axis=(1, 2))]


def random_constraints(rng, size):
    required = np.triu(rng.random((size, size)) < 0.1, 1)
    allowed = (rng.random((size, size)) < 0.75) & ~np.eye(size, dtype=bool)
    return Constraints(np.full(size, 2), (allowed | required) & ~required.T, required)


def problem(seed, *, bins=None):
    """Four linked variables, one of them nominal, with constraints and two resamples."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(4, N))
    for a, b in itertools.combinations(range(4), 2):
        x[b] += rng.choice([0, 0.3, 0.8]) * x[a] + rng.choice([0, 0.4]) * np.cos(2 * x[a])
    variables = [Variable(v, values) for v, values in enumerate(x)]
    variables[1] = Variable(1, np.digitize(x[1], np.quantile(x[1], [0.3, 0.7])) * 1.0, tuple("abc"))
    constraints = random_constraints(rng, 4)
    shared = variables, ([np.arange(N)], np.zeros(4, int)), constraints
    data = BinnedData(*shared, bins) if bins else GaussianData(*shared, None)
    weights = rng.multinomial(N, np.full(N, 1 / N), size=2)
    return variables, constraints, weights, data(weights.astype(float))


def slow_scorer(variables, constraints, weights, bins):
    """Return a graph's BIC, from regressions or tables of the resampled rows themselves."""
    rows = np.repeat(np.arange(N), weights)

    def columns(variable, curved):
        if variable.levels:
            return variable.indicators()[rows, 1:]
        if not curved:
            return variable.values[rows, None]
        knots = np.quantile(variable.values, [1 / 3, 2 / 3])
        return np.asarray(dmatrix("cr(x, knots=k) - 1", {"x": variable.values, "k": knots}))[
            rows, 1:
        ]

    def regression(child, parents, curved):
        y = columns(variables[child], False)
        x = np.hstack([np.ones((N, 1)), *map(columns, (variables[p] for p in parents), curved)])
        residuals = y - x @ np.linalg.lstsq(x, y, rcond=None)[0]
        fit = -N / 2 * np.linalg.slogdet(residuals.T @ residuals)[1]
        return fit - x.shape[1] * y.shape[1] * np.log(N) / 2

    @functools.cache
    def local(child, parents):
        if not bins:
            forms = [range(1 + constraints.one_way[p, child]) for p in parents]
            return max(regression(child, parents, curved) for curved in itertools.product(*forms))
        frame = pd.DataFrame({v: variables[v].bins(bins) for v in (*parents, child)})
        n_parameters = frame[list(parents)].nunique().prod() * (frame[child].nunique() - 1)
        frame = frame.iloc[rows].assign(one=1)
        cell, family = (
            frame.groupby([*v, "one"])["one"].transform("sum") for v in ((*parents, child), parents)
        )
        return np.log(cell / family).sum() - n_parameters * np.log(N) / 2

    return lambda arrows: sum(local(v, tuple(np.flatnonzero(arrows[:, v]))) for v in range(4))


@pytest.mark.parametrize("bins", [None, 3])
@pytest.mark.parametrize("seed", range(10))
def test_exact_search_finds_the_best_of_every_graph(seed, bins):
    variables, constraints, weights, score = problem(seed, bins=bins)
    for found, resample in zip(exact_search(score, constraints), weights, strict=True):
        bic = slow_scorer(variables, constraints, resample, bins)
        assert (found == lawful(constraints)).all(axis=(1, 2)).any()
        assert bic(found) == pytest.approx(max(map(bic, lawful(constraints))), abs=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_a_climb_ends_where_no_single_change_helps_and_tabu_no_lower(seed):
    variables, constraints, weights, score = problem(seed, bins=3)
    bic, dags = slow_scorer(variables, constraints, weights[0], 3), lawful(constraints)
    top, tabu = (
        climb(score, constraints, np.random.default_rng(0), patience=p)[0] for p in (0, 10)
    )
    changed = np.triu((dags != top) | (dags != top).swapaxes(1, 2)).sum(axis=(1, 2))
    assert changed.min() == 0 and max(map(bic, dags[changed <= 1])) <= bic(top) + 1e-3
    assert bic(tabu) >= bic(top) - 1e-3


@given(st.integers(0, 10_000))
@settings(max_examples=20)
def test_gains_are_differences_of_scores(seed):
    _, constraints, _, score = problem(seed)
    rng = np.random.default_rng(seed)
    for child in range(4):
        candidates = np.flatnonzero(constraints.allowed[:, child])
        table, forms = (
            score.table(child, candidates.tolist()),
            rng.integers(score.richest[:, child] + 1),
        )
        gains = score.gains(np.array([1]), np.array([child]), forms[None], None)[0]
        for v in candidates:
            for form in range(score.richest[v, child] + 1):
                changed = np.where(np.arange(4) == v, form, forms)
                difference = table[(*changed[candidates], 1)] - table[(*forms[candidates], 1)]
                assert gains[v, form] == pytest.approx(difference, abs=1e-5)


def test_tabu_nearly_always_reaches_the_exact_score():
    reached = []
    for seed in range(15):
        variables, constraints, weights, score = problem(seed)
        bic = slow_scorer(variables, constraints, weights[0], None)
        tabu = climb(score, constraints, np.random.default_rng(0), patience=10)
        reached.append(bic(tabu[0]) > bic(exact_search(score, constraints)[0]) - 1e-3)
    assert np.mean(reached) >= 0.85


def colliders(dags):
    apart = ~(dags | dags.swapaxes(1, 2) | np.eye(dags.shape[1], dtype=bool))
    return dags[:, :, None] & dags[:, None] & apart[..., None]


@pytest.mark.parametrize("seed", range(12))
def test_a_head_is_kept_only_if_every_equivalent_graph_has_it(seed):
    rng = np.random.default_rng(seed)
    constraints = random_constraints(rng, 5)
    dags = lawful(constraints)
    keys = np.hstack(
        [a.reshape(len(dags), -1) for a in (dags | dags.swapaxes(1, 2), colliders(dags))]
    )
    classes = np.unique(np.packbits(keys, axis=1), axis=0, return_inverse=True)[1].ravel()
    possible = np.zeros((classes.max() + 1, 5, 5), dtype=bool)
    np.logical_or.at(possible, classes, dags)
    forwards, backwards = possible[classes], possible[classes].swapaxes(1, 2)
    expected = np.where(backwards, TAIL, np.where(forwards, HEAD, NO_EDGE))
    assert (equivalence_class(dags, constraints, np.zeros_like(dags)) == expected).all()


def test_shared_runs_of_pc_equal_causal_learns_on_each_resample(unconstrained):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 2000))
    x[2] += 0.06 * x[0] + 0.5 * x[1]
    x[3] += 0.5 * x[2]
    weights = rng.multinomial(2000, np.full(2000, 1 / 2000), size=40)
    variables, constraints = [Variable(v, values) for v, values in enumerate(x)], unconstrained(4)
    score = GaussianData(variables, ([np.arange(2000)], np.zeros(4, int)), constraints, None)(
        1.0 * weights
    )
    runs = list(constraint_based.run_each("pc", score, constraints, 0.05))
    marks = np.concatenate(runs)
    theirs = [pc(np.repeat(x.T, own, axis=0), show_progress=False).G.graph.T for own in weights]
    ours = np.select([marks == HEAD, marks == TAIL], [1, -1])
    assert 1 < len(runs) < 40 and sorted(ours.tolist()) == sorted(np.array(theirs).tolist())
    pearson = scipy.stats.pearsonr(*np.repeat(x[[0, 2]], weights[0], axis=1)).pvalue
    assert score.p_values(0, 2, [], np.arange(1))[0] == pytest.approx(pearson, rel=0.01)
    assert all(nx.is_directed_acyclic_graph(nx.DiGraph((m == HEAD) * 1)) for m in marks)


def test_bins_take_weights_that_are_not_whole():
    *_, weights, whole = problem(0, bins=3)
    halved, fits = whole._data(weights / 2), np.arange(2)
    assert np.allclose(
        2 * halved.g_squared(0, 2, [1], fits)[0], whole.g_squared(0, 2, [1], fits)[0]
    )


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        (np.arange(100), [20] * 5),
        (np.repeat([1, 2, 3], [80, 15, 5]), [80, 15, 5]),
        (np.append(np.zeros(90), np.arange(1, 11)), [90, 10]),
        (np.append(np.arange(10), np.full(90, 10)), [10, 90]),
    ],
)
def test_ties_give_fewer_bins_but_never_one(values, sizes):
    assert np.bincount(Variable("x", 1.0 * values).bins(5)).tolist() == sizes
