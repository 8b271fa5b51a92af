"""The batched solver against pygam, statsmodels and a direct search of the REML criterion."""

import numpy as np
import pygam
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize
from scipy.special import expit

from bridge_lite.core.families import Binomial, Family
from bridge_lite.core.gram import Design
from bridge_lite.core.reml import Fit
from bridge_lite.data.trial import Trial
from bridge_lite.data.variables import Variable
from bridge_lite.gam.terms import Terms

N = 400


@pytest.fixture
def trial():
    rng = np.random.default_rng(0)
    arm, mediators = rng.integers(2, size=N), rng.normal(size=(N, 2))
    first, second = mediators.T
    signal = np.sin(2 * first) + arm * np.cos(2 * second) + 0.4 * np.sin(first) * second**2
    outcomes = {
        Family: signal + rng.normal(size=N),
        Binomial: (rng.random(N) < expit(signal)).astype(float),
    }
    return arm, mediators, outcomes, rng.multinomial(N, np.full(N, 1 / N), 3).astype(float)


def build(kind, trial, model="interaction"):
    arm, mediators, outcomes, _ = trial
    variables = [Variable.of_numbers("", values) for values in [*mediators.T, outcomes[kind]]]
    terms = Terms(
        Trial("T", (0, 1), arm, variables[:2], variables[2], ()),
        model,
        [(0, 1)] if model == "interaction" else [],
    )
    design = Design(
        terms.mediator_columns(mediators, np.arange(N)),
        arm,
        np.arange(terms.n_shared),
        terms.by_arm,
    )
    return kind(outcomes[kind]).smoother(design, outcomes[kind], terms.penalties)


@pytest.mark.filterwarnings("ignore:Bitwise inversion:DeprecationWarning:pygam")
@pytest.mark.parametrize(
    ("kind", "peer"), [(Family, pygam.LinearGAM), (Binomial, pygam.LogisticGAM)]
)
def test_on_pygams_basis_it_fits_what_pygam_fits(trial, kind, peer):
    _, mediators, outcomes, weights = trial
    rows = np.repeat(np.arange(N), weights[0].astype(int))
    gam = peer(pygam.s(0, lam=3, n_splines=10) + pygam.s(1, lam=3, n_splines=10), tol=1e-8)
    gam.fit(mediators[rows], outcomes[kind][rows])

    roughness, rotation = np.linalg.eigh(gam.terms.build_penalties().toarray())
    columns = gam.terms.build_columns(mediators).toarray() @ rotation
    design = Design(columns, np.zeros(N, dtype=int), np.arange(len(roughness)), np.arange(0))
    smoother = kind(outcomes[kind]).smoother(design, outcomes[kind], roughness.clip(0)[None])
    smoother.ridge = 1e-7  # pygam has next to none
    start = Fit(np.zeros((1, len(roughness))), np.ones((1, 1)))
    fitted = columns @ smoother.refit(weights[:1], start, steps=0).coefficients[0]
    fitted = kind(outcomes[kind]).mean(fitted)
    assert_allclose(fitted[rows], gam.predict_mu(mediators[rows]), atol=2e-3)


@pytest.mark.parametrize(
    ("kind", "family"),
    [(Family, sm.families.Gaussian), (Binomial, sm.families.Binomial)],
)
def test_straight_lines_match_statsmodels_in_each_resample(trial, kind, family):
    smoother, weights = build(kind, trial, "linear"), trial[3]
    peers = [
        sm.GLM(smoother.outcome, smoother.design.matrix, family(), freq_weights=w).fit().params
        for w in weights
    ]
    assert_allclose(smoother.refit(weights, smoother.fit()).coefficients, peers, atol=3e-3)


def reml_criterion(smoother, weights, log_smoothing):
    """Minus twice the restricted log-likelihood, written out, and the coefficients."""
    x, y = smoother.design.matrix, smoother.outcome
    penalty = np.exp(log_smoothing) @ smoother.penalties
    matrix = x.T @ (weights[:, None] * x) + np.diag(penalty)
    beta = np.linalg.solve(matrix, x.T @ (weights * y))
    misfit = weights @ (y - x @ beta) ** 2 + penalty @ beta**2
    determinants = np.linalg.slogdet(matrix)[1] - np.log(penalty[penalty > 0]).sum()
    return (N - np.sum(penalty == 0)) * np.log(misfit) + determinants, beta


def reml_optimum(smoother, weights):
    n_penalties = len(smoother.penalties)
    found = optimize.minimize(
        lambda at: reml_criterion(smoother, weights, at)[0],
        np.zeros(n_penalties),
        bounds=[(-15, 20)] * n_penalties,
    )
    return found.fun, reml_criterion(smoother, weights, found.x)[1]


def test_the_smoothing_maximises_the_restricted_likelihood(trial):
    smoother, ones = build(Family, trial), np.ones(N)
    fit = smoother.fit()
    best, beta = reml_optimum(smoother, ones)
    assert reml_criterion(smoother, ones, np.log(fit.smoothing[0]))[0] == pytest.approx(
        best, abs=0.05
    )
    assert_allclose(fit.coefficients[0], beta, atol=5e-3)


def test_each_resample_moves_its_smoothing_towards_its_own_optimum(trial):
    smoother, weights = build(Family, trial), trial[3]
    fit = smoother.fit()
    gaps = []
    for w, chosen in zip(weights, smoother.refit(weights, fit).smoothing, strict=True):
        best, _ = reml_optimum(smoother, w)
        gaps.append(
            [reml_criterion(smoother, w, np.log(s))[0] - best for s in (fit.smoothing[0], chosen)]
        )
    before, after = np.transpose(gaps)
    assert (after < before).all()


def test_perfect_separation_leaves_the_fit_finite_and_right(trial):
    _, mediators, outcomes, weights = trial
    outcomes[Binomial] = (mediators[:, 0] > 0).astype(float)
    smoother = build(Binomial, trial)
    log_odds = smoother.refit(weights, smoother.fit()).coefficients @ smoother.design.matrix.T
    assert np.mean((log_odds > 0) == smoother.outcome) > 0.97
