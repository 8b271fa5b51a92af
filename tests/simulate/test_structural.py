import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import bridge_lite as bl


def model(mediators=("M",), hidden=(), **equations):
    usual = {
        "T": lambda rng, n: rng.integers(2, size=n),
        "M": lambda T, rng, n: T + rng.normal(size=n),
        "Y": lambda M: 2 * M,
    }
    return bl.simulate.StructuralModel(
        usual | equations, treatment="T", mediators=mediators, outcome="Y", hidden=hidden
    )


def test_the_baseline_truth_matches_the_algebra():
    trial = bl.simulate.baseline(10, rng=1)
    m2 = 0.5 * np.exp(1 / 8)  # the mean of M2 under control
    direct, first, second, both = 1.5 + 0.7 * m2, 1.2 + 0.5 + 0.3 * m2, 0.9 * 0.8, 0.3 * 0.8
    joint, interaction = first + second + both, 0.5 + 0.7 * 0.8
    exact = [direct, joint, interaction, direct + joint + interaction, first, second]
    assert list(trial.truth.index) == ["IDE", "JIIE", "interaction", "TE", "IIE[M1]", "IIE[M2]"]
    assert ((trial.truth - exact).abs() <= 4 * trial.model.truth_error + 1e-9).all()
    assert trial.model.truth_error.max() < 0.002


def test_a_mediator_that_acts_only_through_another_has_no_effect_of_its_own():
    chain = model(["M", "N"], N=lambda M, rng, n: 3 * M + rng.normal(size=n), Y=lambda N: N)
    assert_allclose(chain.truth, [0, 3, 0, 3, 0, 3], atol=1e-9)


def test_mediators_are_drawn_given_the_covariates_and_independently_of_each_other():
    shared = model(
        ["M", "N"],
        C=lambda rng, n: rng.normal(size=n),
        M=lambda T, C, rng, n: T * C + (1 + T) * rng.normal(size=n),
        N=lambda C, M: C + M,
        Y=lambda M, N: M * N,
    )
    # Jointly, E[MN] goes from 1 to 6. With N drawn apart from M, only C links them.
    assert_allclose(shared.truth[["JIIE", "IIE[M]"]], [5, 1], atol=0.03)


def test_a_hidden_variable_acts_but_is_not_in_the_data():
    confounded = model(
        hidden=["U"], U=lambda rng, n: rng.normal(size=n), M=lambda T, U: T + U, Y=lambda U: 1.0 * U
    )
    trial = confounded.sample(500, rng=1)
    assert list(trial.data) == ["T", "M", "Y"]
    assert trial.data["M"].corr(trial.data["Y"]) > 0.8
    assert (trial.truth == 0).all()


def test_a_trial_is_reproducible_pickles_and_knows_its_graph():
    trial = bl.simulate.baseline(50)
    assert bl.simulate.baseline(50, rng=trial.seed).data.equals(trial.data)
    assert pickle.loads(pickle.dumps(trial)).data.equals(trial.data)
    assert trial.dag.edges == {("T", "M1"), ("T", "M2"), ("T", "Y"), ("M1", "Y"), ("M2", "Y")}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"M": lambda Y: Y}, "M -> Y -> M|Y -> M -> Y"),
        ({"Y": lambda N: N}, "asks for 'N', which has no equation"),
        ({"Y": lambda M: np.where(M > 0, "well", "ill")}, "must be numbers"),
        ({"Y": 3}, "must be a function"),
        ({"mediators": ["N"]}, "variable of its own.*'N'"),
        ({"M": lambda rng: rng.normal()}, "size=n"),
        ({"T": lambda rng, n: rng.integers(3, size=n)}, "must give 0 or 1"),
    ],
)
def test_a_faulty_model_is_explained(changes, message):
    with pytest.raises(ValueError, match=message):
        model(**changes).sample(100, rng=1)


def test_an_equation_may_change_its_arguments():
    def outcome(M):
        M *= 2
        return M

    assert_allclose(model(Y=outcome).truth, [0, 2, 0, 2, 2])
    assert model(Y=outcome).sample(9, rng=1).data.equals(model().sample(9, rng=1).data)
