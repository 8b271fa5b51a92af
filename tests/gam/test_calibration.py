"""The stored coverage of ``mediate`` meets its targets."""

import pandas as pd
import pytest

from book.studies import gam_coverage, hard_designs
from book.studies.stored import coverage_limits

COVERAGE = pd.read_csv(gam_coverage.STUDY.table).query("analysis == 'interaction'")
HARD = pd.read_csv(hard_designs.STUDY.table, index_col=["analysis", "design", "n", "effect"])
HARD = HARD.sort_index()
LOW, HIGH = coverage_limits(hard_designs.REPLICATES, cells=4 * len(hard_designs.CELLS))
MAIN = COVERAGE.query("effect in ['IDE', 'JIIE', 'TE']")


@pytest.mark.parametrize(("effect", "widest"), [("IDE", 0.42), ("JIIE", 0.75), ("TE", 0.87)])
def test_the_default_is_calibrated_on_the_baseline(effect, widest):
    cell = MAIN.query("scenario == 'baseline' and n == 1000 and effect == @effect").iloc[0]
    assert cell["replicates"] >= 500
    assert 0.93 <= cell["coverage"] <= 0.97
    assert cell["width"] <= widest


@pytest.mark.parametrize("scenario", gam_coverage.USUAL[:9])
def test_the_default_is_calibrated_on_real_kinds_of_trial(scenario):
    cells = MAIN.query("scenario == @scenario")
    assert len(cells) == 6 and cells["replicates"].min() >= 500
    assert cells["coverage"].between(0.92, 0.98).all()
    assert COVERAGE.query("scenario == @scenario")["coverage"].min() >= 0.92


@pytest.mark.parametrize("scenario", gam_coverage.USUAL[9:])
def test_no_mediation_is_seldom_found_where_there_is_none(scenario):
    cells = MAIN.query("scenario == @scenario and effect == 'JIIE'")
    assert len(cells) == 2 and (cells["truth"] == 0).all() and (cells["power"] <= 0.07).all()


@pytest.mark.parametrize(("design", "n"), hard_designs.CELLS)
def test_the_default_is_calibrated_on_designs_that_it_was_not_written_for(design, n):
    cells = HARD.loc["default", design, n]
    assert cells["replicates"].min() >= 500 and cells["failed"].sum() == 0
    assert cells["coverage"].min() >= LOW


@pytest.mark.parametrize(("design", "n"), hard_designs.CELLS)
@pytest.mark.parametrize("effect", ["IDE", "JIIE", "TE"])
def test_the_default_is_not_too_cautious_on_those_designs(design, n, effect, request):
    if (design, n, effect) == ("three skewed mediators", 50, "JIIE"):
        request.applymarker(pytest.mark.xfail(strict=True, reason="It covers 0.984."))
    assert HARD.loc[("default", design, n, effect), "coverage"] <= HIGH


@pytest.mark.parametrize(("design", "n"), hard_designs.SMALL)
def test_a_small_trial_is_about_as_steady_as_straight_lines(design, n):
    assert (
        HARD.loc["default", design, n]["rmse"] <= 1.3 * HARD.loc["linear", design, n]["rmse"]
    ).all()
