import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

import bridge_lite as bl
from bridge_lite.ordinal.sharp_bounds import attaining_table, payoffs, sharp_bounds

BOUNDS = ["bound_low", "bound_high"]


def test_the_papers_simulation():
    control, treated = (
        np.diff(ndtr(np.array([-2, -1, 0, 1]) + s), prepend=0, append=1) for s in (0, 0.6)
    )
    expected = [[0.5671, 1], [0.2257, 0.8446], [0.0123, 0.7290]]
    assert np.allclose(sharp_bounds(control, treated), expected, atol=5e-5)


def test_streptomycin(streptomycin):
    expected = [[0.6140, 1], [0.4322, 0.9231], [0.1231, 0.8503]]
    assert np.allclose(bl.ordinal_bounds(**streptomycin).summary()[BOUNDS], expected, atol=5e-5)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=2, max_size=7))
def test_the_closed_forms_equal_the_linear_program(counts):
    margins = np.transpose(counts) + 1e-3
    margins /= margins.sum(axis=1, keepdims=True)
    program = [
        [(attaining_table(*margins, sign * payoff) * payoff).sum() for sign in (1, -1)]
        for payoff in payoffs(len(counts))
    ]
    assert np.allclose(sharp_bounds(*margins), program, atol=1e-6)


def test_covariates_tighten_the_bounds_and_tables_attain_them(with_covariates):
    arguments, truth = with_covariates(20_000)
    tight, plain = (bl.ordinal_bounds(**arguments | change) for change in ({}, {"covariates": []}))
    low, high = tight.summary()[BOUNDS].to_numpy().T
    assert ((low < truth) & (truth < high)).all()
    for ends in (BOUNDS, ["low", "high"]):
        assert (np.diff(tight.summary()[ends]) < np.diff(plain.summary()[ends]) - 0.015).all()
    for payoff, (name, row) in zip(payoffs(5), tight.summary().iterrows(), strict=True):
        for end in ("low", "high"):
            table = tight.table(name, end)
            assert (table * payoff).sum().sum() == pytest.approx(row[f"bound_{end}"], abs=1e-6)
            assert np.allclose([table.sum(axis=0), table.sum(axis=1)], tight.margins, atol=1e-6)


@pytest.mark.parametrize(
    ("control", "treated", "covariates"),
    [
        ([0.2] * 5, [0.2] * 5, []),  # every category ties, and two bounds sit at 0 and 1
        ([0.2] * 5, [0.2] * 5, ["noise"]),  # thin strata that tell nothing
        ([0.02, 0.03, 0.95], [0.96, 0.04, 0], []),
        ([0.3, 0.7], [0.6, 0.4], ["noise"]),
    ],
)
@pytest.mark.slow
def test_the_limits_cover_the_whole_of_the_true_bounds(control, treated, covariates):
    rng, truth, covered = (
        np.random.default_rng(0),
        sharp_bounds(np.array(control), np.array(treated)),
        [],
    )
    for _ in range(300):
        outcome = np.concatenate([rng.choice(len(control), 50, p=p) for p in (control, treated)])
        data = pd.DataFrame(
            {"T": np.arange(100) // 50, "Y": outcome, "noise": rng.normal(size=100)}
        )
        found = bl.ordinal_bounds(
            data,
            treatment="T",
            outcome="Y",
            best_to_worst=range(len(control)),
            covariates=covariates,
        ).summary()
        covered.append((found["low"] <= truth[:, 0]) & (truth[:, 1] <= found["high"]))
    assert np.mean(covered, axis=0).min() >= 0.92
