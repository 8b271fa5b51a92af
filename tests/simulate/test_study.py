import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy
from statsmodels.stats.power import TTestIndPower

import bridge_lite as bl


def shifted(multiplier=1):
    return bl.simulate.StructuralModel(
        {
            "T": lambda n: np.arange(n) % 2,
            "M": lambda rng, n: rng.normal(size=n),
            "Y": lambda T, rng: rng.normal(0.5 * multiplier * T),
        },
        treatment="T",
        mediators=["M"],
        outcome="Y",
    )


def t_test(data, rng):
    treated, control = data["Y"].to_numpy()[1::2], data["Y"].to_numpy()[::2]
    difference = treated.mean() - control.mean()
    reach = scipy.special.stdtrit(len(data) - 2, 0.975) * np.sqrt(
        (treated.var(ddof=1) + control.var(ddof=1)) / len(treated)
    )
    return pd.DataFrame(
        [[difference, difference - reach, difference + reach]], ["TE"], ["estimate", "low", "high"]
    )


def test_the_measures_of_a_t_test_are_as_theory_says():
    row = (
        bl.simulate.study(shifted(), n=64, analysis=t_test, replicates=1000, rng=1)
        .summary()
        .loc["TE"]
    )
    theory = dict(
        bias=0, rmse=0.25, coverage=0.95, width=0.995, power=TTestIndPower().power(0.5, 32, 0.05)
    )
    for measure, value in theory.items():
        assert abs(row[measure] - value) < 3.5 * row[f"{measure}_error"], measure
    errors = row[["bias_error", "rmse_error", "coverage_error"]].tolist()
    assert errors == pytest.approx(
        np.array([0.25, 0.25 / np.sqrt(2), 0.218]) / np.sqrt(1000), rel=0.15
    )


def test_failures_are_counted_against_the_analysis():
    def fragile(data, rng):
        if data["Y"].iloc[0] > 0.5:
            raise ZeroDivisionError("odd trial")
        return t_test(data, rng) * (np.nan if data["Y"].iloc[0] < -1 else 1)

    found = bl.simulate.study(
        shifted(), n=40, analysis={"sound": t_test, "fragile": fragile}, replicates=100, rng=1
    )
    sound, weak = (found.summary().xs(name).loc["TE"] for name in ("sound", "fragile"))
    assert (sound["failed"], weak["replicates"]) == (0, 100) and 30 < weak["failed"] < 65
    assert weak["coverage"] <= 1 - weak["failed"] / 100
    assert {*found.runs["failure"]} == {
        "",
        "ZeroDivisionError: odd trial",
        "No estimate or no interval",
    }
    assert "failed" in str(found) and len(found.plot()) == 2
    with pytest.raises(ValueError, match=r"failed in every replicate.*Each arm needs"):
        bl.simulate.study(shifted(), n=6, replicates=2)


def test_a_longer_study_begins_with_a_shorter_one():
    short, long = (
        bl.simulate.study(shifted(), n=20, analysis=t_test, replicates=r, rng=3).runs
        for r in (3, 6)
    )
    assert short.equals(long.head(3))


ON_A_CLUSTER = """
import joblib, bridge_lite as bl
from distributed import Client

if __name__ == "__main__":
    model = bl.simulate.StructuralModel(
        {
            "T": lambda rng, n: rng.integers(2, size=n),
            "M": lambda T, rng: rng.normal(T),
            "Y": lambda M, rng: rng.normal(M**2),
        },
        treatment="T", mediators=["M"], outcome="Y",
    )

    def runs(**options):
        return bl.simulate.study(model, n=100, replicates=6, rng=1, **options).runs

    alone = runs()
    assert runs(n_jobs=2).equals(alone)
    local = dict(dashboard_address=None, host="127.0.0.1")
    with Client(n_workers=2, threads_per_worker=1, **local) as client:
        with joblib.parallel_config(backend="dask"):
            assert runs().equals(alone)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
"""


@pytest.mark.slow
def test_the_numbers_are_identical_on_processes_and_on_a_dask_cluster(tmp_path):
    (tmp_path / "cluster.py").write_text(ON_A_CLUSTER)
    run = subprocess.run(
        [sys.executable, "cluster.py"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr


@pytest.mark.slow
def test_the_sample_size_for_a_t_test_is_as_theory_says():
    grid = bl.simulate.power(
        shifted,
        sizes=[40, 90, 200],
        multipliers=[0.3, 1],
        effect="TE",
        analysis=t_test,
        replicates=400,
        rng=1,
    )
    needed = grid.sample_size(0.8)
    assert needed.loc[1, "n"] == pytest.approx(
        2 * TTestIndPower().solve_power(0.5, power=0.8, alpha=0.05), rel=0.12
    )
    assert needed.loc[1, "low"] < needed.loc[1, "n"] < needed.loc[1, "high"]
    assert needed.loc[0.3].isna().all() and "over 200" in str(grid)
    assert len(grid.plot().texts) == 6


def test_the_multiplier_scales_both_links():
    truth = bl.simulate.baseline(multiplier=0.5).truth
    assert truth["IIE[M2]"] == pytest.approx(0.72 / 4, abs=0.003)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bl.simulate.study(bl.simulate.baseline, n=100), "must be a StructuralModel"),
        (lambda: bl.simulate.study(shifted(), n=100, replicates=1), "from 2 to"),
        (
            lambda: bl.simulate.study(
                shifted(), n=20, analysis=t_test, truth={"x": 1}, replicates=2
            ),
            "pass truth=",
        ),
        (lambda: bl.simulate.power(shifted(), sizes=[50], multipliers=[0.5]), "no multiplier"),
        (lambda: bl.simulate.power(shifted(), sizes=[50], effect="ACME"), "effect must be"),
    ],
)
def test_bad_settings_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_tables_with_no_interval_two_level_labels_or_swapped_limits():
    def run(change, **options):
        return bl.simulate.study(
            shifted(), n=20, analysis=lambda d, rng: change(t_test(d, rng)), replicates=5, **options
        ).summary()

    bare = run(lambda table: table.assign(low=np.nan, high=np.nan)).loc["TE"]
    assert bare["failed"] == 0 and np.isfinite(bare["bias"]) and np.isnan(bare["coverage"])
    assert list(run(lambda table: pd.concat({"t": table}), truth={("t", "TE"): 0.5}).index) == [
        "t: TE"
    ]
    with pytest.raises(ValueError, match="not above its high"):
        run(lambda table: -table)
    with pytest.raises(ValueError, match="'ET', which no analysis gives"):
        run(lambda table: table, truth={"TE": 0.5, "ET": 1})


def test_equations_with_drop_out_have_no_truth():
    equations = shifted().equations | {"Y": lambda M: np.where(M > 1, np.nan, M)}
    model = bl.simulate.StructuralModel(equations, treatment="T", mediators="M", outcome="Y")
    with pytest.raises(ValueError, match="pass dropout= instead"):
        bl.simulate.study(model, n=100)


def test_a_size_too_small_to_analyse_has_no_power():
    grid = bl.simulate.power(shifted(), sizes=[10, 60], replicates=3, rng=1)
    assert grid.summary()["failed"].tolist() == [3, 0] and "trials of 10 failed" in str(grid)
