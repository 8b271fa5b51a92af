"""The stored tables come from today's code, and meet their targets."""

import importlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from book.studies import graph_recovery, stored

STUDIES = [
    importlib.import_module(f"book.studies.{path.stem}").STUDY
    for path in sorted(Path(stored.__file__).parent.glob("*.py"))
    if "\nSTUDY = " in path.read_text(encoding="utf-8")
]
CELLS = {f"{s.name}: {cell}": (s, cell) for s in STUDIES for cell in s.replicates}


@pytest.mark.parametrize(("study", "cell"), CELLS.values(), ids=list(CELLS))
def test_the_first_replicates_are_as_stored(study, cell):
    assert study.is_fresh(cell), f"Run python -m book.studies.{study.name} --resume"


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_each_summary_is_tied_to_its_first_replicates(study):
    assert [cell for cell in study.replicates if not study.is_tied(cell)] == []
    assert len(study.stored(study.table)) == len(study.replicates)


def test_every_table_has_a_study():
    tables = Path(stored.__file__).parent.glob("*_first.csv")
    assert {*tables} == {study.first_table for study in STUDIES}


@pytest.fixture
def toy(tmp_path):
    """A study of sample means, and the calls that it has had."""
    calls = []

    def run(cell, replicates):
        calls.append((*cell, replicates))
        means = np.random.default_rng(cell[1]).normal(size=replicates)
        runs = pd.DataFrame({"mean": means}).rename_axis("replicate")
        return graph_recovery.Searches(runs)

    cells = {("a", 1): 5, ("a", 10): 5, ("b, c", 1): 5}
    return stored.StoredStudy("toy", ["name", "n"], cells, run, folder=tmp_path), calls


def test_a_run_takes_some_cells_and_can_be_resumed(toy):
    study, calls = toy
    study.regenerate(["b, c", "a,1", "--jobs", "1"])
    assert calls == [("a", 1, 5), ("b, c", 1, 5)]
    study.regenerate(["--resume"])
    assert [call for call in calls[2:] if call[2] == 5] == [("a", 10, 5)]
    in_parts = study.table.read_text(), study.first_table.read_text()
    study.regenerate([])
    assert (study.table.read_text(), study.first_table.read_text()) == in_parts
    with pytest.raises(SystemExit):
        study.regenerate(["d"])


def test_a_cell_that_the_study_no_longer_has_is_dropped(toy):
    study, _ = toy
    study.regenerate([])
    replace(study, replicates={("a", 1): 5}).regenerate(["--resume"])
    assert [*study.stored(study.table)] == [*study.stored(study.first_table)] == [("a", "1")]


@pytest.mark.parametrize("edited", ["table", "first_table"])
def test_a_changed_table_or_size_breaks_the_tie(toy, edited):
    study, _ = toy
    study.regenerate([])
    assert not replace(study, replicates={("a", 1): 6}).is_tied(("a", 1))
    table = pd.read_csv(getattr(study, edited), dtype=str)
    table.loc[0, "mean"] = "0.5"
    table.to_csv(getattr(study, edited), index=False)
    assert [study.is_tied(cell) for cell in study.replicates] == [False, True, True]
    assert study.is_fresh(("a", 1)) == (edited == "table")


def test_calibrated_intervals_seldom_pass_the_coverage_limits():
    low, high = stored.coverage_limits(500, 30)
    found = np.random.default_rng(0).binomial(500, [[[0.95]], [[0.9]]], (2, 4000, 30)) / 500
    outside = (found < low) | (found > high)
    assert 0.02 < outside[0].any(axis=1).mean() < 0.05 and outside[1].mean() > 0.85


@pytest.mark.parametrize("n", [200, 1000])
def test_the_default_search_meets_its_targets(n):
    table = pd.read_csv(graph_recovery.STUDY.table).query("method == 'default' and n == @n")
    table = table.set_index("scenario")
    assert table["replicates"].min() >= 500
    assert table.loc["baseline", "shd"] <= 0.1
    assert table.loc[["pure noise", "five mediators"], "any_false_stable"].max() < 0.05
    assert table.loc["U-shaped link", "m1_m2_found"] > 0.95
