"""The sampler draws from the posterior: Geweke's (2004) test, and the moves by enumeration."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import special, stats

from bridge_lite.edpm import gibbs, moves, parameters
from bridge_lite.edpm.kernels import decay, normal_cdf
from bridge_lite.edpm.model import Prior, Rows, State

# Columns: constant, Z, two indicators of a three-level factor, a number, V, M, Y.
N, OUTER, INNER, SIZE = 6, 3, 2, 8
FACTORS, SPREAD, VARIANCE = np.array([1, 2, 4]), 0.3, 1.0
PRIOR = Prior(np.array([np.eye(SIZE) / SPREAD**2] * 3), np.zeros((3, SIZE)), np.full(3, VARIANCE))
SEEN = np.array([[1, 1, 0, 1, 1, 0], [1, 1, 1, 0, 1, 0], [1, 1, 1, 1, 0, 0]], dtype=bool)
COUNTED = np.logical_or.accumulate(SEEN[::-1])[::-1]


def sticks(alpha, size, rng):
    taken = np.append(
        rng.beta(1, np.reshape(alpha, (-1, 1)), (np.size(alpha), size - 1)),
        np.ones((np.size(alpha), 1)),
        1,
    )
    return taken * np.cumprod(np.insert(1 - taken[:, :-1], 0, 1, axis=1), axis=1)


def labels_from_the_prior(rng):
    alphas = rng.exponential(size=OUTER + 1)
    weights = sticks(alphas[-1], OUTER, rng).T * sticks(alphas[:-1], INNER, rng)
    return rng.choice(OUTER * INNER, N, p=weights.ravel()), alphas


def new_rows(state, rng):
    """Draw data given the parameters, straight from the model's definition."""
    law, x = state.densities[state.labels], np.zeros((SIZE, N))
    x[0], x[1] = 1, rng.random(N) < special.expit(law[:, 1])
    level = np.argmax(law[:, [0, 2, 3]] * [0, 1, 1] + rng.gumbel(size=(N, 3)), axis=1)
    x[2], x[3] = level == 1, level == 2
    variance = -0.5 / law[:, 9]
    x[4] = law[:, 4] * variance + np.sqrt(variance) * rng.normal(size=N)
    outer = OUTER * INNER + state.labels // INNER
    for column, r in zip((5, 6, 7), (state.labels, outer, outer + OUTER), strict=True):
        mean = (state.coefficients[r, :column] * x[:column].T).sum(axis=1)
        x[column] = mean + np.sqrt(state.variances[r]) * rng.normal(size=N)
    return Rows(x.astype("f4"), COUNTED.astype("f4", order="C"), COUNTED & ~SEEN, FACTORS)


def features(labels, alphas, slopes, variances, number, share):
    outer = labels // INNER
    return [
        len(set(outer)),
        len(set(labels)),
        outer[0] == outer[1],
        labels[2] == labels[3],
        outer.mean(),
        (labels % INNER).mean(),
        alphas[-1],
        alphas[outer[0]],
        *np.square(slopes),
        *np.log(variances),
        np.tanh(number) ** 2,
        share**2,
    ]


def geweke_scores(step, rounds):
    """If ``step`` keeps the posterior, alternating it with new data keeps the prior."""
    rng = np.random.default_rng(0)
    direct = []
    for _ in range(rounds):
        variances = 3 * np.array([VARIANCE] * 3 + [0.5]) / rng.chisquare(3, 4)
        number = rng.normal(0, np.sqrt(2 * variances[3]))
        slopes = rng.normal(0, SPREAD, 3)
        direct.append(
            features(*labels_from_the_prior(rng), slopes, variances, number, rng.random())
        )

    state, chain = State.start(np.zeros(N, np.intp), OUTER, INNER, SIZE), []
    rows = Rows(np.ones((SIZE, N), "f4"), COUNTED.astype("f4", order="C"), COUNTED & ~SEEN, FACTORS)
    parameters.draw_parameters(state, rows, PRIOR, rng)
    for _ in range(rounds + 200):
        step(state, new_rows(state, rng), rng)
        label = state.labels[2]  # the row whose V is imputed
        r = [label, OUTER * INNER + label // INNER, OUTER * (INNER + 1) + label // INNER]
        variance = -0.5 / state.densities[label, 9]
        chain.append(
            features(
                state.labels,
                state.concentrations,
                state.coefficients[r, [4, 5, 5]],
                [*state.variances[r], variance],
                state.densities[label, 4] * variance,
                special.expit(state.densities[label, 1]),
            )
        )
    batches = np.reshape(chain[200:], (40, -1, len(chain[0]))).mean(axis=1)
    error = np.hypot(stats.sem(batches), stats.sem(direct))
    return (batches.mean(axis=0) - np.mean(direct, axis=0)) / error, state.accepted


def test_the_sampler_passes_gewekes_test_with_the_moves_on():
    scores, accepted = geweke_scores(
        lambda s, rows, rng: gibbs.sweep(s, rows, PRIOR, 1, True, rng), 16_000
    )
    assert accepted.min() > 150
    assert np.abs(scores).max() < 3.5


def test_gewekes_test_fails_when_the_ratio_forgets_the_prior(monkeypatch):
    monkeypatch.setattr(moves, "_log_prior", lambda *_: 0.0)
    monkeypatch.setattr(gibbs, "reallocate", moves.reallocate.py_func)
    scores, _ = geweke_scores(
        lambda s, rows, rng: gibbs.sweep.py_func(s, rows, PRIOR, 1, True, rng), 4000
    )
    assert np.abs(scores).max() > 5


def distance_from_enumeration(reallocate):
    """Place three fixed inner clusters by the moves alone, and compare with every placement."""
    rng, sizes = np.random.default_rng(0), [2, 1, 1]
    fit = rng.normal(0, 0.5, (OUTER, 4)).astype("f4")
    state = State.start(np.repeat([0, 1, 2], sizes), OUTER, INNER, SIZE)
    state.concentrations[:] = [0.7, 1.3, 2.0, 1.5]

    def log_chance(counts, alpha):
        later = counts[::-1].cumsum()[::-1]
        return np.sum(np.log(alpha) + special.betaln(1 + counts[:-1], alpha + later[1:]))

    exact = {}
    for places in itertools.permutations(range(OUTER * INNER), 3):
        labels = np.repeat(places, sizes)
        counts = np.bincount(labels, minlength=OUTER * INNER).reshape(OUTER, INNER)
        prior = sum(map(log_chance, [*counts, counts.sum(axis=1)], state.concentrations))
        exact[tuple(labels)] = np.exp(prior + fit[labels // INNER, range(4)].sum())
    visits, rounds = Counter(), 40_000
    for _ in range(rounds):
        reallocate(state, fit, rng)
        visits[tuple(state.labels)] += 1
    return sum(abs(visits[key] / rounds - p / sum(exact.values())) for key, p in exact.items()) / 2


def test_the_moves_alone_visit_each_placement_as_often_as_they_should():
    assert distance_from_enumeration(moves.reallocate) < 0.045


def test_enumeration_fails_when_the_ratio_forgets_that_a_merge_can_be_forced(monkeypatch):
    def chance_of(counts, move, k):
        return 1 / (len(moves._slots(counts, move, -1)) * len(moves._slots(counts, move, k)))

    monkeypatch.setattr(moves, "chance_of", chance_of)
    assert distance_from_enumeration(moves.reallocate.py_func) > 0.09


def test_the_vectorised_functions_match_the_librarys():
    points = np.linspace(0, 49, 500, dtype="f4")
    assert [decay(x) for x in points] == pytest.approx(np.exp(-points), rel=2e-5, abs=0)
    points = np.linspace(-9, 9, 500, dtype="f4")
    assert [normal_cdf(z) for z in points] == pytest.approx(special.ndtr(points), abs=3e-6)
